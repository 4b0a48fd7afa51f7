#pragma once

// A decoder's output weights in 8 bits, and their product with a few rows.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "topiccomment/core/aligned_allocator.hpp"
#include "topiccomment/core/lanes.hpp"
#include "topiccomment/core/word_job.hpp"
#include "topiccomment/cpu/simd.hpp"

namespace topiccomment::detail::cpu {

/// No code is longer than this, so the product of two fits 16 bits. Partial sums may wrap round on
/// the way, and so never need widening, which would halve the speed.
inline constexpr float longest_code = 181;

/// A vector is `step` times its code, but for an error. Both lengths are in steps.
struct Rounding {
  float step;
  float length;
  float error;
};

/// Writes a code with no element beyond `limit`.
inline Rounding round_to_code(std::span<const float> x, float limit, std::int8_t* code) {
  const std::size_t n = x.size();
  const auto length_of = [n](auto element) {
    return std::sqrt(
        sum_columns(OneLane{}, n, [=](std::size_t i) { return element(i) * element(i); }));
  };
  const float length = length_of([=](std::size_t i) { return x[i]; });
  const float peak = fold_columns(
      OneLane{}, n, 0.0F, [=](std::size_t i) { return std::abs(x[i]); },
      [](float a, float b) { return a > b ? a : b; });
  const float room =
      longest_code - std::sqrt(static_cast<float>(n)) / 2;  // rounding may lengthen it
  const float step = std::max({length / room, peak / limit, 1e-18F});
  const float inverse = 1 / step;
  each_column(OneLane{}, n, [=](std::size_t i) {
    // Adding 1.5 x 2^23 leaves the rounded number in a float's low bits.
    code[i] = static_cast<std::int8_t>(std::bit_cast<std::int32_t>(x[i] * inverse + 12582912.0F));
  });
  return {step, length * inverse,
          length_of([=](std::size_t i) { return x[i] * inverse - static_cast<float>(code[i]); })};
}

/// The words lie in panels of 64. A panel has 128 bytes for each two units: four for word p and
/// word 32 + p, so that the low and the high halves of the 32-bit lanes each hold a run of words.
struct WordCodes {
  static constexpr std::size_t panel_words = 64;
  static constexpr int offset = 128;  ///< x86 wants one factor unsigned.

  /// `vectors` has a row for each word.
  explicit WordCodes(MatrixView<const float> vectors)
      : pairs(ceil_div(vectors.cols, 2)),
        steps(round_up(vectors.rows, panel_words)),
        bytes(steps.size() * 2 * pairs, offset) {
    std::vector<std::int8_t> code(vectors.cols);
    for (std::size_t w = 0; w < vectors.rows; ++w) {
      const Rounding rounding = round_to_code(vectors.slice(w, 1).elements(), 127, code.data());
      steps[w] = rounding.step;
      worst_error = std::max(worst_error, rounding.error);
      const std::size_t place = w % panel_words;
      std::uint8_t* to = &bytes[(w - place) * 2 * pairs + place % 32 * 4 + place / 32 * 2];
      for (std::size_t u = 0; u < code.size(); ++u)
        to[u / 2 * 2 * panel_words + u % 2] = static_cast<std::uint8_t>(code[u] + offset);
    }
  }

  std::size_t pairs;
  std::vector<float, AlignedAllocator<float>> steps;
  std::vector<std::uint8_t, AlignedAllocator<std::uint8_t>> bytes;
  float worst_error = 0;
};

/// One row of a decoder's output, rounded.
struct CodedRow {
  /// `space` has four bytes for each two units.
  CodedRow(const WordCodes& words, std::span<const float> row, std::int8_t* space) : pairs(space) {
    // Two products of a byte and 64 cannot saturate x86's instruction.
    std::int8_t* code = space + 2 * words.pairs;
    code[2 * words.pairs - 1] = 0;
    const Rounding rounding = round_to_code(row, 64, code);
    step = rounding.step;
    margin = 1.001F * step * (rounding.error * longest_code + rounding.length * words.worst_error);
    int sum = 0;
    for (std::size_t p = 0; p < words.pairs; ++p) {
      const std::int8_t a = code[2 * p], b = code[2 * p + 1];
      space[4 * p] = space[4 * p + 2] = a;
      space[4 * p + 1] = space[4 * p + 3] = b;
      sum += a + b;
    }
    start = static_cast<std::uint16_t>(-WordCodes::offset * sum);
  }
  CodedRow() = default;

