#pragma once

// The int8 stand-ins that a GPU's search reads in place of float vectors.
//
// A vector is x = scale (code + residual). For a row x and a query q, in units of both scales,
//     q . x  <=  code(q) . code(x) + |q| |residual(x)| + |residual(q)| |code(x)|
// by Cauchy-Schwarz. The last two terms are the query's slack. A row whose bound is below the
// k-th best score so far cannot be a hit, so skipping it leaves the result exact.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "topiccomment/core/buffer.hpp"
#include "topiccomment/core/error.hpp"
#include "topiccomment/core/thread_pool.hpp"
#include "topiccomment/core/vector_limits.hpp"

namespace topiccomment::detail::cuda {

/// Codes lie in blocks of 16 rows. A block holds the first four dimensions of each row in one
/// cache line, then the next four, and so on: one row a 32-bit SIMD lane.
inline constexpr std::size_t group_dimensions = 4;
inline constexpr std::size_t group_bytes = block_rows * group_dimensions;
/// Row codes are stored plus this, as unsigned bytes.
inline constexpr int code_offset = 128;

/// The longest residual and the longest code in a pool.
struct CodeBounds {
  float residual = 0;
  float code = 0;

  void include(CodeBounds other) {
    residual = std::max(residual, other.residual);
    code = std::max(code, other.code);
  }
};

/// A pool with its codes. Codes and scales are padded to whole blocks.
struct CodedPool {
  MatrixView<const float> vectors;
  const std::uint8_t* codes = nullptr;
  const float* scales = nullptr;
  CodeBounds bounds;
  /// A search's own, if it has them.
  const float* bias = nullptr;
  const std::uint8_t* mask = nullptr;

  TOPICCOMMENT_HOST_DEVICE std::size_t groups() const {
    return ceil_div(vectors.cols, group_dimensions);
  }
  std::size_t blocks() const { return ceil_div(vectors.rows, block_rows); }
  TOPICCOMMENT_HOST_DEVICE std::size_t block_bytes() const { return groups() * group_bytes; }
};

/// The scale at which the largest element is 127; NaN if `vector` is not finite.
inline float code_scale(std::span<const float> vector) {
  double peak = 0;
  double squares = 0;
  for (const double element : vector) {
    peak = std::max(peak, std::abs(element));
    squares += element * element;
  }
  if (!std::isfinite(squares)) return NAN;
  // A code of at most this length keeps a product within 32 bits, and the floor keeps the product
  // of two scales from underflowing.
  constexpr double longest = 16'384;
  return static_cast<float>(std::max({peak / 127, std::sqrt(squares) / longest, 0x1p-60}));
}

/// Rounds `vector` / `scale` into `code`, and returns the lengths of what it made.
inline CodeBounds round_to_code(std::span<const float> vector, float scale, std::int8_t* code) {
  const double inverse = 1 / static_cast<double>(scale);
  double residual_squares = 0;
  int code_squares = 0;
  for (std::size_t i = 0; i < vector.size(); ++i) {
    const double exact = vector[i] * inverse;
    const int rounded = static_cast<int>(exact + (code_offset + 0.5)) - code_offset;
    code[i] = static_cast<std::int8_t>(rounded);
    residual_squares += (exact - rounded) * (exact - rounded);
    code_squares += rounded * rounded;
  }
  return {static_cast<float>(std::sqrt(residual_squares)),
          static_cast<float>(std::sqrt(code_squares))};
}

/// How far a coded product can fall short of the true one, with a margin for float rounding.
inline std::int32_t slack(CodeBounds query, CodeBounds pool) {
  const float error = (query.code + query.residual) * pool.residual + query.residual * pool.code;
  return static_cast<std::int32_t>(error * 1.001F + 0x1p-21F * query.code * pool.code) + 2;
}

/// Makes and owns the codes of a pool. The vectors stay the caller's.
class PoolCodes {
 public:
  /// Throws InputError, naming the first such row, if a vector is not finite.
  PoolCodes(ThreadPool& threads, MatrixView<const float> vectors)
      : view_{.vectors = vectors, .bounds = {}} {
    require_dimensions(vectors.cols);
    codes_ = Buffer<std::uint8_t>(view_.blocks() * view_.block_bytes());
    scales_ = Buffer<float>(view_.blocks() * block_rows);
    std::vector<CodeBounds> bounds(threads.threads());
    threads.for_tiles(scales_.size(), 64 * block_rows,
                      [&](Tile tile) { bounds[tile.worker].include(encode(tile)); });
    for (std::size_t row = 0; row < vectors.rows; ++row)
      require_finite_row(!std::isnan(scales_.data()[row]), row);
    for (const CodeBounds& part : bounds) view_.bounds.include(part);
    view_.codes = codes_.data();
    view_.scales = scales_.data();
  }

  const CodedPool& view() const { return view_; }

 private:
  CodeBounds encode(Tile rows) const {
    CodeBounds bounds;
    std::vector<std::int8_t> code(view_.groups() * group_dimensions);
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      std::span<const float> vector;  // empty for the rows that pad the last block
      if (row < view_.vectors.rows) vector = view_.vectors.slice(row, 1).elements();
      const float scale = scales_.data()[row] = code_scale(vector);
      if (std::isnan(scale)) continue;
      std::fill(code.begin(), code.end(), std::int8_t{0});
      bounds.include(round_to_code(vector, scale, code.data()));

      std::uint8_t* lane = codes_.data() + row / block_rows * view_.block_bytes() +
                           row % block_rows * group_dimensions;
      for (std::size_t i = 0; i < code.size(); ++i) {
        lane[i / group_dimensions * group_bytes + i % group_dimensions] =
            static_cast<std::uint8_t>(code[i] + code_offset);
      }
    }
    return bounds;
  }

  Buffer<std::uint8_t> codes_;
  Buffer<float> scales_;
  CodedPool view_;
};

}  // namespace topiccomment::detail::cuda
