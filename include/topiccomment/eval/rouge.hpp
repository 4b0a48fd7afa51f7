#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "topiccomment/eval/ngrams.hpp"

namespace topiccomment::detail {

inline std::size_t longest_common_subsequence(const Words& a, const Words& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::vector<std::size_t> above = row;
  for (const std::string& word : a) {
    row.swap(above);
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = word == b[j] ? above[j] + 1 : std::max(row[j], above[j + 1]);
    }
  }
  return row.back();
}

/// ROUGE-L as coco-caption computes it: precision and recall each take their own best reference.
inline double rouge_l(const Generated& item) {
  constexpr double beta_squared = 1.2 * 1.2;
  double precision = 0;
  double recall = 0;
  for (const Words& reference : item.references) {
    const auto common = static_cast<double>(longest_common_subsequence(item.candidate, reference));
    if (common == 0) continue;
    precision = std::max(precision, common / static_cast<double>(item.candidate.size()));
    recall = std::max(recall, common / static_cast<double>(reference.size()));
  }
  if (precision == 0) return 0;
  return (1 + beta_squared) * precision * recall / (recall + beta_squared * precision);
}

}  // namespace topiccomment::detail
