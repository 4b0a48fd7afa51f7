#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

#include "topiccomment/core/buffer.hpp"
#include "topiccomment/core/lanes.hpp"
#include "topiccomment/core/thread_pool.hpp"
#include "topiccomment/cpu/block_product.hpp"
#include "topiccomment/cpu/search/principal_axes.hpp"
#include "topiccomment/cpu/search/sketch_view.hpp"

// Makes the SketchView of cpu/search/sketch_view.hpp. In units of its row's scale, an element is
// within 1/2 of coarse - 7.5, and within 1/32 of that plus (fine - 7.5) / 16.
namespace topiccomment::detail::cpu {

/// The rows of a pool in the order in which they are sketched, padded to whole blocks; empty for
/// their own order.
using RowOrder = std::span<const std::uint32_t>;
inline constexpr std::uint32_t no_row = std::numeric_limits<std::uint32_t>::max();

/// The floor keeps the product of two scales from underflowing.
inline constexpr float least_scale = 0x1p-60F;

/// What one step of a length's byte stands for. Either length is then below 255 steps.
struct LengthUnits {
  explicit LengthUnits(const SketchView& sketch)
      : error(unit(sketch.head_lines, 0.5F)), tail(unit(sketch.lines() - sketch.head_lines, 8)) {}

  float error;
  float tail;

 private:
  static float unit(std::size_t lines, float largest_element) {
    const std::size_t dimensions = std::max<std::size_t>(1, lines * SketchView::line_dimensions);
    return largest_element * std::sqrt(static_cast<float>(dimensions)) / 254;
  }
};

class Sketch {
 public:
  /// The head holds this share of the variance. With less, too many blocks outlive it.
  static constexpr float exact_head_share = 0.9F;

  /// Throws InputError, naming the first such row, if a vector is not finite.
  Sketch(ThreadPool& threads, InstructionSet instructions, MatrixView<const float> vectors,
         RowOrder order = {}, float head_share = exact_head_share) {
    require_dimensions(vectors.cols);
    fit_axes(instructions, vectors, head_share);
    const std::size_t rows = order.empty() ? vectors.rows : order.size();
    const std::size_t blocks = ceil_div(rows, block_rows);
    heads_ = Buffer<std::uint8_t>(blocks * view_.head_bytes());
    rests_ = Buffer<std::uint8_t>(blocks * view_.rest_bytes());
    view_.heads = {heads_.data(), blocks, view_.head_bytes()};
    view_.rests = {rests_.data(), blocks, view_.rest_bytes()};
    std::vector<std::size_t> first_bad(threads.threads(), vectors.rows);
    threads.for_tiles(blocks, 64, [&](Tile tile) {
      std::size_t& bad = first_bad[tile.worker];
      bad = std::min(bad, encode_blocks(instructions, vectors, order, tile));
    });
    const std::size_t bad = std::ranges::min(first_bad);
    require_finite_row(bad == vectors.rows, bad);
  }

  const SketchView& view() const { return view_; }

 private:
  /// Turning costs a matrix of dimensions x dimensions, which a small or a wide pool never earns.
  static constexpr std::size_t least_rows_to_turn = 32'768;
  static constexpr std::size_t most_dimensions_to_turn = 256;

  void fit_axes(InstructionSet instructions, MatrixView<const float> vectors, float head_share) {
    const std::size_t size = vectors.cols;
    const bool turns = vectors.rows >= least_rows_to_turn && size <= most_dimensions_to_turn;
    const Matrix<float> sample = centred_sample(vectors, turns ? 16'384 : 256);
    view_.centre = centre_;
    view_.head_lines = view_.lines();
    if (!turns) return;
    Matrix<float> products(size, size);
    multiply_add<float>(instructions, {&sample(0, 0), 1, size, &sample(0, 0), size, &products(0, 0),
                                       size, size, size, sample.rows()});
    double trace = 0;
    for (std::size_t i = 0; i < size; ++i) trace += products(i, i);
    if (!std::isnormal(trace)) return;
    Matrix<double> covariance(size, size);
    for (std::size_t i = 0; i < size * size; ++i) covariance.view()[i] = products.view()[i] / trace;
    PrincipalAxes principal = principal_axes(std::move(covariance));

    std::size_t head = 0;
    for (float share = 0; head < size && share < head_share; ++head)
      share += principal.shares[head];
    // Any dimensions hold their own share of the variance; a head must do better to save reading.
    constexpr float least_saving = 0.09F;
    if (static_cast<float>(head) > (head_share - least_saving) * static_cast<float>(size)) return;
    axes_ = std::move(principal.axes);
    view_.axes = axes_.view();
    view_.head_lines = ceil_div(head, SketchView::line_dimensions);
  }

  /// Sets the centre, from up to `most` rows.
  Matrix<float> centred_sample(MatrixView<const float> vectors, std::size_t most) {
    Matrix<float> sample = evenly_spaced_rows(vectors, most);
    const float weight = 1 / static_cast<float>(std::max<std::size_t>(sample.rows(), 1));
    centre_.resize(vectors.cols);
    for (std::size_t r = 0; r < sample.rows(); ++r) {
      for (std::size_t c = 0; c < vectors.cols; ++c) centre_[c] += weight * sample(r, c);
    }
    for (std::size_t r = 0; r < sample.rows(); ++r) {
      for (std::size_t c = 0; c < vectors.cols; ++c) sample(r, c) -= centre_[c];
    }
    return sample;
  }

  /// Returns the first row that is not finite, or the number of rows.
  std::size_t encode_blocks(InstructionSet instructions, MatrixView<const float> vectors,
                            RowOrder order, Tile blocks) const {
    constexpr std::size_t strip = 4 * block_rows;
    const std::size_t size = vectors.cols;
    std::size_t first_bad = vectors.rows;
    // A row is a column here, as it is a lane in the codes.
    Matrix<float> centred(view_.lines() * SketchView::line_dimensions, strip);
    Matrix<float> turned(axes_.rows() > 0 ? centred.rows() : 0, strip);
    for (std::size_t first = blocks.begin * block_rows; first < blocks.end * block_rows;
         first += strip) {
      const std::size_t count = std::min(strip, blocks.end * block_rows - first);
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = order.empty() ? first + i : order[first + i];
        const float* from = row < vectors.rows ? vectors.row(row) : centre_.data();
        for (std::size_t c = 0; c < size; ++c) centred(c, i) = from[c] - centre_[c];
        const float poison =
            sum_columns(OneLane{}, size, [=](std::size_t c) { return 0 * from[c]; });
        if (std::isnan(poison)) first_bad = std::min(first_bad, row);
      }
      if (axes_.rows() > 0) {
        multiply_add<float>(instructions, {&axes_(0, 0), 1, size, &centred(0, 0), strip,
                                           &turned(0, 0), strip, size, count, size, true});
      }
      for (std::size_t i = 0; i < count; i += Portable::lanes)
        encode_lanes((axes_.rows() > 0 ? turned : centred).view(), i, first + i);
    }
    return first_bad;
  }

