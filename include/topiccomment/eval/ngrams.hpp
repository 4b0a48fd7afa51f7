#pragma once

// What the text metrics share. They compare words as given: folding case is the tokeniser's job.

#include <cstddef>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace topiccomment::detail {

using Words = std::vector<std::string>;

/// A system's text for one item, and the texts that it is measured against.
struct Generated {
  Words candidate;
  std::vector<Words> references;
};

inline constexpr std::size_t longest_ngram = 4;

/// The key is the words joined by spaces, which no word holds.
using NgramCounts = std::unordered_map<std::string, std::size_t>;

inline NgramCounts count_ngrams(const Words& words, std::size_t order) {
  NgramCounts counts;
  for (std::size_t start = 0; start + order <= words.size(); ++start) {
    std::string ngram = words[start];
    for (std::size_t i = 1; i < order; ++i) ngram.append(1, ' ').append(words[start + i]);
    ++counts[std::move(ngram)];
  }
  return counts;
}

inline std::size_t count_in(const NgramCounts& counts, const std::string& ngram) {
  const auto found = counts.find(ngram);
  return found == counts.end() ? 0 : found->second;
}

}  // namespace topiccomment::detail
