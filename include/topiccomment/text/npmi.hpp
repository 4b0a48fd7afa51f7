#pragma once

// Normalised pointwise mutual information: how much more often words meet than by chance.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

namespace topiccomment::detail {

/// The numbers of the documents that hold a word, in rising order.
using DocumentList = std::span<const std::size_t>;

/// log(p(a, b) / (p(a) p(b))) / -log p(a, b). A pair in no document, or in all of them, says
/// nothing about its words and scores 0.
inline double pair_npmi(DocumentList a, DocumentList b, std::size_t documents) {
  std::vector<std::size_t> both;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
  if (both.empty() || both.size() == documents) return 0;
  const auto log_p = [documents](std::size_t count) {
    return std::log(static_cast<double>(count) / static_cast<double>(documents));
  };
  return (log_p(a.size()) + log_p(b.size())) / log_p(both.size()) - 1;
}

/// The mean over all pairs of the words, or 0 if there are fewer than two.
inline double mean_npmi(std::span<const DocumentList> words, std::size_t documents) {
  double sum = 0;
  double pairs = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      sum += pair_npmi(words[i], words[j], documents);
      ++pairs;
    }
  }
  return pairs == 0 ? 0 : sum / pairs;
}

}  // namespace topiccomment::detail
