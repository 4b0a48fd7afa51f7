#pragma once

#include <algorithm>
#include <array>

#include "topiccomment/core/tasks.hpp"
#include "topiccomment/cpu/block_product.hpp"
#include "topiccomment/cpu/context.hpp"
#include "topiccomment/cpu/eigen_maps.hpp"

namespace topiccomment::detail::cpu {

/// Copies the transpose of a block of `shape`.
template <std::floating_point T>
void transpose_block(const T* from, std::size_t from_stride, Shape shape, T* to,
                     std::size_t to_stride) {
  std::size_t r = 0;
#ifdef TOPICCOMMENT_AVX2
  if constexpr (std::same_as<T, float>) {
    for (; r + 4 <= shape.rows && shape.cols % 4 == 0; r += 4) {
      for (std::size_t c = 0; c < shape.cols; c += 4) {
        __m128 rows[4];
        for (std::size_t i = 0; i < 4; ++i)
          rows[i] = _mm_loadu_ps(from + (r + i) * from_stride + c);
        _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
        for (std::size_t i = 0; i < 4; ++i) _mm_storeu_ps(to + (c + i) * to_stride + r, rows[i]);
      }
    }
  }
#endif
  for (; r < shape.rows; ++r) {
    for (std::size_t c = 0; c < shape.cols; ++c) to[c * to_stride + r] = from[r * from_stride + c];
  }
}

/// Each thread takes whole tiles of the result and walks the depth in order, so an element's bits
/// depend neither on the threads nor on the other rows.
template <std::floating_point T>
void compute(Context& context, const MatrixProduct<T>& task) {
  constexpr std::size_t most_tile_rows = 432;
  constexpr std::size_t tile_cols = 64;
  constexpr std::size_t tile_depth = 128;
  const Shape whole = task.result.shape();
  const std::size_t depth = task.transpose_left ? task.left.rows : task.left.cols;
  const std::size_t row_step = task.transpose_left ? 1 : task.left.cols;
  const std::size_t depth_step = task.transpose_left ? task.left.cols : 1;
  if (task.result.size() == 0) return;
  if (depth == 0 && !task.accumulate) as_matrix(task.result).setZero();

  const std::size_t down = ceil_div(whole.rows, most_tile_rows);
  const std::size_t tile_rows = round_up(ceil_div(whole.rows, down), 6);
  const std::size_t across = ceil_div(whole.cols, tile_cols);
  // Waking another thread costs about as much as this many multiplications.
  constexpr std::size_t least_work = std::size_t{1} << 18;
  const std::size_t tiles_a_turn = 1 + least_work / (1 + tile_rows * tile_cols * depth);

  const auto multiply_tile = [&](std::size_t index) {
    const std::size_t row = index / across * tile_rows;
    const std::size_t col = index % across * tile_cols;
    const Shape shape{std::min(tile_rows, whole.rows - row), std::min(tile_cols, whole.cols - col)};
    // A contiguous copy of the right factor pays once many rows read it.
    const bool packs = task.transpose_right || shape.rows > 64;
    alignas(64) std::array<T, tile_depth * tile_cols> panel;
    for (std::size_t k = 0; k < depth; k += tile_depth) {
      const std::size_t steps = std::min(tile_depth, depth - k);
      if (task.transpose_right) {
        transpose_block(&task.right(col, k), task.right.cols, {shape.cols, steps}, panel.data(),
                        tile_cols);
      } else if (packs) {
        as_matrix(panel.data(), {steps, shape.cols}, tile_cols) =
            as_matrix(&task.right(k, col), {steps, shape.cols}, task.right.cols);
      }
      multiply_add<T>(context.instructions,
                      {task.left.data + row * row_step + k * depth_step, row_step, depth_step,
                       packs ? panel.data() : &task.right(k, col),
                       packs ? tile_cols : task.right.cols, &task.result(row, col), whole.cols,
                       shape.rows, shape.cols, steps, k == 0 && !task.accumulate});
    }
  };
  context.threads.for_tiles(ceil_div(whole.rows, tile_rows) * across, tiles_a_turn, [&](Tile turn) {
    for (std::size_t index = turn.begin; index < turn.end; ++index) multiply_tile(index);
  });
}

}  // namespace topiccomment::detail::cpu
