#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/core/buffer.hpp"
#include "topiccomment/core/lanes.hpp"
#include "topiccomment/core/thread_pool.hpp"
#include "topiccomment/core/vector_limits.hpp"
#include "topiccomment/cpu/matrix_product.hpp"
#include "topiccomment/cpu/prefetch.hpp"
#include "topiccomment/cpu/search/row_groups.hpp"
#include "topiccomment/cpu/search/sketch_axes.hpp"
#include "topiccomment/cpu/search/sketch_view.hpp"

namespace topiccomment::detail::cpu {

/// A kernel for run_floats: codes one block, whose `elements` are dimensions x rows.
struct EncodeBlock {
  static constexpr std::size_t rows = SketchView::block_rows;

  const SketchView& sketch;
  MatrixView<float> elements;
  std::uint8_t* codes;
  BlockScale& scale;

  TOPICCOMMENT_INLINE void operator()(Simd auto /*set*/) const {
    std::int32_t peaks[rows] = {};  // the bits of a float's size order as it does, with NaN last
    for (std::size_t d = 0; d < elements.rows; ++d) {
      each_column(OneLane{}, rows, [&, x = elements.row(d)](auto r) {
        peaks[r] = std::max(peaks[r], std::bit_cast<std::int32_t>(x[r]) & 0x7fffffff);
      });
    }
    const auto peak = std::bit_cast<float>(std::ranges::max(peaks));
    if (!std::isfinite(peak)) std::ranges::fill(elements.elements(), 0.0F);
    // The least step is far above what underflow can lose.
    const float step = std::isfinite(peak) ? peak / 63.99F + 0x1p-100F : 1;

    float squares[rows] = {};
    for (std::size_t d = 0; d < elements.rows; ++d) {
      each_column(
          OneLane{}, rows,
          [&, x = elements.row(d), to = codes + d * sketch.stride(), by = 1 / step](auto r) {
            to[r] = static_cast<std::uint8_t>(static_cast<int>(x[r] * by + 64));
            squares[r] += x[r] * by * (x[r] * by);
          });
    }
    const float rounding = 1 + 0x1p-23F * static_cast<float>(elements.rows + 8);
    scale = {std::isfinite(peak) ? step : NAN,
             std::sqrt(std::ranges::max(squares) * rounding) + 0.1F};
  }
};

/// Makes and owns a SketchView.
class Sketch {
 public:
  /// Throws InputError, naming the first such row, if a vector is not finite.
  Sketch(ThreadPool& threads, InstructionSet instructions, MatrixView<const float> vectors,
         RowGroups groups)
      : axes_(sketch_axes(instructions, vectors)),
        groups_(std::move(groups)),
        centres_(groups_.first_blocks.size() - 1, vectors.cols),
        scales_(groups_.first_blocks.back()),
        view_{axes_.view(), groups_.order, groups_.first_blocks, centres_.view(), scales_},
        codes_(view_.bytes()) {
    view_.codes = codes_.data();
    threads.for_tiles(view_.groups(), 4, [&](Tile tile) { encode(instructions, vectors, tile); });
    // A row that is not finite spoils its group.
    if (std::ranges::any_of(scales_, [](BlockScale scale) { return std::isnan(scale.step); })) {
      for (std::size_t row = 0; row < vectors.rows; ++row)
        require_finite_row(all_finite(vectors.slice(row, 1).elements()), row);
    }
  }

  const SketchView& view() const { return view_; }

 private:
  static constexpr std::size_t block_rows = SketchView::block_rows;

  void encode(InstructionSet instructions, MatrixView<const float> vectors, Tile groups) {
    const std::size_t size = vectors.cols;
    Matrix<float> centred(block_rows, size);
    Matrix<float> elements(size, block_rows);
    for (std::size_t group = groups.begin; group < groups.end; ++group) {
      write_centre(vectors, group);
      for (std::size_t block = view_.first_blocks[group]; block < view_.first_blocks[group + 1];
           ++block) {
        gather(vectors, block * block_rows, &centres_(group, 0), centred);
        transpose_block(&centred(0, 0), size, {block_rows, size}, &elements(0, 0), block_rows);
        MatrixView<float> coded = elements.view();
        if (view_.axes.size() > 0) {
          coded.data = &centred(0, 0);
          multiply_add<float>(instructions, {view_.axes.data, size, 1, &elements(0, 0), block_rows,
                                             coded.data, block_rows, size, block_rows, size, true});
        }
        run_floats(instructions,
                   EncodeBlock{view_, coded, codes_.data() + view_.offset(block), scales_[block]});
      }
    }
  }

  /// The mean of a block's worth of its rows, which is near enough.
  void write_centre(MatrixView<const float> vectors, std::size_t group) {
    const std::size_t blocks = view_.first_blocks[group + 1] - view_.first_blocks[group];
    std::vector<const float*> rows;
    for (std::size_t i = 0; i < block_rows && blocks > 0; ++i) {
      const std::size_t row = view_.row_at(view_.first_blocks[group] * block_rows + i * blocks);
      if (row < vectors.rows) rows.push_back(vectors.row(row));
    }
    for (const float* row : rows) {
      each_column(OneLane{}, vectors.cols,
                  [row, to = &centres_(group, 0), share = 1 / static_cast<float>(rows.size())](
                      std::size_t c) { to[c] += share * row[c]; });
    }
  }

  /// A place that only pads the block gets zeros.
  void gather(MatrixView<const float> vectors, std::size_t first, const float* centre,
              Matrix<float>& centred) const {
    constexpr std::size_t ahead = 8;
    for (std::size_t i = 0; i < block_rows; ++i) {
      if (first + i + ahead < view_.order.size() && view_.order[first + i + ahead] != no_row)
        prefetch(vectors.row(view_.order[first + i + ahead]), vectors.cols * sizeof(float));
      const std::size_t row = view_.row_at(first + i);
      each_column(OneLane{}, vectors.cols,
                  [=, from = row < vectors.rows ? vectors.row(row) : centre,
                   to = &centred(i, 0)](std::size_t c) { to[c] = from[c] - centre[c]; });
    }
  }

  Matrix<float> axes_;
  RowGroups groups_;
  Matrix<float> centres_;
  std::vector<BlockScale> scales_;
  SketchView view_;
  Buffer<std::uint8_t> codes_;
};

}  // namespace topiccomment::detail::cpu
