#pragma once

// A quick guess at a query's best rows: those with the highest sums over a few of its lists. It
// gives the scan a high threshold to start from.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "topiccomment/cpu/search/query_plan.hpp"
#include "topiccomment/cpu/search/score_screen.hpp"

namespace topiccomment::detail::cpu {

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

/// `k` rows and some to spare, if the plan's seeds reach so many. `sums` is scratch for a tile.
inline std::vector<std::uint32_t> likely_rows(const MaskedRows& part, const QueryPlan& plan,
                                              std::size_t k, std::uint16_t* sums) {
  constexpr std::size_t postings_a_row = 100;
  if (plan.seeds.lists.empty()) return {};
  const ScreensView& screens = part.segment->screens;
  const std::size_t rows = part.segment->size();
  HighestSums highest(k + plan.seed_postings / postings_a_row);
  std::fill_n(sums, posting_tile_rows, 0);
  for (std::size_t tile = 0; tile * posting_tile_rows < rows; ++tile) {
    sum_postings(screens, plan.seeds.lists, tile, sums);
    // Few rows were reached, so the postings find them, and clear their sums for the next tile.
    for (const ListFactor list : plan.seeds.lists) {
      const auto [begin, end] = screens.postings_in(list.list, tile);
      std::uint32_t least = highest.least();
      for (const std::uint32_t posting : screens.postings.elements().subspan(begin, end - begin)) {
        const std::size_t row = posting >> 8;
        const std::uint32_t sum = std::exchange(sums[row % posting_tile_rows], 0);
        if (sum < least || row >= rows || !part.allows(row)) continue;
        highest.add(row, sum);
        least = highest.least();
      }
    }
  }
  return highest.rows();
}

/// The likely rows by sources and by seeds, each once.
inline std::vector<std::uint32_t> guessed_rows(const MaskedRows& part, const QueryPlan& plan,
                                               std::size_t k, std::uint16_t* sums) {
  std::vector<std::uint32_t> rows = plan.sources.likely_rows(part, k);
  if (rows.empty()) return likely_rows(part, plan, k, sums);
  // Sources decide most of a score, so they guess well enough alone if nearly all rows have one.
  const std::size_t all = part.segment->size();
  if (rows.size() == k && part.segment->thread_places.sourced_rows >= all - all / 10) return rows;
  std::ranges::copy(likely_rows(part, plan, k, sums), std::back_inserter(rows));
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

}  // namespace topiccomment::detail::cpu
