#pragma once

// Exact top-k in rounds. Each round scores a larger sample of the pool against the threshold that
// the rounds before it set. If a round is g times all before it, about g k of its rows beat that
// threshold, however large the pool.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numeric>

#include "search_select.cuh"

namespace topiccomment::detail::cuda {

/// Some of the pool's tiles. Stepping by a stride with no factor in common with their number
/// visits each once, and makes every round a fair sample of a pool that is sorted or clustered.
struct Round {
  /// Steps [begin, end) of that walk. A stride near the golden section spreads any run evenly.
  Round(std::size_t begin, std::size_t end, std::size_t all_tiles)
      : first(begin), count(end - begin), stride(all_tiles * 618 / 1000), tiles(all_tiles) {
    while (std::gcd(stride, tiles) != 1) ++stride;
  }

  TOPICCOMMENT_HOST_DEVICE std::size_t tile(std::size_t i) const {
    return (first + i) * stride % tiles;
  }

  std::size_t first;
  std::size_t count;
  std::size_t stride;
  std::size_t tiles;
};

enum class Start {
  afresh,
  /// After an overflow, in one round, from the floors that the last attempt reached. A list that
  /// overflows once more holds over k keys above its floor, so each attempt raises it.
  from_floors
};

/// Calls `score(begin, end, has_thresholds)` to queue each round of a walk of `steps` >= 1, and
/// selects after it. k is at most `most_hits`. The results are exact unless one says that its list
/// overflowed.
template <std::invocable<std::size_t, std::size_t, bool> Score>
void search_in_rounds(cudaStream_t stream, const Selection& selection, Start start,
                      std::size_t steps, std::size_t first_steps, const Score& score) {
  // Fewer rounds take fewer launches, but rescore more rows.
  const auto most_growth = static_cast<double>(std::clamp(most_candidates / (3 * selection.k()), 2U,
                                                          selection.has_few_queries() ? 128U : 8U));
  std::size_t end = start == Start::afresh ? std::min(first_steps, steps) : steps;
  const double ratio = std::log(static_cast<double>(steps) / static_cast<double>(end));
  const double rounds = std::max(1.0, std::ceil(ratio / std::log(most_growth)));
  const auto growth =
      std::max<std::size_t>(2, static_cast<std::size_t>(std::ceil(std::exp(ratio / rounds))));
  for (std::size_t begin = 0; begin < steps; begin = end, end = std::min(end * growth, steps)) {
    score(begin, end, begin > 0 || start == Start::from_floors);
    select(stream, selection);
  }
}

}  // namespace topiccomment::detail::cuda
