#pragma once

// How varied generated replies are (Cao and Clark, 2017).

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "topiccomment/models/reply/reply_options.hpp"

namespace topiccomment::detail {

/// The share of all replies that are different. There must be some.
inline double uniqueness(std::span<const Replies> all) {
  std::unordered_set<std::string_view> different;
  std::size_t count = 0;
  for (const Replies& replies : all) {
    count += replies.replies.size();
    for (const Reply& reply : replies) different.insert(reply.text);
  }
  return static_cast<double>(different.size()) / static_cast<double>(count);
}

/// Minus the least-squares slope of log count on log rank, over the replies' words. It is lower
/// where rare words get more use, and 0 for fewer than two different words.
inline double zipf_coefficient(std::span<const Replies> all) {
  std::unordered_map<std::string_view, double> uses;
  for (const Replies& replies : all) {
    for (const Reply& reply : replies) {
      for (const Reply::Word& word : reply.words) ++uses[word.text];
    }
  }
  if (uses.size() < 2) return 0;
  std::vector<double> counts;
  for (const auto& [word, count] : uses) counts.push_back(count);
  std::ranges::sort(counts, std::greater{});

  const auto size = static_cast<double>(counts.size());
  const double mean_log_rank = std::lgamma(size + 1) / size;
  double covariance = 0;
  double variance = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double x = std::log(static_cast<double>(i + 1)) - mean_log_rank;
    covariance += x * std::log(counts[i]);
    variance += x * x;
  }
  return -covariance / variance;
}

}  // namespace topiccomment::detail
