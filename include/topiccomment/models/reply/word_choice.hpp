#pragma once

// From one row of logits, on the host, to the words that may come next.

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "topiccomment/core/lanes.hpp"
#include "topiccomment/core/quick_math.hpp"
#include "topiccomment/core/random.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/models/reply/reply_options.hpp"
#include "topiccomment/text/reply_vocabulary.hpp"

namespace topiccomment::detail {

inline constexpr float forbidden = -std::numeric_limits<float>::infinity();

inline void add_logits(std::span<float> logits, const float* more) {
  each_column(OneLane{}, logits.size(),
              [x = logits.data(), more](std::size_t w) { x[w] += more[w]; });
}

inline float log_sum_exp(std::span<const float> logits) {
  const float* x = logits.data();
  const float peak = largest(OneLane{}, x, logits.size());
  return peak + std::log(sum_columns(OneLane{}, logits.size(),
                                     [=](std::size_t w) { return quick_exp(x[w] - peak); }));
}

/// Rules out <unk> and <url>, an empty reply, one longer than `longest`, and loops: no three words
/// come twice in a row of three, and no word three times running.
inline void forbid_words(std::span<float> logits, std::span<const std::uint32_t> so_far,
                         std::size_t longest) {
  const std::size_t n = so_far.size();
  logits[Special::unknown] = logits[Special::address] = forbidden;
  if (n == 0) logits[Special::end] = forbidden;
  if (n >= longest) std::fill(logits.begin() + Special::end + 1, logits.end(), forbidden);
  if (n >= 2 && so_far[n - 1] == so_far[n - 2]) logits[so_far[n - 1]] = forbidden;
  for (std::size_t i = 0; i + 2 < n; ++i) {
    if (so_far[i] == so_far[n - 2] && so_far[i + 1] == so_far[n - 1])
      logits[so_far[i + 2]] = forbidden;
  }
}

/// At most `count` allowed words with their logits, best first.
inline std::vector<Hit> likeliest_words(std::span<const float> logits, std::size_t count) {
  constexpr std::size_t block = 128;
  TopK best(count);
  for (std::size_t first = 0; first < logits.size(); first += block) {
    const std::size_t size = std::min(block, logits.size() - first);
    if (largest(OneLane{}, &logits[first], size) <= best.threshold()) continue;
    for (std::size_t w = first; w < first + size; ++w) {
      if (logits[w] > best.threshold()) best.offer({w, logits[w]});
    }
  }
  std::vector<Hit> words(best.unsorted().begin(), best.unsorted().end());
  keep_best(words, count);
  return words;
}

/// One allowed word with its logit, or none if there is none.
inline std::vector<Hit> sampled_word(std::span<const float> logits, const ReplyOptions& options,
                                     Random random) {
  std::vector<Hit> words;
  if (options.top_k > 0) {
    words = likeliest_words(logits, options.top_k);
  } else {
    for (std::size_t w = 0; w < logits.size(); ++w) {
      if (logits[w] > forbidden) words.push_back({w, logits[w]});
    }
    if (options.top_p < 1) keep_best(words, words.size());
  }
  if (words.empty()) return words;

  const float peak = largest(OneLane{}, logits.data(), logits.size());
  std::vector<double> running;
  double total = 0;
  for (const Hit& word : words)
    running.push_back(total +=
                      quick_exp((word.score - peak) / static_cast<float>(options.temperature)));
  const double nucleus = *std::ranges::lower_bound(running, options.top_p * total);
  const auto chosen = std::ranges::lower_bound(running, random.uniform() * nucleus);
  return {words[static_cast<std::size_t>(chosen - running.begin())]};
}

}  // namespace topiccomment::detail
