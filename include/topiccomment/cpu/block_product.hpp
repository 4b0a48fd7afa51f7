#pragma once

// A product for blocks that already sit in the cache. A general routine first copies both factors
// into packed panels; with only 64 or 100 columns that copy is never paid back.

#include <algorithm>
#include <concepts>
#include <cstddef>

#include "topiccomment/cpu/eigen_maps.hpp"
#include "topiccomment/cpu/instruction_set.hpp"

namespace topiccomment::detail::cpu {

/// result (rows x cols) += left (rows x depth) . right (depth x cols).
/// `left` is read one element at a time, so swapping its two steps transposes it for free.
template <std::floating_point T>
struct BlockProduct {
  const T* left;
  std::size_t left_row_step;
  std::size_t left_depth_step;
  const T* right;
  std::size_t right_stride;
  T* result;
  std::size_t result_stride;
  std::size_t rows;
  std::size_t cols;
  std::size_t depth;
  bool overwrite = false;  ///< = in place of +=
};

template <std::floating_point T>
void multiply_add_portable(const BlockProduct<T>& p) {
  for (std::size_t r = 0; r < p.rows; ++r) {
    auto sums = as_array(p.result + r * p.result_stride, p.cols);
    if (p.overwrite) sums.setZero();
    for (std::size_t k = 0; k < p.depth; ++k) {
      sums += p.left[r * p.left_row_step + k * p.left_depth_step] *
              as_array(p.right + k * p.right_stride, p.cols);
    }
  }
}

#ifdef TOPICCOMMENT_AVX2

/// Holds a Rows x (8 Vectors) patch of the result in registers through the whole depth. At 6 x 16
/// that is 12 sums, 2 loads and 1 broadcast in 16 registers, which keeps both FMA units busy.
/// `Ragged` covers the last one to seven columns with a mask.
template <std::size_t Rows, std::size_t Vectors, bool Ragged>
TOPICCOMMENT_AVX2 void multiply_patch(const BlockProduct<float>& p, std::size_t row,
                                      std::size_t col) {
  const __m256i inside = _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(p.cols - col)),
                                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  float* const result = p.result + row * p.result_stride + col;
  const std::size_t stride = p.result_stride;
  // A weight gradient comes from memory, and has the whole depth to arrive in.
  for (std::size_t r = 0; r < Rows; ++r)
    __builtin_prefetch(result + r * stride + (Ragged ? 0 : 8 * Vectors - 1));
  __m256 sums[Rows][Vectors] = {};
  const float* left = p.left + row * p.left_row_step;
  const float* right = p.right + col;
  for (std::size_t k = 0; k < p.depth; ++k) {
    __m256 factors[Vectors];
#pragma GCC unroll 2
    for (std::size_t v = 0; v < Vectors; ++v) {
      const float* from = right + k * p.right_stride + 8 * v;
      factors[v] = Ragged ? _mm256_maskload_ps(from, inside) : _mm256_loadu_ps(from);
    }
#pragma GCC unroll 6
    for (std::size_t r = 0; r < Rows; ++r) {
      const __m256 element = _mm256_set1_ps(left[r * p.left_row_step + k * p.left_depth_step]);
#pragma GCC unroll 2
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[r][v] = _mm256_fmadd_ps(element, factors[v], sums[r][v]);
      }
    }
  }
#pragma GCC unroll 6
  for (std::size_t r = 0; r < Rows; ++r) {
#pragma GCC unroll 2
    for (std::size_t v = 0; v < Vectors; ++v) {
      float* to = result + r * stride + 8 * v;
      if constexpr (Ragged) {
        const __m256 old = p.overwrite ? _mm256_setzero_ps() : _mm256_maskload_ps(to, inside);
        _mm256_maskstore_ps(to, inside, _mm256_add_ps(old, sums[r][v]));
      } else {
        const __m256 old = p.overwrite ? _mm256_setzero_ps() : _mm256_loadu_ps(to);
        _mm256_storeu_ps(to, _mm256_add_ps(old, sums[r][v]));
      }
    }
  }
}

