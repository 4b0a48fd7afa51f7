#pragma once

#include "topiccomment/ops/column_sums.hpp"
#include "topiccomment/ops/scale.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct BiasForward {
  Variable<T> x, bias, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    each_column(lanes, x.value.cols,
                [&](std::size_t c) { y.value(row, c) = x.value(row, c) + bias.value[c]; });
  }
};

}  // namespace detail

/// Adds `bias` (1 x columns) to each row. Throws ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> add_bias(Tape<D>& tape, Variable<T> x, Variable<T> bias) {
  detail::require(bias.shape() == Shape{1, x.cols()}, "add_bias: shapes ", x.shape(), " and ",
                  bias.shape(), " do not fit; the bias is one row as wide as the input");
  const detail::BiasForward<T> forward{x, bias, tape.variable(x.shape())};
  tape.device().for_each_row(x.shape(), forward);
  tape.describe("add_bias", {x, bias}, forward.y);
  tape.record([=, owner = &tape](const D& device) {
    device.for_each(x.value.size(), detail::AddMultiple<T>{forward.y.gradient, x.gradient});
    detail::add_column_sums(*owner, forward.y.gradient, bias.gradient);
  });
  return forward.y;
}

}  // namespace topiccomment
