#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "topiccomment/core/top_k.hpp"
#include "topiccomment/cpu/search/sketch.hpp"

// A query's side of the screen. After each stage, in units of the query's and the row's scales,
//
//     query . (row - centre)  <=  the coded products so far + start
//                                 + error_weight x the row's error + tail_weight x its tail
//
// The last two terms are Cauchy-Schwarz. A row whose bound is below the k-th best score so far
// cannot be a hit, so skipping it leaves the result exact.
namespace topiccomment::detail::cpu {

/// So many lines' products are summed in 16 bits before the sum is widened.
inline constexpr std::size_t slice_lines = 16;
inline constexpr std::size_t slice_dimensions = slice_lines * SketchView::line_dimensions;

struct StageBound {
  std::int32_t start = 0;  ///< Takes off the codes' offset, and adds what rounding may hide.
  float error_weight = 0;
  float tail_weight = 0;
};

struct CodedQuery {
  const std::int8_t* code = nullptr;
  const std::int32_t* offsets =
      nullptr;        ///< For each slice_dimensions, what BatchScreen's two sums start from.
  float scale = NAN;  ///< A NaN, if the query overflowed as it was turned, lets every row pass.
  float batch_scale = NAN;
  StageBound batch{}, head{}, coarse{}, fine{};
  float centre_score = 0;
  float limit = -std::numeric_limits<float>::infinity();  ///< What a bound must reach.

  /// With a margin for the rounding of scores.
  void set_threshold(float score) {
    limit = score - centre_score - 0x1p-21F * (std::abs(score) + std::abs(centre_score)) -
            std::numeric_limits<float>::min();
  }
};

/// How much a bound allows for the rounding of codes.
enum class Allowance {
  worst_case,
  random,  ///< Over five standard deviations, if errors are independent of the query.
};

class CodedQueries {
 public:
  CodedQueries(InstructionSet instructions, const SketchView& sketch,
               MatrixView<const float> queries, Allowance allowance = Allowance::worst_case)
      : sketch_(sketch),
        caution_(allowance == Allowance::random
                     ? std::min(1.0F, 4 / std::sqrt(static_cast<float>(queries.cols)))
                     : 1),
        codes_(queries.rows, sketch.lines() * SketchView::line_dimensions),
        offsets_(queries.rows, ceil_div(sketch.head_lines, slice_lines)),
        queries_(queries.rows) {
    Matrix<float> turned(queries.rows, codes_.cols());
    const std::size_t size = queries.cols;
    if (sketch.axes.size() > 0) {
      multiply_add<float>(instructions,
                          {queries.data, size, 1, sketch.axes.data, size, turned.view().data,
                           turned.cols(), queries.rows, size, size});
    } else {
      for (std::size_t q = 0; q < queries.rows; ++q)
        std::copy_n(queries.row(q), size, &turned(q, 0));
    }
    for (std::size_t q = 0; q < queries.rows; ++q) {
      const std::span<const float> query = turned.view().slice(q, 1).elements();
      if (all_finite(query)) queries_[q] = encode(query, &codes_(q, 0));
      queries_[q].code = &codes_(q, 0);
      queries_[q].offsets = write_offsets(q);
      queries_[q].centre_score = exact_dot(queries.row(q), sketch.centre.data(), queries.cols);
    }
  }

  const std::vector<CodedQuery>& all() const { return queries_; }

 private:
  /// Over some dimensions of a query, in units of its scale.
  struct Sums {
    double codes = 0;
    double sizes = 0;
    double squares = 0;
    double errors = 0;
  };

