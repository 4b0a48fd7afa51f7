#pragma once

// The choices of models/reply/word_choice.hpp, by a block of threads for each row of logits. A
// thread takes every `count`-th word. The CPU keeps a heap, or sorts; a block is better at going
// through the whole row again, which stays in its cache.

#include <cmath>
#include <cstdint>

#include "for_each.cuh"
#include "search_select.cuh"
#include "topiccomment/models/reply/next_words.hpp"

namespace topiccomment::detail::cuda {

/// Left alone, the compiler spills registers to fit a second block, which a few rows never need.
template <>
inline constexpr unsigned least_row_blocks<AnswerInFloat<NextWords>> = 1;

/// The highest of the lanes' keys, by its two halves.
__device__ inline Key highest_key(BlockLanes lanes, Key own) {
  const auto higher = [](std::uint32_t a, std::uint32_t b) { return a > b ? a : b; };
  const std::uint32_t top = lanes.reduce(static_cast<std::uint32_t>(own >> 32), higher);
  return Key{top} << 32 |
         lanes.reduce(own >> 32 == top ? static_cast<std::uint32_t>(own) : 0, higher);
}

/// Each thread holds its best word that is not yet offered, and only the winner looks for another.
__device__ inline void offer_likeliest(BlockLanes lanes, MatrixView<const float> logits,
                                       MatrixView<Offer> offers) {
  const auto best_below = [=](Key ceiling) {
    Key best = 0;
    for (std::uint32_t w = lanes.index; w < logits.cols; w += lanes.count) {
      const Key key = make_key(logits[w], w);
      if (logits[w] > forbidden && key < ceiling && key > best) best = key;
    }
    return best;
  };
  Key own = best_below(~Key{0});
  for (std::size_t i = 0; i < offers.cols; ++i) {
    const Key winner = highest_key(lanes, own);
    if (winner == 0) return;
    if (winner != own) continue;
    offers[i].word = static_cast<std::uint32_t>(key_hit(own).row);
    own = best_below(own);
  }
}

/// The allowed words in the order that the CPU adds up their chances: likeliest first if some may
/// be cut off, and otherwise by id. In place of sorting them, it bisects their keys.
struct OrderedWords {
  BlockLanes lanes;
  MatrixView<const float> logits;
  bool by_logit;

  /// The sum of weight(logit) over the words down to the key `last`.
  template <std::invocable<float> Weight>
  __device__ float sum_to(Key last, const Weight& weight) const {
    return sum_columns(lanes, logits.cols, [&](std::size_t w) {
      const Key key = make_key(by_logit ? logits[w] : 0, static_cast<std::uint32_t>(w));
      return logits[w] > forbidden && key >= last ? weight(logits[w]) : 0;
    });
  }

  /// The key of the word at which that sum reaches `wanted` > 0, or one below all words if it never
  /// does. Sums have one fixed order, so rounding cannot make one fall as words are added.
  template <std::invocable<float> Weight>
  __device__ Key reaching(float wanted, const Weight& weight) const {
    // A word's id is inverted in its key, so the bits above the largest id are all set.
    std::uint32_t id_bits = 0;
    while (id_bits < logits.cols) id_bits = 2 * id_bits + 1;
    Key key = (by_logit ? 0 : make_key(0, id_bits)) | ~id_bits;
    for (Key bit = Key{1} << (by_logit ? 63 : 31); bit != 0; bit /= 2) {
      if ((key & bit) == 0 && sum_to(key | bit, weight) >= wanted) key |= bit;
    }
    return key;
  }
};

__device__ inline void offer_sample(BlockLanes lanes, MatrixView<const float> logits,
                                    const Sampling& sampling, Random random, Offer& offer) {
  const OrderedWords words{lanes, logits, sampling.top_k > 0 || sampling.top_p < 1};
  const float peak = largest(lanes, logits.data, logits.cols);
  const auto chance = [=](float logit) {
    return quick_exp((logit - peak) / static_cast<float>(sampling.temperature));
  };
  Key last = 0;
  if (sampling.top_k > 0)
    last = words.reaching(static_cast<float>(sampling.top_k), [](float) { return 1.0F; });
  float total = words.sum_to(last, chance);
  if (!(total > 0)) return;
  if (sampling.top_p < 1)
    total =
        words.sum_to(words.reaching(static_cast<float>(sampling.top_p * total), chance), chance);
  const Key chosen = words.reaching(random.uniform() * total, chance);
  if (lanes.index == 0) offer.word = static_cast<std::uint32_t>(key_hit(chosen).row);
}

}  // namespace topiccomment::detail::cuda
