#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "topiccomment/core/matrix.hpp"

namespace topiccomment::detail::cpu {

inline constexpr std::uint32_t no_row = std::numeric_limits<std::uint32_t>::max();

/// What all rows of a block share.
struct BlockScale {
  float step;    ///< What one unit of a code stands for. NaN if a row overflowed as it was coded.
  float radius;  ///< No row is further from its group's centre, in steps.
};

/// The stand-ins that the CPU reads in place of a pool's floats, made by cpu/search/sketch.hpp.
///
/// Rows lie in blocks, and blocks in groups. A row less its group's centre is perhaps rotated. In
/// its block's steps, an element is then within 1/2 of its code - 63.5. Codes have seven bits, so
/// that two add up to a byte. They lie a dimension at a time, so that a query reads only the
/// dimensions that it needs.
struct SketchView {
  static constexpr std::size_t block_rows = 128;
  static constexpr float middle_code = 63.5F;

  MatrixView<const float> axes{};          ///< One a row; empty if rows are not rotated.
  std::span<const std::uint32_t> order{};  ///< The row at each place; empty for their own order.
  std::span<const std::size_t> first_blocks{};  ///< Of each group, and the end of the last.
  MatrixView<const float> centres{};            ///< One for each group.
  std::span<const BlockScale> scales{};
  const std::uint8_t* codes = nullptr;

  /// Past the pool's rows for a place that only pads its block.
  std::size_t row_at(std::size_t place) const { return order.empty() ? place : order[place]; }

  std::size_t dimensions() const { return centres.cols; }
  std::size_t groups() const { return centres.rows; }
  std::size_t blocks() const { return scales.size(); }

  /// So many blocks lie side by side: enough that memory is read in long runs. The number is odd,
  /// or a block's dimensions would share a few sets of the cache.
  std::size_t panel_blocks() const { return std::min<std::size_t>(17, blocks() | 1); }
  /// From a block's codes for one dimension to those for the next.
  std::size_t stride() const { return panel_blocks() * block_rows; }
  std::size_t bytes() const {
    return round_up(blocks(), panel_blocks()) * block_rows * dimensions();
  }
  /// Of a block's codes for the first dimension.
  std::size_t offset(std::size_t block) const {
    const std::size_t place = block % panel_blocks();
    return ((block - place) * dimensions() + place) * block_rows;
  }
};

struct SketchedVectors {
  MatrixView<const float> vectors;
  SketchView sketch{};
};

}  // namespace topiccomment::detail::cpu
