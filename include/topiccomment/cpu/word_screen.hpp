#pragma once

// A decoder spends its time reading the output weights. As in search, 8-bit codes give every logit
// to within a known margin, and only the words that could win are computed in float.

#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <vector>

#include "topiccomment/core/quick_math.hpp"
#include "topiccomment/cpu/matrix_product.hpp"
#include "topiccomment/cpu/word_codes.hpp"

namespace topiccomment::detail::cpu {

/// Safe to use from many threads.
class WordScreen {
 public:
  /// One row's, as a WordJob gets them.
  struct Logits {
    const WordScreen& screen;
    const float* hidden;
    WordRow row;
    float margin;
    float* values;  ///< Estimates, followed by `forbidden` to the end of a panel.

    TOPICCOMMENT_INLINE float exact(std::size_t word) const {
      const float* weights = screen.vectors_.view().row(word);
      const float product = sum_columns(OneLane{}, screen.vectors_.cols(),
                                        [&](std::size_t u) { return hidden[u] * weights[u]; });
      return product + screen.bias_[word] + (row.added != nullptr ? row.added[word] : 0);
    }

    /// The word that float arithmetic would choose, of those not forbidden.
    std::optional<std::uint32_t> likeliest() const {
      std::optional<std::uint32_t> best;
      run_floats(screen.instructions_, [&](auto set) { best = settle(set); });
      return best;
    }

    /// The largest terms are exact, and the others are estimates.
    float log_sum(OneLane lanes) const {
      float result = forbidden;
      run_floats(screen.instructions_, [&](auto set) {
        const std::optional<std::uint32_t> best = settle(set);
        if (!best) return;
        const float peak = values[*best];
        result = peak + std::log(sum_columns(lanes, row.words, [=, x = values](std::size_t w) {
                   return quick_exp(x[w] - peak);
                 }));
      });
      return result;
    }

   private:
    /// Makes exact each value that could be the largest, and returns the word of that one.
    template <Simd S>
    TOPICCOMMENT_INLINE std::optional<std::uint32_t> settle(S /*set*/) const {
      using Floats = typename S::Floats;
      const auto bound = [&](Floats& to, std::size_t word, float sign) {
        Floats steps;
        S::load(to, values + word);
        S::load(steps, &screen.codes_.steps[word]);
        S::multiply_add(to, sign * margin, steps);
      };
      Floats least[2] = {Floats{} + forbidden, Floats{} + forbidden};
      for (std::size_t word = 0; word < row.words; word += 2 * S::lanes) {
#pragma GCC unroll 2
        for (std::size_t i = 0; i < 2; ++i) {
          Floats low;
          bound(low, word + i * S::lanes, -1);
          least[i] = low > least[i] ? low : least[i];
        }
      }
      float floor = forbidden;
      for (std::size_t i = 0; i < S::lanes; ++i)
        floor = std::max({floor, least[0][i], least[1][i]});

      std::optional<std::uint32_t> best;
      for (std::size_t first = 0; floor > forbidden && first < row.words; first += S::lanes) {
        Floats high;
        bound(high, first, 1);
        for (unsigned bits = S::reaching(high, floor); bits != 0; bits &= bits - 1) {
          const auto word = static_cast<std::uint32_t>(first) +
                            static_cast<std::uint32_t>(std::countr_zero(bits));
          if (values[word] == forbidden) continue;
          values[word] = exact(word);
          if (!best || values[word] > values[*best]) best = word;
        }
      }
      return best;
    }
  };

  /// `weights` is units x words. It keeps copies.
  WordScreen(InstructionSet instructions, MatrixView<const float> weights, const float* bias)
      : instructions_(instructions),
        vectors_(by_word(weights)),
        codes_(vectors_.view()),
        bias_(codes_.steps.size()) {
    std::copy_n(bias, weights.cols, bias_.begin());
  }

  Shape scratch() const { return {EstimateLogits::most_rows, bias_.size()}; }

  /// Does the job for each row of `hidden`, on this thread and in any order.
  template <WordJob Job>
  void run(MatrixView<const float> hidden, MatrixView<float> scratch, const Job& job) const {
    std::array<Group, 2> groups;  // those that want a few words should not wait for all
    std::vector<std::int8_t> space(EstimateLogits::most_rows * 4 * codes_.pairs);
    const auto answer = [&](Group& group) {
      const auto coded = estimate(hidden, group, space.data(), scratch);
      for (std::size_t i = 0; i < group.size; ++i) {
        const std::size_t row = group.rows[i];
        job.answer(row,
                   Logits{*this, hidden.row(row), group.wanted[i], coded[i].margin, scratch.row(i)},
                   OneLane{});
      }
      group.size = 0;
    };
    for (std::size_t row = 0; row < hidden.rows; ++row) {
      const WordRow wanted = job.ask(row);
      if (wanted.words == 0) continue;
      Group& group = groups[wanted.words == vectors_.rows()];
      group.rows[group.size] = row;
      group.wanted[group.size++] = wanted;
      if (group.size == group.rows.size()) answer(group);
    }
    for (Group& group : groups) answer(group);
  }

 private:
  struct Group {
    std::array<std::size_t, EstimateLogits::most_rows> rows{};
    std::array<WordRow, EstimateLogits::most_rows> wanted{};
    std::size_t size = 0;
  };

  static Matrix<float> by_word(MatrixView<const float> weights) {
    constexpr std::size_t block = 64;
    Matrix<float> vectors(weights.cols, weights.rows);
    for (std::size_t w = 0; w < weights.cols; w += block) {
      transpose_block(&weights(0, w), weights.cols,
                      {weights.rows, std::min(block, weights.cols - w)}, &vectors(w, 0),
                      weights.rows);
    }
    return vectors;
  }

  std::array<CodedRow, EstimateLogits::most_rows> estimate(MatrixView<const float> hidden,
                                                           const Group& group, std::int8_t* space,
                                                           MatrixView<float> logits) const {
    std::array<CodedRow, EstimateLogits::most_rows> coded;
    run_floats(instructions_, [&](auto set) {
      std::size_t words = 0;
      for (std::size_t i = 0; i < group.size; ++i) {
        coded[i] = {codes_, hidden.slice(group.rows[i], 1).elements(),
                    space + i * 4 * codes_.pairs};
        words = std::max(words, group.wanted[i].words);
      }
      EstimateLogits{codes_, {coded.data(), group.size}, group.wanted.data(), bias_.data(), words,
                     logits}(set);
    });
    for (std::size_t i = 0; i < group.size; ++i) {
      const std::size_t words = group.wanted[i].words;
      std::fill(logits.row(i) + words, logits.row(i) + round_up(words, WordCodes::panel_words),
                forbidden);
    }
    return coded;
  }

  InstructionSet instructions_;
  Matrix<float> vectors_;  ///< A row for each word.
  WordCodes codes_;
  std::vector<float, AlignedAllocator<float>> bias_;
};

}  // namespace topiccomment::detail::cpu
