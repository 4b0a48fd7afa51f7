#pragma once

#include <cmath>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/quick_math.hpp"

namespace topiccomment {
namespace detail {

/// Writes the softmax of one row, and returns the log of its normaliser.
template <std::floating_point T>
TOPICCOMMENT_HOST_DEVICE T softmax_row(const T* logits, T* probabilities, std::size_t size,
                                       Lanes auto lanes) {
  const T peak = largest(lanes, logits, size);  // subtracting it keeps exp from overflowing
  each_column(lanes, size, [=](std::size_t c) { probabilities[c] = quick_exp(logits[c] - peak); });
  const T sum = sum_columns(lanes, size, [=](std::size_t c) { return probabilities[c]; });
  each_column(lanes, size, [=](std::size_t c) { probabilities[c] /= sum; });
  return peak + std::log(sum);
}

template <std::floating_point T>
struct SoftmaxForward {
  Variable<T> x, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    softmax_row(x.value.row(row), y.value.row(row), x.value.cols, lanes);
  }
};

template <std::floating_point T>
struct SoftmaxBackward {
  Variable<T> x, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const T expected = sum_columns(
        lanes, x.value.cols, [&](std::size_t c) { return y.value(row, c) * y.gradient(row, c); });
    each_column(lanes, x.value.cols, [&](std::size_t c) {
      x.gradient(row, c) += y.value(row, c) * (y.gradient(row, c) - expected);
    });
  }
};

}  // namespace detail

/// y = exp(x) / sum exp(x), for each row. Throws ArgumentError if there are no columns.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> softmax(Tape<D>& tape, Variable<T> x) {
  detail::require(x.cols() > 0, "softmax: the input has no columns");
  const Variable<T> y = tape.variable(x.shape());
  tape.device().for_each_row(x.shape(), detail::SoftmaxForward<T>{x, y});
  tape.describe("softmax", {x}, y);
  tape.record([=](const D& device) {
    device.for_each_row(x.shape(), detail::SoftmaxBackward<T>{x, y});
  });
  return y;
}

}  // namespace topiccomment
