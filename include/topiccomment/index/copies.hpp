#pragma once

// Rows that have the thread, the letters and the score of an earlier one. They are found when a
// segment is written, so that a search can hide them without reading any text.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "topiccomment/core/score/search.hpp"
#include "topiccomment/index/stored_comments.hpp"
#include "topiccomment/text/repeats.hpp"

namespace topiccomment::detail {

/// For each row, the first of its copies, which may be itself. `stored` must have screens: only
/// rows of one family are compared, so few texts are read. Throws FileError.
inline std::vector<std::uint32_t> find_first_copies(const StoredComments& comments,
                                                    const ScoredRows& stored) {
  const RowsView& rows = stored.rows;
  std::map<std::tuple<std::uint32_t, std::uint64_t, std::uint64_t>, std::uint32_t> firsts;
  const auto first_like = [&](std::uint32_t row) {
    const std::span terms(rows.terms.row(rows.starts[row]), rows.terms.row(rows.starts[row + 1]));
    const std::tuple key(stored.screens.families[row], checksum(std::as_bytes(terms)),
                         checksum(letters_of(comments.text(row))));
    return terms.empty() ? row : firsts.try_emplace(key, row).first->second;
  };
  std::vector<std::uint32_t> first_copies;
  std::vector<bool> seen(stored.size());
  for (std::uint32_t row = 0; row < stored.size(); ++row) {
    const std::uint32_t head = stored.screens.families[row];
    if (head < row && !seen[head]) {
      first_like(head);
      seen[head] = true;
    }
    first_copies.push_back(head < row ? first_like(row) : row);
  }
  comments.release_pages();
  return first_copies;
}

/// Of each set of copies, it leaves the first that `mask` allows.
inline void hide_later_copies(std::span<const std::uint32_t> first_copies, RowMask& mask) {
  std::vector<bool> shown(first_copies.size());
  for (std::size_t row = 0; row < first_copies.size(); ++row) {
    if (!mask.allows(row)) continue;
    const std::size_t first = std::min<std::size_t>(first_copies[row], row);
    if (shown[first]) mask.hide(row);
    shown[first] = true;
  }
}

}  // namespace topiccomment::detail
