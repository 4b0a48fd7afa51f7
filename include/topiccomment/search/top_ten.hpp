#pragma once

// How well scores rank one article's comments. A tie always counts against the correct comment,
// so the order of the candidates earns nothing. It lies below eval/ since training also uses it,
// to fit the hybrid scorer's mix.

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

}  // namespace topiccomment::detail
