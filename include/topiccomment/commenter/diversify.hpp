#pragma once

// Maximal marginal relevance (Carbonell and Goldstein, 1998).

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "topiccomment/search/hybrid_search.hpp"

namespace topiccomment::detail {

inline float term_dot(const TermVector& a, const TermVector& b) {
  float sum = 0;
  auto other = b.begin();
  for (const WeightedTerm& term : a) {
    while (other != b.end() && other->key < term.key) ++other;
    if (other != b.end() && other->key == term.key) sum += term.weight * other->weight;
  }
  return sum;
}

/// The mean of two texts' cosines by words and by topics; by words alone if either lacks topics.
inline float likeness(const HybridQuery& a, const HybridQuery& b) {
  const auto topic_dot = [](const HybridQuery& x, const HybridQuery& y) {
    return exact_dot(x.vector.data(), y.vector.data(), std::min(x.vector.size(), y.vector.size()));
  };
  const float word_lengths = std::sqrt(term_dot(a.terms, a.terms) * term_dot(b.terms, b.terms));
  const float topic_lengths = std::sqrt(topic_dot(a, a) * topic_dot(b, b));
  const float by_words = word_lengths > 0 ? term_dot(a.terms, b.terms) / word_lengths : 0;
  return topic_lengths > 0 ? (by_words + topic_dot(a, b) / topic_lengths) / 2 : by_words;
}

/// Picks up to `count` candidates in turn, each with the highest
///
///     (1 - diversity) relevance - diversity (its greatest likeness to one picked before).
///
/// `scores` fall. Relevance is the score as a share of the best, so that it has no unit.
inline std::vector<std::size_t> diversify(std::span<const float> scores,
                                          std::span<const HybridQuery> texts, std::size_t count,
                                          float diversity) {
  std::vector<std::size_t> picked;
  if (scores.empty()) return picked;
  const float range = scores.front() - std::min(scores.back(), 0.0F);
  std::vector<float> nearest(scores.size(), 0);
  const auto worth = [&](std::size_t c) {
    const float relevance = range > 0 ? 1 - (scores.front() - scores[c]) / range : 1;
    return (1 - diversity) * relevance - diversity * nearest[c];
  };
  std::vector<std::size_t> left(scores.size());
  std::iota(left.begin(), left.end(), std::size_t{0});
  while (picked.size() < count && !left.empty()) {
    const auto best = std::ranges::max_element(left, {}, worth);
    picked.push_back(*best);
    left.erase(best);
    for (const std::size_t c : left)
      nearest[c] = std::max(nearest[c], likeness(texts[c], texts[picked.back()]));
  }
  return picked;
}

}  // namespace topiccomment::detail
