#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>

#include "topiccomment/cpu/simd.hpp"

// A product for blocks that already sit in the cache. It copies nothing; matrix_product.hpp packs
// the factors where that pays.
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

/// Holds a patch of the result, Rows by Width vectors, in registers through the whole depth. With
/// AVX2's 6 x 2 that is 12 sums, 2 loads and 1 broadcast in 16 registers, which keeps both FMA
/// units busy. Each sum runs down the depth in order, so its bits do not depend on the patch.
template <Simd S, std::size_t Rows, std::size_t Width, bool Ragged>
TOPICCOMMENT_INLINE void multiply_patch(const BlockProduct<float>& p, std::size_t row,
                                        std::size_t col) {
  const std::size_t rows = std::min(Rows, p.rows - row);
  const std::size_t last_cols = p.cols - col - S::lanes * (Width - 1);  // if Ragged
  const std::size_t stride = p.result_stride;
  float* const result = p.result + row * stride + col;
  const float* left[Rows];
#pragma GCC unroll 6
  for (std::size_t r = 0; r < Rows; ++r) {
    const std::size_t real = std::min(r, rows - 1);  // a row past the end repeats the last
    left[r] = p.left + (row + real) * p.left_row_step;
    // A weight gradient comes from memory, and has the whole depth to arrive in.
    for (std::size_t c = 0; c < Width * S::lanes; c += 16)
      __builtin_prefetch(result + real * stride + c);
  }

  typename S::Floats sums[Rows][Width] = {};
  const float* right = p.right + col;
  for (std::size_t k = 0, at = 0; k < p.depth; ++k, at += p.left_depth_step) {
    typename S::Floats factors[Width];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Width - Ragged; ++v) S::load(factors[v], right + S::lanes * v);
    if constexpr (Ragged)
      S::load_first(factors[Width - 1], right + S::lanes * (Width - 1), last_cols);
    right += p.right_stride;
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Width; ++i)
      S::multiply_add(sums[i / Width][i % Width], left[i / Width][at], factors[i % Width]);
  }

  const bool overwrite = p.overwrite;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Width; ++i) {
    if (i / Width >= rows) break;
    float* to = result + i / Width * stride + S::lanes * (i % Width);
    const bool ragged = Ragged && i % Width == Width - 1;
    typename S::Floats total{};
    if (!overwrite) ragged ? S::load_first(total, to, last_cols) : S::load(total, to);
    total += sums[i / Width][i % Width];
    ragged ? S::store_first(to, total, last_cols) : S::store(to, total);
  }
}

/// All rows of the columns from `col` that Width vectors cover.
template <Simd S, std::size_t Width, bool Ragged>
TOPICCOMMENT_INLINE void multiply_panel(const BlockProduct<float>& p, std::size_t col) {
  if constexpr (Ragged && Width > 1) {
    if (p.cols - col <= S::lanes * (Width - 1)) return multiply_panel<S, Width - 1, true>(p, col);
  }
  for (std::size_t row = 0; row < p.rows; row += 6) {
    // A decoder's few rows are worth a patch of their own height, but not at a ragged edge.
    if constexpr (!Ragged) {
      switch (p.rows - row) {
        case 1:
          return multiply_patch<S, 1, Width, false>(p, row, col);
        case 2:
          return multiply_patch<S, 2, Width, false>(p, row, col);
        case 3:
          return multiply_patch<S, 3, Width, false>(p, row, col);
        case 4:
          return multiply_patch<S, 4, Width, false>(p, row, col);
        case 5:
          return multiply_patch<S, 5, Width, false>(p, row, col);
      }
    }
    multiply_patch<S, 6, Width, Ragged>(p, row, col);
  }
}

struct BlockProductKernel {
  const BlockProduct<float>& product;

  template <Simd S>
  TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
    constexpr std::size_t panel = S::patch_vectors * S::lanes;
    std::size_t col = 0;
    for (; col + panel <= product.cols; col += panel)
      multiply_panel<S, S::patch_vectors, false>(product, col);
    if (col < product.cols) multiply_panel<S, S::patch_vectors, true>(product, col);
  }
};

template <std::floating_point T>
void multiply_add([[maybe_unused]] InstructionSet instructions, const BlockProduct<T>& p) {
  if constexpr (std::same_as<T, float>) {
    run_floats(instructions, BlockProductKernel{p});
  } else {
    for (std::size_t r = 0; r < p.rows; ++r) {
      T* sums = p.result + r * p.result_stride;
      if (p.overwrite) std::fill_n(sums, p.cols, T{0});
      for (std::size_t k = 0; k < p.depth; ++k) {
        const T factor = p.left[r * p.left_row_step + k * p.left_depth_step];
        for (std::size_t c = 0; c < p.cols; ++c)
          sums[c] += factor * p.right[k * p.right_stride + c];
      }
    }
  }
}

}  // namespace topiccomment::detail::cpu
