#pragma once

// A quick guess at a query's best rows: those with the highest sums over a few of its lists. It is
// the whole of an approximate search, and gives an exact one a high threshold to start from.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "topiccomment/cpu/search/tile_scan.hpp"

namespace topiccomment::detail::cpu {

/// The lists that say the most for their length, up to about `budget` postings.
inline std::vector<ListFactor> weightiest_lists(const ScreensView& screens,
                                                std::span<const ListFactor> lists,
                                                std::size_t budget) {
  const auto length = [&](std::size_t i) {
    return screens.list_starts[lists[i].list + 1] - screens.list_starts[lists[i].list];
  };
  // A list's worth above its place, so that plain numbers are sorted.
  std::vector<std::uint64_t> order(lists.size());
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const auto factor = static_cast<float>(lists[i].factor);
    const float worth = factor * factor / std::sqrt(static_cast<float>(length(i)));
    order[i] = std::uint64_t{std::bit_cast<std::uint32_t>(worth)} << 32 | i;
  }
  std::sort(order.begin(), order.end(), std::greater{});
  std::vector<ListFactor> chosen;
  for (std::size_t i = 0, spent = 0; i < order.size() && spent < budget; ++i) {
    chosen.push_back(lists[order[i] & 0xffffffff]);
    spent += length(order[i] & 0xffffffff);
  }
  return chosen;
}

/// About `count` rows with the highest sums, found by a histogram and with no sorting.
class HighestSums {
 public:
  explicit HighestSums(std::size_t count) : count_(count) {}

  /// Once there are enough, only a higher bin than the lowest is worth adding to.
  std::uint32_t least() const { return kept_ < count_ ? 1 : (lowest_bin_ + 1) * bin_width; }

  void add(std::size_t row, std::uint32_t sum) {
    rows_.push_back({static_cast<std::uint32_t>(row), sum / bin_width});
    ++bins_[sum / bin_width];
    ++kept_;
  }

  void drop_low_bins() {
    while (kept_ - bins_[lowest_bin_] >= count_) kept_ -= bins_[lowest_bin_++];
  }

  std::vector<std::uint32_t> rows() const {
    std::vector<std::uint32_t> kept(kept_ + 1);
    std::size_t count = 0;
    for (const auto& [row, bin] : rows_) {
      kept[count] = row;
      count += bin >= lowest_bin_;
    }
    kept.resize(count);
    return kept;
  }

 private:
  static constexpr std::uint32_t bin_width = 64;

  std::size_t count_;
  std::size_t kept_ = 0;
  std::uint32_t lowest_bin_ = 0;
  std::array<std::uint32_t, 0x10000 / bin_width> bins_{};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> rows_;
};

/// Offers `best` about `count` >= 1 rows, chosen by about `budget` postings.
template <Simd S>
TOPICCOMMENT_INLINE void offer_likely_rows(const MaskedRows& part, std::size_t first_row,
                                           const QueryView& query, const PostingBound& postings,
                                           float dense_ceiling, std::size_t budget,
                                           std::size_t count, SharedTopK& best) {
  const ScoredRows& segment = *part.segment;
  const std::vector<ListFactor> lists = weightiest_lists(segment.screens, postings.lists, budget);
  if (lists.empty()) return;
  HighestSums highest(count);
  alignas(64) PostingSums sums;
  for (std::size_t begin = 0; begin < segment.size(); begin += posting_tile_rows) {
    const std::size_t rows = std::min(posting_tile_rows, segment.size() - begin);
    std::fill_n(sums.data(), round_up(rows, group_rows), 0);
    sum_postings(segment.screens, lists, begin / posting_tile_rows, sums.data());
    for (std::size_t group = 0; group < rows; group += group_rows) {
      const auto least = static_cast<float>(highest.least());
      std::uint64_t high = 0;
#pragma GCC unroll 16
      for (std::size_t r = 0; r < group_rows; r += S::lanes) {
        typename S::Floats some;
        load_floats<S>(some, &sums[group + r]);
        high |= std::uint64_t{S::reaching(some, least)} << r;
      }
      if (high == 0) continue;
      for (high &= allowed_rows(part, begin + group); high != 0; high &= high - 1) {
        const std::size_t r = group + static_cast<std::size_t>(std::countr_zero(high));
        highest.add(begin + r, sums[r]);
      }
      highest.drop_low_bins();
    }
  }
  Rescorer rescorer(segment, first_row, query, best);
  for (const std::uint32_t row : highest.rows()) {
    rescorer.add(row, dense_ceiling, false);
    if (rescorer.is_full()) rescorer.flush();
  }
  rescorer.flush();
}

}  // namespace topiccomment::detail::cpu
