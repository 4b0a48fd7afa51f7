#pragma once

#include <algorithm>
#include <array>

#include "topiccomment/core/tasks.hpp"
#include "topiccomment/cpu/block_product.hpp"
#include "topiccomment/cpu/context.hpp"

namespace topiccomment::detail::cpu {

/// Copies the transpose of a block of `shape`.
template <std::floating_point T>
void transpose_block(const T* from, std::size_t from_stride, Shape shape, T* to,
                     std::size_t to_stride) {
  const std::size_t last_rows = std::same_as<T, float> ? shape.rows % 4 : shape.rows;
  if constexpr (std::same_as<T, float>) {
    using Four = Portable::Floats;
    for (std::size_t r = 0; r + 4 <= shape.rows; r += 4) {
      std::size_t c = 0;
      for (; c + 4 <= shape.cols; c += 4) {
        Four in[4];
#pragma GCC unroll 4
        for (std::size_t i = 0; i < 4; ++i) Portable::load(in[i], from + (r + i) * from_stride + c);
        const auto low = [](Four a, Four b) { return Four{a[0], b[0], a[1], b[1]}; };
        const auto high = [](Four a, Four b) { return Four{a[2], b[2], a[3], b[3]}; };
        const Four pairs[] = {low(in[0], in[2]), low(in[1], in[3]), high(in[0], in[2]),
                              high(in[1], in[3])};
        T* out = to + c * to_stride + r;
        Portable::store(out, low(pairs[0], pairs[1]));
        Portable::store(out + to_stride, high(pairs[0], pairs[1]));
        Portable::store(out + 2 * to_stride, low(pairs[2], pairs[3]));
        Portable::store(out + 3 * to_stride, high(pairs[2], pairs[3]));
      }
      for (; c < shape.cols; ++c) {
        for (std::size_t i = r; i < r + 4; ++i) to[c * to_stride + i] = from[i * from_stride + c];
      }
    }
  }
  for (std::size_t r = shape.rows - last_rows; r < shape.rows; ++r) {
    for (std::size_t c = 0; c < shape.cols; ++c) to[c * to_stride + r] = from[r * from_stride + c];
  }
}

/// One tile of a product's result. It walks the depth in order, so an element's bits depend neither
/// on the threads nor on the other rows.
template <std::floating_point T>
struct ProductTile {
  static constexpr std::size_t most_rows = 432 * sizeof(float) / sizeof(T);
  static constexpr std::size_t panel_cols = 64;
  static constexpr std::size_t panel_depth = 128;

  const MatrixProduct<T>& task;
  std::size_t row, col;
  Shape shape;

  void multiply(InstructionSet instructions) const {
    const std::size_t depth = task.transpose_left ? task.left.rows : task.left.cols;
    // A contiguous copy of a factor pays once it is read several times.
    const bool packs_left =
        shape.cols > 2 * panel_cols && (task.transpose_left || depth > 4 * panel_depth);
    const bool packs_right = task.transpose_right || shape.rows > 24;
    constexpr std::size_t left_stride =
        panel_depth + 16;  // which spreads rows over the cache's sets
    alignas(64) std::array<T, most_rows * left_stride> left;
    alignas(64) std::array<T, panel_depth * panel_cols> panel;
    for (std::size_t k = 0; k < depth; k += panel_depth) {
      const std::size_t steps = std::min(panel_depth, depth - k);
      BlockProduct<T> block{left.data(),
                            left_stride,
                            1,
                            panel.data(),
                            panel_cols,
                            nullptr,
                            task.result.cols,
                            shape.rows,
                            0,
                            steps,
                            k == 0 && !task.accumulate};
      if (packs_left) {
        pack(task.left, task.transpose_left, {row, k}, {shape.rows, steps}, left.data(),
             left_stride);
      } else if (task.transpose_left) {
        block.left = &task.left(k, row);
        block.left_row_step = 1;
        block.left_depth_step = task.left.cols;
      } else {
        block.left = &task.left(row, k);
        block.left_row_step = task.left.cols;
      }
      for (std::size_t c = col; c < col + shape.cols; c += panel_cols) {
        block.cols = std::min(panel_cols, col + shape.cols - c);
        block.result = &task.result(row, c);
        if (packs_right) {
          pack(task.right, task.transpose_right, {k, c}, {steps, block.cols}, panel.data(),
               panel_cols);
        } else {
          block.right = &task.right(k, c);
          block.right_stride = task.right.cols;
        }
        multiply_add(instructions, block);
      }
    }
  }

 private:
  /// The block of `size` at `corner` of `from`, or of its transpose.
  static void pack(MatrixView<const T> from, bool transposed, Shape corner, Shape size, T* to,
                   std::size_t stride) {
    if (transposed)
      return transpose_block(&from(corner.cols, corner.rows), from.cols, {size.cols, size.rows}, to,
                             stride);
    constexpr std::size_t ahead = 8;
    for (std::size_t r = 0; r < size.rows; ++r) {
      const T* source = &from(corner.rows + r, corner.cols);
      for (std::size_t c = 0; r + ahead < size.rows && c < size.cols; c += 16)
        __builtin_prefetch(source + ahead * from.cols + c);
      std::copy_n(source, size.cols, to + r * stride);
    }
  }
};

template <std::floating_point T>
void compute(Context& context, const MatrixProduct<T>& task) {
  using Piece = ProductTile<T>;
  const Shape whole = task.result.shape();
  const std::size_t depth = task.transpose_left ? task.left.rows : task.left.cols;
  if (task.result.size() == 0) return;
  if (depth == 0 && !task.accumulate) std::ranges::fill(task.result.elements(), T{0});

  const std::size_t down = ceil_div(whole.rows, Piece::most_rows);
  const std::size_t rows = round_up(ceil_div(whole.rows, down), 6);
  // Wide tiles read the left factor fewer times, but each thread needs several.
  const std::size_t panels = ceil_div(whole.cols, Piece::panel_cols);
  const std::size_t cols =
      Piece::panel_cols *
      std::clamp<std::size_t>(down * panels / (4 * context.threads.threads()), 1, 6);
  const std::size_t across = ceil_div(whole.cols, cols);
  // Waking another thread costs about as much as this many multiplications.
  constexpr std::size_t least_work = std::size_t{1} << 16;
  const std::size_t tiles = ceil_div(whole.rows, rows) * across;
  const std::size_t groups = std::max<std::size_t>(1, task.result.size() * depth / least_work);
  context.threads.for_tiles(tiles, ceil_div(tiles, groups), [&](Tile group) {
    for (std::size_t index = group.begin; index < group.end; ++index) {
      const std::size_t row = index / across * rows;
      const std::size_t col = index % across * cols;
      Piece{task, row, col, {std::min(rows, whole.rows - row), std::min(cols, whole.cols - col)}}
          .multiply(context.instructions);
    }
  });
}

}  // namespace topiccomment::detail::cpu
