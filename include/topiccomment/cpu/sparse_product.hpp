#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "topiccomment/core/tasks.hpp"
#include "topiccomment/cpu/context.hpp"
#include "topiccomment/cpu/simd.hpp"

// The forward pass and the weight gradient are the same loop: each output row is a weighted sum
// of a few dense rows. The batch carries both layouts, so neither scatters.
namespace topiccomment::detail::cpu {

template <std::floating_point T>
struct RowSum {
  const std::uint32_t* indices;
  const T* weights;
  std::size_t count;
  MatrixView<const T> dense;
  T* result;

  template <Simd S>
  TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
    std::size_t col = 0;
    for (; col + 8 * S::lanes <= dense.cols; col += 8 * S::lanes) sum_strip<S, 8>(col);
    for (; col + 2 * S::lanes <= dense.cols; col += 2 * S::lanes) sum_strip<S, 2>(col);
    for (; col < dense.cols; col += S::lanes) sum_end<S>(col, std::min(S::lanes, dense.cols - col));
  }

  /// Sums a strip of columns in registers, and stores it once.
  template <Simd S, std::size_t Width>
  TOPICCOMMENT_INLINE void sum_strip(std::size_t col) const {
    typename S::Floats totals[Width] = {};
    for (std::size_t i = 0; i < count; ++i) {
#pragma GCC unroll 8
      for (std::size_t v = 0; v < Width; ++v) {
        typename S::Floats values;
        S::load(values, dense.row(indices[i]) + col + S::lanes * v);
        S::multiply_add(totals[v], weights[i], values);
      }
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Width; ++v) S::store(result + col + S::lanes * v, totals[v]);
  }

  template <Simd S>
  TOPICCOMMENT_INLINE void sum_end(std::size_t col, std::size_t cols) const {
    typename S::Floats total{};
    for (std::size_t i = 0; i < count; ++i) {
      typename S::Floats values;
      S::load_first(values, dense.row(indices[i]) + col, cols);
      S::multiply_add(total, weights[i], values);
    }
    S::store_first(result + col, total, cols);
  }
};

template <std::floating_point T>
void sum_rows([[maybe_unused]] InstructionSet instructions, const RowSum<T>& sum) {
  if constexpr (std::same_as<T, float>) {
    run_floats(instructions, sum);
  } else {
    std::fill_n(sum.result, sum.dense.cols, T{0});
    for (std::size_t i = 0; i < sum.count; ++i) {
      for (std::size_t c = 0; c < sum.dense.cols; ++c)
        sum.result[c] += sum.weights[i] * sum.dense(sum.indices[i], c);
    }
  }
}

template <std::floating_point T>
void sparse_times_dense(Context& context, CsrView<T> sparse, MatrixView<const T> dense,
                        MatrixView<T> result, std::size_t least_rows) {
  if (result.rows == 0) return;
  // A few short rows, such as a decoder gathers, are done before another thread could start.
  constexpr std::size_t least_work = std::size_t{1} << 14;
  const std::size_t work = dense.cols * (sparse.offsets[result.rows] - sparse.offsets[0]);
  const std::size_t rows_a_tile = std::max(least_rows, least_work * result.rows / (1 + work));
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
