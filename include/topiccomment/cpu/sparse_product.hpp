#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "topiccomment/core/tasks.hpp"
#include "topiccomment/cpu/context.hpp"
#include "topiccomment/cpu/prefetch.hpp"
#include "topiccomment/cpu/simd.hpp"

// The forward pass and the weight gradient are the same loop: each output row is a weighted sum
// of a few dense rows. The batch carries both layouts, so neither scatters.
namespace topiccomment::detail::cpu {

/// Some rows of sparse x dense. Each element is summed in the order of its row's entries.
/// With ReadAhead, it sends for one run's dense rows while it sums the run before.
template <std::floating_point T, bool ReadAhead = false>
struct RowSums {
  /// So many dense rows are read side by side, each from end to end, as memory likes it.
  static constexpr std::size_t run_entries = ReadAhead ? 8 : 12;
  static constexpr std::size_t strip_vectors = 8;

  CsrView<T> sparse;
  MatrixView<const T> dense;
  MatrixView<T> result;
  Tile rows;

  /// Entries `first` to `end` of one row.
  struct Run {
    std::size_t first, end;
    std::size_t tile_end;  ///< The end of all the rows' entries.
    T* sums;
    bool starts_row;
  };

  template <Simd S>
  TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
    const RowSums copy = *this;  // which no store can be thought to change
    const std::size_t tile_end = sparse.offsets[rows.end];
    for (std::size_t r = rows.begin; r < rows.end; ++r) {
      const std::size_t end = copy.sparse.offsets[r + 1];
      std::size_t first = copy.sparse.offsets[r];
      do {
        const std::size_t run_end = std::min(end, first + run_entries);
        const Run run{first, run_end, tile_end, copy.result.row(r),
                      first == copy.sparse.offsets[r]};
        std::size_t col = 0;
        for (; col + strip_vectors * S::lanes <= copy.dense.cols; col += strip_vectors * S::lanes)
          copy.sum_strip<S, strip_vectors, false>(run, col);
        if (col < copy.dense.cols) copy.sum_strip<S, strip_vectors, true>(run, col);
        first = run_end;
      } while (first < end);
    }
  }

  /// Sums Width vectors of columns in registers. If Ragged, they are the last, and may be fewer.
  template <Simd S, std::size_t Width, bool Ragged>
  TOPICCOMMENT_INLINE void sum_strip(const Run& run, std::size_t col) const {
    if constexpr (Ragged && Width > 1) {
      if (dense.cols - col <= S::lanes * (Width - 1))
        return sum_strip<S, Width - 1, true>(run, col);
    }
    const std::size_t last_cols = dense.cols - col - S::lanes * (Width - 1);
    typename S::Floats totals[Width] = {};
    if (!run.starts_row) add_row<S, Ragged>(totals, 1, run.sums + col, last_cols);
    for (std::size_t i = run.first; i < run.end; ++i) {
      if constexpr (ReadAhead) {
        const std::size_t later = std::min(i + run_entries, run.tile_end - 1);
        prefetch<Cache::first_level>(dense.row(sparse.indices[later]) + col, sizeof totals);
      }
      add_row<S, Ragged>(totals, sparse.values[i], dense.row(sparse.indices[i]) + col, last_cols);
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Width; ++v) {
      T* to = run.sums + col + S::lanes * v;
      Ragged&& v == Width - 1 ? S::store_first(to, totals[v], last_cols) : S::store(to, totals[v]);
    }
  }

  template <Simd S, bool Ragged, std::size_t Width>
  TOPICCOMMENT_INLINE static void add_row(typename S::Floats (&totals)[Width], T weight,
                                          const T* row, std::size_t last_cols) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Width; ++v, row += S::lanes) {
      typename S::Floats values;
      Ragged&& v == Width - 1 ? S::load_first(values, row, last_cols) : S::load(values, row);
      S::multiply_add(totals[v], weight, values);
    }
  }
};

template <std::floating_point T>
void sum_rows([[maybe_unused]] InstructionSet instructions, const RowSums<T>& task) {
  if constexpr (std::same_as<T, float>) {
    // Reading ahead only pays where the dense rows are long, and too many for the cache.
    if (task.dense.cols < 256 || task.dense.size() < 2'000'000)
      return run_floats(instructions, task);
    run_floats(instructions, RowSums<T, true>{task.sparse, task.dense, task.result, task.rows});
  } else {
    for (std::size_t r = task.rows.begin; r < task.rows.end; ++r) {
      std::fill_n(task.result.row(r), task.dense.cols, T{0});
      for (std::size_t i = task.sparse.offsets[r]; i < task.sparse.offsets[r + 1]; ++i) {
        for (std::size_t c = 0; c < task.dense.cols; ++c)
          task.result(r, c) += task.sparse.values[i] * task.dense(task.sparse.indices[i], c);
      }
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
    sum_rows<T>(context.instructions, {sparse, dense, result, tile});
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
