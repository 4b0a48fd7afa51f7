#pragma once

#include <cmath>

#include "topiccomment/ops/column_sums.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct LayerNormForward {
  Variable<T> x, scale, shift, y;
  MatrixView<T> normalised;  ///< Kept for the backward pass, like the next.
  T* inverse_deviations;
  T epsilon;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const std::size_t cols = x.value.cols;
    const auto count = static_cast<T>(cols);
    const T* from = x.value.row(row);
    const T mean = sum_columns(lanes, cols, [=](std::size_t c) { return from[c]; }) / count;
    // A second pass: the mean square less the squared mean would lose a small variance to rounding.
    const T squares = sum_columns(
        lanes, cols, [=](std::size_t c) { return (from[c] - mean) * (from[c] - mean); });
    const T inverse_deviation = 1 / std::sqrt(squares / count + epsilon);
    each_column(lanes, cols, [&](std::size_t c) {
      normalised(row, c) = (from[c] - mean) * inverse_deviation;
      y.value(row, c) = scale.value[c] * normalised(row, c) + shift.value[c];
    });
    if (lanes.index == 0) inverse_deviations[row] = inverse_deviation;
  }
};

/// Shifting or stretching a row changes nothing, so both parts are taken out of its gradient.
template <std::floating_point T>
struct LayerNormBackward {
  LayerNormForward<T> f;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const std::size_t cols = f.x.value.cols;
    const auto count = static_cast<T>(cols);
    const T* normalised = f.normalised.row(row);
    const auto upstream = [&](std::size_t c) { return f.y.gradient(row, c) * f.scale.value[c]; };
    const T mean = sum_columns(lanes, cols, upstream) / count;
    const T slope =
        sum_columns(lanes, cols, [&](std::size_t c) { return upstream(c) * normalised[c]; }) /
        count;
    each_column(lanes, cols, [&](std::size_t c) {
      f.x.gradient(row, c) +=
          (upstream(c) - mean - slope * normalised[c]) * f.inverse_deviations[row];
    });
  }
};

}  // namespace detail

/// y = scale (x - mean) / sqrt(variance + epsilon) + shift, with each row's own mean and variance
/// (Ba, Kiros and Hinton, 2016). `scale` and `shift` are 1 x columns. Throws ArgumentError if the
/// shapes do not fit, or epsilon is not positive.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> layer_norm(Tape<D>& tape, Variable<T> x, Variable<T> scale, Variable<T> shift,
                       double epsilon = 1e-5) {
  for (const Shape shape : {scale.shape(), shift.shape()}) {
    detail::require(shape == Shape{1, x.cols()}, "layer_norm: shapes ", x.shape(), " and ", shape,
                    " do not fit; the scale and the shift are each one row as wide as the input");
  }
  detail::require(epsilon > 0, "layer_norm: epsilon must be positive, not ", epsilon);
  const detail::LayerNormForward<T> forward{x,
                                            scale,
                                            shift,
                                            tape.variable(x.shape()),
                                            tape.matrix(x.shape()),
                                            tape.matrix({x.rows(), 1}).data,
                                            static_cast<T>(epsilon)};
  tape.device().for_each_row(x.shape(), forward);
  tape.describe("layer_norm", {x, scale, shift}, forward.y);
  tape.record([=, owner = &tape](const D& device) {
    device.for_each_row(x.shape(), detail::LayerNormBackward<T>{forward});
    detail::add_column_sums(*owner, forward.y.gradient, scale.gradient, forward.normalised.data);
    detail::add_column_sums(*owner, forward.y.gradient, shift.gradient);
  });
  return forward.y;
}

}  // namespace topiccomment
