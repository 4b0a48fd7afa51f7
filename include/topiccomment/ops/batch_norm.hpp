#pragma once

#include <cmath>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/tasks.hpp"

namespace topiccomment {

/// Batch norm's numbers, each 1 x columns.
template <std::floating_point T>
struct BatchNormWeights {
  Variable<T> scale;  ///< Stays fixed if it has no gradient.
  Variable<T> shift;
  MatrixView<T> running_mean;
  MatrixView<T> running_variance;
  T momentum = static_cast<T>(0.1);
  T epsilon = static_cast<T>(1e-5);
};

namespace detail {

/// Once for each column, so that no row takes a square root.
template <std::floating_point T>
struct BatchNormGain {
  BatchNormWeights<T> weights;
  T* gain;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t c) const {
    gain[c] = weights.scale.value[c] / std::sqrt(weights.running_variance[c] + weights.epsilon);
  }
};

template <std::floating_point T>
struct BatchNormInference {
  MatrixView<const T> input;
  MatrixView<T> output;
  const T* mean;
  const T* gain;
  const T* shift;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    each_column(lanes, input.cols,
                [*this, from = input.row(row), to = output.row(row)](std::size_t c) {
                  to[c] = (from[c] - mean[c]) * gain[c] + shift[c];
                });
  }
};

}  // namespace detail

/// y = scale (x - mean) / sqrt(variance + epsilon) + shift, for each column.
///
/// Training uses the batch's statistics and updates the running ones. Inference uses the running
/// ones, so a row's result does not depend on its batch. Throws ArgumentError if shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> batch_norm(Tape<D>& tape, Variable<T> input, const BatchNormWeights<T>& weights) {
  const Shape row{1, input.cols()};
  for (const Shape shape : {weights.scale.shape(), weights.shift.shape(),
                            weights.running_mean.shape(), weights.running_variance.shape()}) {
    detail::require_fit(shape == row, "batch_norm", input.shape(), shape);
  }
  const Variable<T> output = tape.variable(input.shape());
  if (!tape.training()) {
    T* gain = tape.matrix(row).data;
    tape.device().for_each(row.cols, detail::BatchNormGain<T>{weights, gain});
    tape.device().for_each_row(
        input.shape(),
        detail::BatchNormInference<T>{input.value, output.value, weights.running_mean.data, gain,
                                      weights.shift.value.data});
    return output;
  }
  detail::require(input.rows() > 0, "batch_norm: an empty batch has no statistics");
  const detail::BatchNormForward<T> forward{.input = input.value,
                                            .output = output.value,
                                            .scale = weights.scale.value.data,
                                            .shift = weights.shift.value.data,
                                            .mean = tape.matrix(row).data,
                                            .inverse_deviation = tape.matrix(row).data,
                                            .running_mean = weights.running_mean.data,
                                            .running_variance = weights.running_variance.data,
                                            .momentum = weights.momentum,
                                            .epsilon = weights.epsilon};
  tape.device().run(forward);
  tape.describe("batch_norm", {input, weights.scale.value, weights.shift}, output);
  tape.record([=](const D& device) {
    device.run(detail::BatchNormBackward<T>{forward, output.gradient, input.gradient,
                                            weights.scale.gradient.data,
                                            weights.shift.gradient.data});
  });
  return output;
}

}  // namespace topiccomment
