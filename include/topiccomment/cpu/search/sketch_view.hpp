#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "topiccomment/core/matrix.hpp"
#include "topiccomment/core/vector_limits.hpp"

namespace topiccomment::detail {

/// A block of rows fills a cache line.
inline constexpr std::size_t line_bytes = 4 * block_rows;

/// The stand-ins that the CPU reads in place of a pool's floats, made by cpu/search/sketch.hpp.
///
/// A row is centred, turned so that its first dimensions say the most, divided by its own scale and
/// rounded to a byte a dimension. The upper half of that byte is the coarse code and the lower half
/// the fine one. Byte j of a row's lane in line l holds dimension 8 l + j, and 8 l + 4 + j above
/// it.
struct SketchView {
  static constexpr std::size_t line_dimensions = 8;

  std::span<const float> centre{};
  MatrixView<const float> axes{};  ///< One a column; empty if rows are not turned.
  std::size_t head_lines = 0;
  /// A block a row: a line of facts, then the coarse codes of the first dimensions. A lane's facts
  /// are, from its lowest byte: the length of the head's rounding error, the length of the
  /// dimensions after the head, and the upper half of the scale's bits.
  MatrixView<const std::uint8_t> heads{};
  /// A block a row: the other coarse codes, then all the fine ones.
  MatrixView<const std::uint8_t> rests{};

  std::size_t lines() const { return ceil_div(centre.size(), line_dimensions); }
  std::size_t head_bytes() const { return (1 + head_lines) * line_bytes; }
  std::size_t rest_bytes() const { return (2 * lines() - head_lines) * line_bytes; }
};

struct SketchedVectors {
  MatrixView<const float> vectors;
  SketchView sketch{};
};

}  // namespace topiccomment::detail
