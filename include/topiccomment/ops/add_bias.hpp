#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct BiasForward {
  Variable<T> x, bias, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    for (std::size_t c = lanes.index; c < x.value.cols; c += lanes.count) {
      y.value(row, c) = x.value(row, c) + bias.value[c];
    }
  }
};

/// A lane owns its columns through all the rows, so no two add to one bias.
template <std::floating_point T>
struct BiasBackward {
  BiasForward<T> f;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t /*row*/, Lanes auto lanes) const {
    for (std::size_t row = 0; row < f.x.value.rows; ++row) {
      for (std::size_t c = lanes.index; c < f.x.value.cols; c += lanes.count) {
        f.x.gradient(row, c) += f.y.gradient(row, c);
        f.bias.gradient[c] += f.y.gradient(row, c);
      }
    }
  }
};

}  // namespace detail

/// Adds `bias` (1 x columns) to each row. Throws ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> add_bias(Tape<D>& tape, Variable<T> x, Variable<T> bias) {
  detail::require_fit(bias.shape() == Shape{1, x.cols()}, "add_bias", x.shape(), bias.shape());
  const detail::BiasForward<T> forward{x, bias, tape.variable(x.shape())};
  tape.device().for_each_row(x.shape(), forward);
  tape.record([=](const D& device) {
    device.for_each_row(bias.shape(), detail::BiasBackward<T>{forward});
  });
  return forward.y;
}

}  // namespace topiccomment
