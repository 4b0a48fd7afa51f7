#pragma once

// The forward pass and the weight gradient are the same loop: each output row is a weighted sum
// of a few dense rows. The batch carries both layouts, so neither scatters.

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "topiccomment/core/tasks.hpp"
#include "topiccomment/cpu/context.hpp"
#include "topiccomment/cpu/eigen_maps.hpp"

namespace topiccomment::detail::cpu {

template <std::floating_point T>
struct RowSum {
  const std::uint32_t* indices;
  const T* weights;
  std::size_t count;
  MatrixView<const T> dense;
  T* result;
};

template <std::floating_point T>
void sum_rows_portable(const RowSum<T>& sum, std::size_t first_col) {
  const std::size_t cols = sum.dense.cols - first_col;
  auto result = as_array(sum.result + first_col, cols);
  result.setZero();
  for (std::size_t i = 0; i < sum.count; ++i) {
    result += sum.weights[i] * as_array(sum.dense.row(sum.indices[i]) + first_col, cols);
  }
}

#ifdef TOPICCOMMENT_AVX2

/// Sums a strip of columns in registers, and stores it once.
template <std::size_t Vectors>
TOPICCOMMENT_AVX2 void sum_strip(const RowSum<float>& sum, std::size_t col) {
  __m256 totals[Vectors] = {};
  for (std::size_t i = 0; i < sum.count; ++i) {
    const float* row = sum.dense.row(sum.indices[i]) + col;
    const __m256 weight = _mm256_set1_ps(sum.weights[i]);
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Vectors; ++v) {
      totals[v] = _mm256_fmadd_ps(weight, _mm256_loadu_ps(row + 8 * v), totals[v]);
    }
  }
  float* const result = sum.result + col;
#pragma GCC unroll 8
  for (std::size_t v = 0; v < Vectors; ++v) _mm256_storeu_ps(result + 8 * v, totals[v]);
}

TOPICCOMMENT_AVX2 inline void sum_rows_avx2(const RowSum<float>& sum) {
  std::size_t col = 0;
  for (; col + 64 <= sum.dense.cols; col += 64) sum_strip<8>(sum, col);
  for (; col + 8 <= sum.dense.cols; col += 8) sum_strip<1>(sum, col);
  if (col < sum.dense.cols) sum_rows_portable(sum, col);
}

#endif

template <std::floating_point T>
void sum_rows([[maybe_unused]] InstructionSet instructions, const RowSum<T>& sum) {
#ifdef TOPICCOMMENT_AVX2
  if constexpr (std::same_as<T, float>) {
    if (instructions >= InstructionSet::avx2) return sum_rows_avx2(sum);
  }
#endif
  sum_rows_portable(sum, 0);
}

template <std::floating_point T>
void sparse_times_dense(Context& context, CsrView<T> sparse, MatrixView<const T> dense,
                        MatrixView<T> result, std::size_t rows_a_tile) {
  context.threads.for_tiles(result.rows, rows_a_tile, [&](Tile tile) {
    for (std::size_t r = tile.begin; r < tile.end; ++r) {
      const std::uint32_t first = sparse.offsets[r];
      sum_rows<T>(context.instructions, {sparse.indices + first, sparse.values + first,
                                         sparse.offsets[r + 1] - first, dense, result.row(r)});
    }
  });
}

template <std::floating_point T>
void compute(Context& context, const SparseProduct<T>& task) {
  sparse_times_dense(context, task.batch.by_document, task.weight, task.result, 2);
}

template <std::floating_point T>
void compute(Context& context, const SparseWeightGradient<T>& task) {
  sparse_times_dense(context, task.batch.by_word, task.upstream,
                     task.result.slice(0, *task.batch.touched.count), 64);
}

}  // namespace topiccomment::detail::cpu
