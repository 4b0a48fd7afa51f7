#pragma once

// The exact search of one tile of rows for one query.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "topiccomment/cpu/search/rescorer.hpp"
#include "topiccomment/cpu/search/score_screen.hpp"

namespace topiccomment::detail::cpu {

using PostingSums = std::array<std::uint16_t, posting_tile_rows>;

/// The bits of the group from `row` that are rows, and may be found.
inline std::uint64_t allowed_rows(const MaskedRows& part, std::size_t row) {
  const std::size_t left = part.segment->size() - row;
  const std::uint64_t rows = left < group_rows ? (std::uint64_t{1} << left) - 1 : ~std::uint64_t{0};
  return part.mask ? rows & part.mask->words[row / group_rows] : rows;
}

/// Offers `best` every row of the tile that could be among its hits.
template <Simd S>
TOPICCOMMENT_INLINE void scan_tile(const MaskedRows& part, std::size_t first_row, std::size_t tile,
                                   const QueryView& query, const QueryBounds& bounds,
                                   SharedTopK& best) {
  const ScreensView& screens = part.segment->screens;
  const std::size_t begin = tile * posting_tile_rows;
  const std::size_t end = std::min(part.segment->size(), begin + posting_tile_rows);
  alignas(64) PostingSums posting_sums;
  std::fill_n(posting_sums.data(), round_up(end - begin, group_rows), bounds.postings.start);
  sum_postings(screens, bounds.postings.lists, tile, posting_sums.data());

  Rescorer rescorer(*part.segment, first_row, query, best);
  for (std::size_t strip = begin; strip < end; strip += strip_rows) {
    GroupSums<S> bitmap_sums[strip_words / S::lanes * strip_groups];
    for (std::size_t v = 0; v < strip_words / S::lanes; ++v) {
      sum_bitmaps<S>(screens, bounds.bitmaps.quads, bitmap_word(strip) + v * S::lanes,
                     &bitmap_sums[v * strip_groups]);
    }
    for (std::size_t row = strip; row < std::min(end, strip + strip_rows); row += group_rows) {
      const float threshold = best.threshold();
      const std::uint16_t* rare = &posting_sums[row - begin];
      GroupBounds found;
      std::uint64_t alive =
          allowed_rows(part, row) &
          screen_sparse<S>(bounds, rare, &bitmap_sums[(row - strip) / group_rows],
                           &screens.bitmap_scales[row],
                           query.bias != nullptr ? query.bias + row : nullptr, threshold, found);
      if (alive == 0) continue;
      const bool coded = query.dense != nullptr && (alive & (alive - 1)) != 0;
      if (coded) {
        alive &= screen_dense<S>(bounds.codes, screens.codes.row(row / group_rows),
                                 &screens.code_errors[row], threshold, found);
      }
      for (; alive != 0; alive &= alive - 1) {
        const auto r = static_cast<std::size_t>(std::countr_zero(alive));
        rescorer.add(row + r, coded ? found.dense[r] : bounds.codes.ceiling, rare[r] == 0);
      }
      if (rescorer.is_full()) rescorer.flush();
    }
  }
  rescorer.flush();
}

}  // namespace topiccomment::detail::cpu
