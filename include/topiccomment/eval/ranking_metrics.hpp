#pragma once

// The rank of an article's first correct comment, and what chance would score.

#include <algorithm>
#include <span>

#include "topiccomment/search/top_ten.hpp"

namespace topiccomment::detail {

struct ChanceRank {
  double recall_at_1 = 0;
  double recall_at_5 = 0;
  double recall_at_10 = 0;
  double mean_rank = 0;
  double reciprocal_rank = 0;
};

/// Counts from 1. Only a wrong comment that was returned with a lower score ranks behind, so
/// leaving candidates out earns nothing either.
inline std::size_t first_correct_rank(std::span<const Judged> candidates) {
  require(count_correct(candidates) >= 1, "ranking: no candidate is correct");
  float best = Judged::not_returned;
  for (const Judged& candidate : candidates) {
    if (candidate.correct) best = std::max(best, candidate.score);
  }
  std::size_t rank = 1;
  for (const Judged& candidate : candidates) {
    const bool beaten = candidate.returned() && candidate.score < best;
    if (!candidate.correct && !beaten) ++rank;
  }
  return rank;
}

/// The exact expectations of what follows from `first_correct_rank`, under a random order.
inline ChanceRank chance_rank(std::size_t correct, std::size_t candidates) {
  require(correct >= 1 && correct <= candidates, "chance: cannot rank ", correct,
          " correct comments among ", candidates);
  ChanceRank expected;
  double none_yet = 1;
  for (std::size_t rank = 1; rank <= candidates - correct + 1; ++rank) {
    const auto left = static_cast<double>(candidates - rank + 1);
    const double first_here = none_yet * static_cast<double>(correct) / left;
    none_yet -= first_here;
    if (rank <= 1) expected.recall_at_1 += first_here;
    if (rank <= 5) expected.recall_at_5 += first_here;
    if (rank <= 10) expected.recall_at_10 += first_here;
    expected.mean_rank += first_here * static_cast<double>(rank);
    expected.reciprocal_rank += first_here / static_cast<double>(rank);
  }
  return expected;
}

/// The exact expectation of `top_ten` under a random order: every place is as likely to be a hit.
inline TopTen chance_top_ten(std::size_t correct, std::size_t pool) {
  require(correct <= pool, "chance: cannot rank ", correct, " correct comments among ", pool);
  if (correct == 0) return {};
  const double hit = static_cast<double>(correct) / static_cast<double>(pool);
  return {hit, hit * leading_gain(pool) / leading_gain(correct)};
}

}  // namespace topiccomment::detail
