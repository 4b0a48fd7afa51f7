#pragma once

// Masks: which rows of a segment a search may find.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/index/copies.hpp"
#include "topiccomment/index/index_contents.hpp"

namespace topiccomment::detail {

/// The conditions that do not depend on the query, so that one mask serves many searches.
struct RowFilter {
  std::vector<std::string> tags{};  ///< A row has at least one, in any case of A to Z.
  std::optional<Date> since{};
  std::optional<Date> before{};
  /// Whether to hide a row that has the wording and the score of an earlier one that passes.
  bool distinct = false;

  bool reads_labels() const { return !tags.empty() || since || before; }

  bool passes(const CommentColumns& comments, std::size_t row) const {
    if (since || before) {
      const std::optional<Date> date = comments.date(row);
      if (!date || *date < since.value_or(*date) || (before && *date >= *before)) return false;
    }
    bool tagged = tags.empty();
    if (tagged) return true;
    comments.for_each_tag(row, [&](std::string_view tag) {
      for (const std::string& wanted : tags)
        tagged = tagged || std::ranges::equal(tag, wanted, {}, lower_letter, lower_letter);
    });
    return tagged;
  }

  friend bool operator==(const RowFilter&, const RowFilter&) = default;
};

/// Null if it would hide nothing. Throws FileError.
inline std::shared_ptr<const RowMask> make_mask(const IndexPart& part, const ScoredRows& stored,
                                                const RowFilter& filter) {
  auto mask = std::make_shared<RowMask>(stored.size());
  for (const std::size_t row : part.removed) mask->hide(row);
  for (std::size_t first = 0; filter.reads_labels() && first < stored.size();) {
    const CommentColumns& comments = part.comments.place(first).columns;
    for (std::size_t row = 0; row < comments.rows(); ++row) {
      if (!filter.passes(comments, row)) mask->hide(first + row);
    }
    first += comments.rows();
  }
  if (filter.distinct && part.segment->is_outdated()) {
    hide_later_copies(find_first_copies(part.comments, stored), *mask);
  } else if (filter.distinct) {
    hide_later_copies(part.segment->first_copies(), *mask);
  }
  const bool hides =
      std::ranges::any_of(mask->words, [](std::uint64_t word) { return ~word != 0; });
  return hides ? mask : nullptr;
}

}  // namespace topiccomment::detail
