#pragma once

// How well scores rank one article's comments. A tie always counts against the correct comment,
// so the order of the candidates earns nothing.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

#include "topiccomment/core/error.hpp"

namespace topiccomment::detail {

struct Judged {
  static constexpr float not_returned = -std::numeric_limits<float>::infinity();

  float score = 0;  ///< NaN is refused.
  bool correct = false;

  bool returned() const { return score > not_returned; }
};

struct TopTen {
  double precision_at_1 = 0;
  double ndcg_at_10 = 0;
};

struct ChanceRank {
  double recall_at_1 = 0;
  double recall_at_5 = 0;
  double recall_at_10 = 0;
  double mean_rank = 0;
  double reciprocal_rank = 0;
};

inline bool judged_before(const Judged& a, const Judged& b) {
  return a.score > b.score || (a.score == b.score && !a.correct && b.correct);
}

/// Also refuses NaN, which has no place in an order.
inline std::size_t count_correct(std::span<const Judged> candidates) {
  std::size_t correct = 0;
  for (const Judged& candidate : candidates) {
    require(!std::isnan(candidate.score), "ranking: a candidate's score is NaN");
    if (candidate.correct) ++correct;
  }
  return correct;
}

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

inline double discounted_gain(std::size_t rank) {
  return 1 / std::log2(static_cast<double>(rank + 1));
}

/// The gain of ten places when the first `hits` hold correct comments.
inline double leading_gain(std::size_t hits) {
  double total = 0;
  for (std::size_t rank = 1; rank <= hits && rank <= 10; ++rank) total += discounted_gain(rank);
  return total;
}

/// A comment that was not returned is never a hit, though it counts in the ideal gain.
/// Zero if none is correct.
inline TopTen top_ten(std::span<const Judged> pool) {
  const std::size_t correct = count_correct(pool);
  if (correct == 0) return {};
  std::array<Judged, 10> best{};
  std::partial_sort_copy(pool.begin(), pool.end(), best.begin(), best.end(), judged_before);
  const auto hit_at = [&](std::size_t rank) {
    const Judged& found = best[rank - 1];
    return found.correct && found.returned();
  };
  double total = 0;
  for (std::size_t rank = 1; rank <= best.size(); ++rank) {
    if (hit_at(rank)) total += discounted_gain(rank);
  }
  return {hit_at(1) ? 1.0 : 0.0, total / leading_gain(correct)};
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