  const std::int8_t* pairs = nullptr;  ///< Each is given twice over.
  std::uint16_t start = 0;             ///< Takes the weights' offset out of a sum.
  float step = 0;
  float margin = 0;  ///< By Cauchy-Schwarz, a word's error is at most this times its step.
};

/// Estimates h V + bias + added for up to six rows, which share each load of the weights.
struct EstimateLogits {
  static constexpr std::size_t most_rows = 6;

  const WordCodes& codes;
  std::span<const CodedRow> rows;
  const WordRow* wanted;  ///< For each row.
  const float* bias;      ///< It fills whole panels, like a row of `logits`.
  std::size_t words;
  MatrixView<float> logits;

  template <Simd S, std::size_t Rows = most_rows>
  TOPICCOMMENT_INLINE void operator()(S set) const {
    if constexpr (Rows > 1) {
      if (rows.size() < Rows) return operator()<S, Rows - 1>(set);
    }
    for (std::size_t first = 0; first < words; first += WordCodes::panel_words) {
      for (std::size_t lane = 0; lane < 32; lane += 2 * S::lanes) patch<S, Rows>(first, lane);
    }
  }

 private:
  /// Two vectors of a panel, from its 32-bit lane `lane`.
  template <Simd S, std::size_t Rows>
  TOPICCOMMENT_INLINE void patch(std::size_t first, std::size_t lane) const {
    typename S::Shorts sums[Rows][2];
    const std::int8_t* factors[Rows];
#pragma GCC unroll 6
    for (std::size_t r = 0; r < Rows; ++r) {
      sums[r][0] = sums[r][1] = typename S::Shorts{} + rows[r].start;
      factors[r] = rows[r].pairs;
    }
    const std::uint8_t* from = &codes.bytes[first * 2 * codes.pairs + 4 * lane];
    for (std::size_t at = 0; at < 4 * codes.pairs; at += 4, from += 2 * WordCodes::panel_words) {
      typename S::Shorts weights[2];
      S::load(weights[0], from);
      S::load(weights[1], from + 4 * S::lanes);
#pragma GCC unroll 12
      for (std::size_t i = 0; i < 2 * Rows; ++i)
        S::add_pairs(sums[i / 2][i % 2], weights[i % 2], factors[i / 2] + at);
    }
#pragma GCC unroll 12
    for (std::size_t i = 0; i < 2 * Rows; ++i) {
      const auto both = reinterpret_cast<typename S::Words>(sums[i / 2][i % 2]);
      const std::size_t word = first + lane + i % 2 * S::lanes;
      finish<S>(i / 2, word, both << 16);
      finish<S>(i / 2, word + 32, both);
    }
  }

  /// The sums are the lanes' high halves.
  template <Simd S>
  TOPICCOMMENT_INLINE void finish(std::size_t row, std::size_t word,
                                  const typename S::Words& sums) const {
    typename S::Floats steps, total;
    S::load(steps, &codes.steps[word]);
    S::load(total, bias + word);
    steps *=
        __builtin_convertvector(reinterpret_cast<typename S::Ints>(sums) >> 16, typename S::Floats);
    S::multiply_add(total, rows[row].step, steps);
    if (const WordRow own = wanted[row]; own.added != nullptr && word < own.words) {
      typename S::Floats added;
      word + S::lanes <= own.words ? S::load(added, own.added + word)
                                   : S::load_first(added, own.added + word, own.words - word);
      total += added;
    }
    S::store(&logits(row, word), total);
  }
};

}  // namespace topiccomment::detail::cpu
