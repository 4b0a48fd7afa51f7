#pragma once

// Masks: which rows of a segment a search may find.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "topiccomment/index/copies.hpp"
#include "topiccomment/index/index_part.hpp"
#include "topiccomment/text/caseless.hpp"

namespace topiccomment::detail {

/// The conditions that do not depend on the query, so that one mask serves many searches.
struct RowFilter {
  std::vector<std::string> tags{};  ///< A row has at least one, in any case.
  std::optional<Date> since{};
  std::optional<Date> before{};
  /// Whether to hide a row that has the thread, letters and score of an earlier one that passes.
  bool distinct = false;

  bool reads_labels() const { return !tags.empty() || since || before; }

  friend bool operator==(const RowFilter&, const RowFilter&) = default;
};

/// Tries a filter's tags and dates on rows.
class LabelTest {
 public:
  explicit LabelTest(const RowFilter& filter) : filter_(filter) {
    for (const std::string& tag : filter.tags) wanted_.insert(caseless(tag));
  }

  bool passes(const CommentColumns& comments, std::size_t row) {
    if (filter_.since || filter_.before) {
      const std::optional<Date> date = comments.date(row);
      if (!date || *date < filter_.since.value_or(*date) ||
          (filter_.before && *date >= *filter_.before))
        return false;
    }
    bool tagged = wanted_.empty();
    if (tagged) return true;
    comments.for_each_tag(row, [&](std::string_view tag) { tagged = tagged || is_wanted(tag); });
    return tagged;
  }

 private:
  /// Tags are few and come again and again, so each is folded once.
  bool is_wanted(std::string_view tag) {
    const auto [known, is_new] = met_.try_emplace(tag);
    if (is_new) known->second = wanted_.contains(caseless(tag));
    return known->second;
  }

  const RowFilter& filter_;
  std::set<std::string> wanted_;
  std::unordered_map<std::string_view, bool> met_;
};

/// Null if it would hide nothing. Throws FileError.
inline std::shared_ptr<const RowMask> make_mask(const IndexPart& part, const ScoredRows& stored,
                                                const RowFilter& filter) {
  auto mask = std::make_shared<RowMask>(stored.size());
  for (const std::size_t row : part.removed) mask->hide(row);
  for (std::size_t first = 0; filter.reads_labels() && first < stored.size();) {
    const CommentColumns& comments = part.comments.place(first).columns;
    LabelTest test(filter);
    for (std::size_t row = 0; row < comments.rows(); ++row) {
      if (!test.passes(comments, row)) mask->hide(first + row);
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
