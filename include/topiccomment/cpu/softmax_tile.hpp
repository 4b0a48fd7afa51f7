#pragma once

#include <concepts>
#include <cstddef>
#include <limits>

#include "topiccomment/core/lanes.hpp"
#include "topiccomment/core/quick_math.hpp"
#include "topiccomment/cpu/simd.hpp"

// The decoder's element-wise work on a tile of logits, words x documents. Sixteen documents go side
// by side, a loop that compilers vectorise for whichever set it is built for.
namespace topiccomment::detail::cpu {

template <std::floating_point T>
struct LogitTile {
  static constexpr std::size_t strip = 16;

  T* data;
  std::size_t words;
  std::size_t documents;
  std::size_t stride;  ///< A multiple of `strip`; the columns past the documents are scratch.

  template <std::invocable<std::size_t> Body>
  TOPICCOMMENT_INLINE static void side_by_side(Body body) {
    each_column(OneLane{}, strip, body);
  }
};

/// Leaves exp(logit + bias - the tile's own peak), which cannot overflow, and each document's peak
/// and sum.
template <std::floating_point T>
struct Exponentiate : LogitTile<T> {
  const T* bias;
  T* peaks;
  T* sums;

  TOPICCOMMENT_INLINE void operator()(Simd auto /*set*/) const {
    const Exponentiate t = *this;
    for (std::size_t first = 0; first < t.documents; first += t.strip) {
      T peak[LogitTile<T>::strip];
      T sum[LogitTile<T>::strip] = {};
      for (T& value : peak) value = std::numeric_limits<T>::lowest();
      for (std::size_t w = 0; w < t.words; ++w) {
        t.side_by_side([&, x = t.data + w * t.stride + first, b = t.bias[w]](std::size_t i) {
          peak[i] = peak[i] > x[i] + b ? peak[i] : x[i] + b;
        });
      }
      for (std::size_t w = 0; w < t.words; ++w) {
        t.side_by_side([&, x = t.data + w * t.stride + first, b = t.bias[w]](std::size_t i) {
          sum[i] += x[i] = quick_exp(x[i] + b - peak[i]);
        });
      }
      t.side_by_side([&](std::size_t i) {
        t.peaks[first + i] = peak[i];
        t.sums[first + i] = sum[i];
      });
    }
  }
};

/// Multiplies each document's column by its factor, and adds each word's sum to `totals`, if given.
template <std::floating_point T>
struct ScaleColumns : LogitTile<T> {
  const T* factors;
  T* totals;

  TOPICCOMMENT_INLINE void operator()(Simd auto /*set*/) const {
    const ScaleColumns t = *this;
    for (std::size_t w = 0; w < t.words; ++w) {
      T* x = t.data + w * t.stride;
      for (std::size_t first = 0; first < t.documents; first += t.strip)
        t.side_by_side([&](std::size_t i) { x[first + i] *= t.factors[first + i]; });
      if (t.totals != nullptr)
        t.totals[w] += sum_columns(OneLane{}, t.documents, [=](std::size_t d) { return x[d]; });
    }
  }
};

}  // namespace topiccomment::detail::cpu
