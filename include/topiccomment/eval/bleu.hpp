#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include "topiccomment/core/error.hpp"
#include "topiccomment/eval/ngrams.hpp"

namespace topiccomment::detail {

/// Corpus BLEU is a function of these sums, not a mean over items. Index 0 is for single words.
struct BleuCounts {
  std::array<std::size_t, longest_ngram> matched{};
  std::array<std::size_t, longest_ngram> proposed{};
  std::size_t reference_length = 0;

  BleuCounts& operator+=(const BleuCounts& other) {
    for (std::size_t n = 0; n < longest_ngram; ++n) {
      matched[n] += other.matched[n];
      proposed[n] += other.proposed[n];
    }
    reference_length += other.reference_length;
    return *this;
  }
};

/// A tie goes to the shorter reference.
inline std::size_t closest_reference_length(const Generated& item) {
  const std::size_t length = item.candidate.size();
  const auto key = [length](const Words& words) {
    return std::pair(std::max(words.size(), length) - std::min(words.size(), length), words.size());
  };
  const auto closest =
      std::min_element(item.references.begin(), item.references.end(),
                       [&](const Words& a, const Words& b) { return key(a) < key(b); });
  return closest == item.references.end() ? 0 : closest->size();
}

inline BleuCounts bleu_counts(const Generated& item) {
  BleuCounts counts{.reference_length = closest_reference_length(item)};
  for (std::size_t n = 0; n < longest_ngram; ++n) {
    NgramCounts most;  // a repeat earns nothing past its count in any one reference
    for (const Words& reference : item.references) {
      for (const auto& [ngram, count] : count_ngrams(reference, n + 1)) {
        most[ngram] = std::max(most[ngram], count);
      }
    }
    for (const auto& [ngram, count] : count_ngrams(item.candidate, n + 1)) {
      counts.matched[n] += std::min(count, count_in(most, ngram));
      counts.proposed[n] += count;
    }
  }
  return counts;
}

/// BLEU-`order` as coco-caption computes it, but for one case: a perfect match scores 1 even when
/// every sentence has fewer than `order` words, where coco-caption gives 0.03 or less.
inline double bleu(const BleuCounts& total, std::size_t order) {
  require(order >= 1 && order <= longest_ngram, "BLEU: the order must be 1 to 4, not ", order);
  const std::size_t length = total.proposed[0];
  if (length == 0) return 0;
  if (total.matched == total.proposed && length == total.reference_length) return 1;

  double product = 1;
  for (std::size_t n = 0; n < order; ++n) {
    // coco-caption's guards against zero. After a fourth root they are large enough to show.
    product *= (static_cast<double>(total.matched[n]) + 1e-15) /
               (static_cast<double>(total.proposed[n]) + 1e-9);
  }
  const double ratio = static_cast<double>(total.reference_length) / static_cast<double>(length);
  const double brevity = std::exp(std::min(0.0, 1 - ratio));
  return brevity * std::pow(product, 1 / static_cast<double>(order));
}

}  // namespace topiccomment::detail
