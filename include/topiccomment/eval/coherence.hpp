#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "topiccomment/eval/ngrams.hpp"
#include "topiccomment/text/npmi.hpp"

namespace topiccomment::detail {

/// For each word, the numbers of the documents that hold it, in rising order.
using Occurrences = std::unordered_map<std::string_view, std::vector<std::size_t>>;

inline Occurrences find_occurrences(std::span<const Words> topics,
                                    std::span<const Words> documents) {
  Occurrences occurrences;
  for (const Words& topic : topics) {
    for (const std::string& word : topic) occurrences.try_emplace(word);
  }
  for (std::size_t d = 0; d < documents.size(); ++d) {
    for (const std::string& word : documents[d]) {
      const auto found = occurrences.find(word);
      if (found == occurrences.end()) continue;
      if (found->second.empty() || found->second.back() != d) found->second.push_back(d);
    }
  }
  return occurrences;
}

/// Each topic's mean NPMI over all pairs of its words, with the document as window. A topic of
/// fewer than two words scores 0.
inline std::vector<double> npmi(std::span<const Words> topics, std::span<const Words> documents) {
  const Occurrences occurrences = find_occurrences(topics, documents);
  std::vector<double> scores;
  for (const Words& topic : topics) {
    std::vector<DocumentList> words;
    for (const std::string& word : topic) words.emplace_back(occurrences.at(word));
    scores.push_back(mean_npmi(words, documents.size()));
  }
  return scores;
}

/// Different words as a share of all the topics' words, or 0 if there are none.
inline double diversity(std::span<const Words> topics) {
  std::unordered_set<std::string_view> different;
  std::size_t all = 0;
  for (const Words& topic : topics) {
    different.insert(topic.begin(), topic.end());
    all += topic.size();
  }
  return all == 0 ? 0 : static_cast<double>(different.size()) / static_cast<double>(all);
}

}  // namespace topiccomment::detail
