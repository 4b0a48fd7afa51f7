#pragma once

// Maximal marginal relevance (Carbonell and Goldstein, 1998).

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "topiccomment/core/score/query.hpp"
#include "topiccomment/core/top_k.hpp"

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

inline float topic_dot(const Query& a, const Query& b) {
  return exact_dot(a.dense.data(), b.dense.data(), std::min(a.dense.size(), b.dense.size()));
}

/// A text with its squared lengths. The text must outlive it.
struct MeasuredText {
  explicit MeasuredText(const Query& given)
      : text(given), words(term_dot(given.terms, given.terms)), topics(topic_dot(given, given)) {}

  const Query& text;
  float words;
  float topics;
};

/// The mean of two texts' cosines by words and by topics; by words alone if either lacks topics.
inline float likeness(const MeasuredText& a, const MeasuredText& b) {
  const float word_lengths = std::sqrt(a.words * b.words);
  const float topic_lengths = std::sqrt(a.topics * b.topics);
  const float by_words = word_lengths > 0 ? term_dot(a.text.terms, b.text.terms) / word_lengths : 0;
  return topic_lengths > 0 ? (by_words + topic_dot(a.text, b.text) / topic_lengths) / 2 : by_words;
}

/// Picks up to `count` candidates in turn, each with the highest
///
///     (1 - diversity) relevance - diversity (its greatest likeness to one picked before).
///
/// `scores` fall. Relevance is the score as a share of the best, so that it has no unit.
inline std::vector<std::size_t> diversify(std::span<const float> scores,
                                          std::span<const Query> texts, std::size_t count,
                                          float diversity) {
  std::vector<std::size_t> picked;
  if (scores.empty()) return picked;
  const float range = scores.front() - std::min(scores.back(), 0.0F);
  const std::vector<MeasuredText> measured(texts.begin(), texts.end());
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
      nearest[c] = std::max(nearest[c], likeness(measured[c], measured[picked.back()]));
  }
  return picked;
}

}  // namespace topiccomment::detail