  /// The finest with which no 16-bit sum overflows. One takes the first, or the second, pair of
  /// each four dimensions in a slice_dimensions, times codes within 32 of their middle.
  static float finest_scale(std::span<const float> query) {
    constexpr double largest_sum = 32'767.0 / 32 - 33;  // 64 elements may each round up by 1/2
    double scale = least_scale;
    for (std::size_t first = 0; first < query.size(); first += slice_dimensions) {
      std::array<double, 2> sums{};
      for (std::size_t i = first; i < std::min(query.size(), first + slice_dimensions); ++i) {
        sums[i / 2 % 2] += std::abs(query[i]);
        scale = std::max(scale, std::abs(query[i]) * (1.0 / 127));
      }
      scale = std::max(scale, std::max(sums[0], sums[1]) / largest_sum);
    }
    return static_cast<float>(scale);
  }

  /// They take off 32 times the query. Sums wrap on the way, but the last is in range, and so is
  /// right.
  const std::int32_t* write_offsets(std::size_t q) {
    const std::size_t head = sketch_.head_lines * SketchView::line_dimensions;
    for (std::size_t first = 0; first < head; first += slice_dimensions) {
      std::array<int, 2> sums{};
      for (std::size_t i = first; i < std::min(head, first + slice_dimensions); ++i)
        sums[i / 2 % 2] -= 32 * codes_(q, i);
      offsets_(q, first / slice_dimensions) = sums[1] << 16 | (sums[0] & 0xffff);
    }
    return &offsets_(q, 0);
  }

  static Sums round(std::span<const float> part, float scale, std::int8_t* code) {
    Sums sums;
    const double inverse = 1 / static_cast<double>(scale);
    for (const float element : part) {
      const double exact = element * inverse;
      const int rounded = static_cast<int>(exact + 128.5) - 128;
      *code++ = static_cast<std::int8_t>(rounded);
      sums = {sums.codes + rounded, sums.sizes + std::abs(exact), sums.squares + exact * exact,
              sums.errors + std::abs(exact - rounded)};
    }
    return sums;
  }

  CodedQuery encode(std::span<const float> query, std::int8_t* code) const {
    const float scale = finest_scale(query);
    const std::size_t split = sketch_.head_lines * SketchView::line_dimensions;
    const Sums head = round(query.first(split), scale, code);
    const Sums tail = round(query.subspan(split), scale, code + split);
    const double codes = head.codes + tail.codes;
    const double errors = 8 * (head.errors + tail.errors);  // no row's element is past 8
    // Floats round too: turning both vectors moves their product by under 6e-4 of their lengths'.
    // The constant keeps the bound above 0 for a query too tiny to have any code.
    const double margin =
        1e-6 +
        6e-4 * 8 * std::sqrt(static_cast<double>(query.size()) * (head.squares + tail.squares));
    const auto start = [&](double offset, double hidden, double parts = 1) {
      return static_cast<std::int32_t>(std::ceil(parts * (caution_ * hidden + margin - offset)));
    };
    const LengthUnits units(sketch_);
    const float error_weight = caution_ * units.error * static_cast<float>(std::sqrt(head.squares));
    const float tail_weight = units.tail * static_cast<float>(std::sqrt(tail.squares));
    // Each stage adds to the sums of the last, and the fine one counts in sixteenths.
    const std::int32_t first = start(7.5 * head.codes, 8 * head.errors);
    const std::int32_t second = start(7.5 * codes, errors + tail.sizes / 2);
    const std::int32_t third =
        start(7.5 * codes * 17 / 16 + second, errors + (head.sizes + tail.sizes) / 32, 16);
    // BatchScreen counts in quarters, from 32 where the middle is 31.5.
    const std::int32_t batch = start(-head.codes / 8, 8 * head.errors + head.sizes / 8, 4);
    return {.scale = scale,
            .batch_scale = scale / 4,
            .batch = {batch, 0, 4 * tail_weight},
            .head = {first, error_weight, tail_weight},
            .coarse = {second - first, error_weight},
            .fine = {third}};
  }

  SketchView sketch_;

  float caution_;
  Matrix<std::int8_t> codes_;
  Matrix<std::int32_t> offsets_;
  std::vector<CodedQuery> queries_;
};

}  // namespace topiccomment::detail::cpu