  using Floats = Portable::Floats;
  using Ints = Portable::Ints;
  using Words = Portable::Words;

  /// Rounded up to the 16 bits that are stored. A row that overflowed on the way gets a NaN, and is
  /// always rescored.
  static Floats scales_of(MatrixView<const float> columns, std::size_t col) {
    Ints peak{};  // the bits of a float's size order as the size does, with NaN last
    for (std::size_t d = 0; d < columns.rows; ++d) {
      Ints bits;
      Portable::load(bits, &columns(d, col));
      bits &= 0x7fffffff;
      peak = bits > peak ? bits : peak;
    }
    const auto exact =
        reinterpret_cast<Words>(reinterpret_cast<Floats>(peak) / 7.999F + least_scale);
    return peak < 0x7f800000 ? reinterpret_cast<Floats>((exact + 0xffff) & 0xffff0000) : NAN;
  }

  /// Four columns from `col`, as the rows from `place`.
  void encode_lanes(MatrixView<const float> columns, std::size_t col, std::size_t place) const {
    const std::size_t lines = view_.lines();
    const std::size_t head_lines = view_.head_lines;
    const std::size_t lane = 4 * (place % block_rows);
    std::uint8_t* head = heads_.data() + place / block_rows * view_.head_bytes() + lane;
    std::uint8_t* rest = rests_.data() + place / block_rows * view_.rest_bytes() + lane;
    const Floats scale = scales_of(columns, col);
    const Ints bounded = scale > 0;
    const Floats inverse = 1 / scale;
    Floats errors{};
    Floats tails{};
    for (std::size_t line = 0; line < lines; ++line) {
      Words coarse{};
      Words fine{};
#pragma GCC unroll 8
      for (unsigned i = 0; i < SketchView::line_dimensions; ++i) {
        const std::size_t d = line * SketchView::line_dimensions + i;
        Floats x;
        Portable::load(x, &columns(d, col));
        x = bounded ? x * inverse : 0;
        const Ints byte = __builtin_convertvector(16 * x + 128, Ints);
        coarse |= reinterpret_cast<Words>(byte >> 4) << (i % 4 * 8 + i / 4 * 4);
        fine |= reinterpret_cast<Words>(byte & 15) << (i % 4 * 8 + i / 4 * 4);
        const Floats error = x + 7.5F - __builtin_convertvector(byte >> 4, Floats);
        if (line >= head_lines)
          tails += x * x;
        else if (d < centre_.size())
          errors += error * error;
      }
      Portable::store(line < head_lines ? head + (1 + line) * line_bytes
                                        : rest + (line - head_lines) * line_bytes,
                      coarse);
      Portable::store(rest + (lines - head_lines + line) * line_bytes, fine);
    }
    const auto steps = [](float squares, float unit) {
      return static_cast<std::uint32_t>(std::sqrt(squares) / unit) + 1;
    };
    const LengthUnits units(view_);
    auto facts = reinterpret_cast<Words>(scale);
    for (std::size_t i = 0; i < Portable::lanes; ++i)
      facts[i] |= steps(tails[i], units.tail) << 8 | steps(errors[i], units.error);
    Portable::store(head, facts);
  }

  std::vector<float> centre_;
  Matrix<float> axes_;
  Buffer<std::uint8_t> heads_;
  Buffer<std::uint8_t> rests_;
  SketchView view_;
};

}  // namespace topiccomment::detail::cpu
