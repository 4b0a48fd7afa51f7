#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "topiccomment/eval/ngrams.hpp"

namespace topiccomment::detail {

/// Compares documents by their n-grams of one order, weighted by idf among all items' references.
class CiderWeights {
 public:
  CiderWeights(std::span<const Generated> items, std::size_t order)
      : items_(static_cast<double>(items.size())) {
    for (const Generated& item : items) {
      NgramCounts seen;
      for (const Words& reference : item.references) seen.merge(count_ngrams(reference, order));
      for (const auto& entry : seen) ++items_with_[entry.first];
    }
  }

  /// The cosine, with the candidate's counts clipped so that a repeat earns nothing.
  double similarity(const NgramCounts& candidate, const NgramCounts& reference) const {
    double dot = 0;
    for (const auto& [ngram, count] : candidate) {
      const std::size_t other = count_in(reference, ngram);
      if (other > 0) dot += weight(ngram, std::min(count, other)) * weight(ngram, other);
    }
    return dot == 0 ? 0 : dot / (norm(candidate) * norm(reference));
  }

 private:
  double weight(const std::string& ngram, std::size_t count) const {
    const auto document_frequency = static_cast<double>(count_in(items_with_, ngram));
    return static_cast<double>(count) * std::log(items_ / std::max(1.0, document_frequency));
  }

  double norm(const NgramCounts& counts) const {
    double squares = 0;
    for (const auto& [ngram, count] : counts) squares += std::pow(weight(ngram, count), 2);
    return std::sqrt(squares);
  }

  double items_;
  NgramCounts items_with_;
};

inline double cider_length_penalty(const Words& candidate, const Words& reference) {
  constexpr double sigma = 6;
  const double gap = static_cast<double>(candidate.size()) - static_cast<double>(reference.size());
  return std::exp(-gap * gap / (2 * sigma * sigma));
}

/// CIDEr-D of each item, from 0 to 10, which coco-caption calls CIDEr. A lone item scores 0,
/// since no n-gram can be rare.
inline std::vector<double> cider_d(std::span<const Generated> items) {
  std::vector<double> scores(items.size());
  for (std::size_t order = 1; order <= longest_ngram; ++order) {
    const CiderWeights weights(items, order);
    for (std::size_t i = 0; i < items.size(); ++i) {
      const Generated& item = items[i];
      const NgramCounts candidate = count_ngrams(item.candidate, order);
      const auto terms = static_cast<double>(longest_ngram * item.references.size());
      for (const Words& reference : item.references) {
        scores[i] += 10 / terms * cider_length_penalty(item.candidate, reference) *
                     weights.similarity(candidate, count_ngrams(reference, order));
      }
    }
  }
  return scores;
}

}  // namespace topiccomment::detail