template <std::size_t Vectors, bool Ragged>
TOPICCOMMENT_AVX2 void multiply_panel(const BlockProduct<float>& p, std::size_t col) {
  std::size_t row = 0;
  for (; row + 6 <= p.rows; row += 6) multiply_patch<6, Vectors, Ragged>(p, row, col);
  for (; row + 4 <= p.rows; row += 4) multiply_patch<4, Vectors, Ragged>(p, row, col);
  for (; row < p.rows; ++row) multiply_patch<1, Vectors, Ragged>(p, row, col);
}

TOPICCOMMENT_AVX2 inline void multiply_add_avx2(const BlockProduct<float>& p) {
  std::size_t col = 0;
  for (; col + 16 <= p.cols; col += 16) multiply_panel<2, false>(p, col);
  for (; col + 8 <= p.cols; col += 8) multiply_panel<1, false>(p, col);
  if (col < p.cols) multiply_panel<1, true>(p, col);
}

/// The same with 32 registers of 16 floats: up to 6 x 64. The sums run in the same order, so the
/// bits are AVX2's. Only the last vector can be ragged.
template <std::size_t Rows, std::size_t Vectors>
TOPICCOMMENT_AVX512 void multiply_wide_patch(const BlockProduct<float>& p, std::size_t row,
                                             std::size_t col) {
  const std::size_t last_cols = std::min<std::size_t>(16, p.cols - col - 16 * (Vectors - 1));
  const auto inside = static_cast<__mmask16>((1U << last_cols) - 1);
  float* const result = p.result + row * p.result_stride + col;
  const std::size_t stride = p.result_stride;
  for (std::size_t i = 0; i < Rows * Vectors; ++i)
    __builtin_prefetch(result + i / Vectors * stride + 16 * (i % Vectors));

  __m512 sums[Rows][Vectors] = {};
  const float* left = p.left + row * p.left_row_step;
  const float* right = p.right + col;
  for (std::size_t k = 0; k < p.depth; ++k) {
    __m512 factors[Vectors];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) {
      const float* from = right + k * p.right_stride + 16 * v;
      factors[v] = v + 1 < Vectors ? _mm512_loadu_ps(from) : _mm512_maskz_loadu_ps(inside, from);
    }
#pragma GCC unroll 6
    for (std::size_t r = 0; r < Rows; ++r) {
      const __m512 element = _mm512_set1_ps(left[r * p.left_row_step + k * p.left_depth_step]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v)
        sums[r][v] = _mm512_fmadd_ps(element, factors[v], sums[r][v]);
    }
  }
  const __mmask16 kept = p.overwrite ? 0 : 0xffff;
#pragma GCC unroll 6
  for (std::size_t r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) {
      float* to = result + r * stride + 16 * v;
      const __mmask16 mask = v + 1 < Vectors ? 0xffff : inside;
      _mm512_mask_storeu_ps(to, mask,
                            _mm512_add_ps(_mm512_maskz_loadu_ps(mask & kept, to), sums[r][v]));
    }
  }
}

template <std::size_t Vectors>
TOPICCOMMENT_AVX512 void multiply_wide_panel(const BlockProduct<float>& p, std::size_t col) {
  std::size_t row = 0;
  for (; row + 6 <= p.rows; row += 6) multiply_wide_patch<6, Vectors>(p, row, col);
  for (; row + 4 <= p.rows; row += 4) multiply_wide_patch<4, Vectors>(p, row, col);
  for (; row < p.rows; ++row) multiply_wide_patch<1, Vectors>(p, row, col);
}

TOPICCOMMENT_AVX512 inline void multiply_add_avx512(const BlockProduct<float>& p) {
  std::size_t col = 0;
  for (; col + 48 < p.cols; col += 64) multiply_wide_panel<4>(p, col);
  for (; col + 16 < p.cols; col += 32) multiply_wide_panel<2>(p, col);
  if (col < p.cols) multiply_wide_panel<1>(p, col);
}

#endif

template <std::floating_point T>
void multiply_add([[maybe_unused]] InstructionSet instructions, const BlockProduct<T>& product) {
#ifdef TOPICCOMMENT_AVX2
  if constexpr (std::same_as<T, float>) {
    if (instructions == InstructionSet::avx512) return multiply_add_avx512(product);
    if (instructions == InstructionSet::avx2) return multiply_add_avx2(product);
  }
#endif
  multiply_add_portable(product);
}

}  // namespace topiccomment::detail::cpu
