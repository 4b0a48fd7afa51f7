#pragma once

// From one row of logits to the words that may come next, on the CPU. kernels/word_choice.cuh
// makes the same choices with a block of threads.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "topiccomment/core/lanes.hpp"
#include "topiccomment/core/quick_math.hpp"
#include "topiccomment/core/random.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/core/word_job.hpp"

namespace topiccomment::detail {

/// As in ReplyOptions.
struct Sampling {
  double temperature = 1;
  std::size_t top_k = 0;
  double top_p = 1;
};

/// A word that may come next.
struct Offer {
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t word = none;
  float score = 0;  ///< That the reply would then have.
  float gate = 0;
};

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
inline std::vector<Hit> sampled_word(std::span<const float> logits, const Sampling& options,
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

/// These two set only each offer's word, and leave those that they have no word for.
inline void offer_likeliest(OneLane /*lanes*/, MatrixView<const float> logits,
                            MatrixView<Offer> offers) {
  for (std::size_t i = 0; const Hit& word : likeliest_words(logits.elements(), offers.cols))
    offers[i++].word = static_cast<std::uint32_t>(word.row);
}

inline void offer_sample(OneLane /*lanes*/, MatrixView<const float> logits,
                         const Sampling& sampling, Random random, Offer& offer) {
  for (const Hit& word : sampled_word(logits.elements(), sampling, random))
    offer.word = static_cast<std::uint32_t>(word.row);
}

}  // namespace topiccomment::detail
