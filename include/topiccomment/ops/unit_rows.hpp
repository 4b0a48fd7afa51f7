#pragma once

#include <cmath>

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct UnitForward {
  Variable<T> x, y;
  T* lengths;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    T squares = 0;
    for (std::size_t c = lanes.index; c < x.value.cols; c += lanes.count) {
      squares += x.value(row, c) * x.value(row, c);
    }
    const T length = std::sqrt(lanes.sum(squares) + static_cast<T>(1e-12));
    for (std::size_t c = lanes.index; c < x.value.cols; c += lanes.count) {
      y.value(row, c) = x.value(row, c) / length;
    }
    if (lanes.index == 0) lengths[row] = length;
  }
};

/// Stretching a row changes nothing, so the part of the gradient along the row is taken out.
template <std::floating_point T>
struct UnitBackward {
  UnitForward<T> f;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    T along = 0;
    for (std::size_t c = lanes.index; c < f.x.value.cols; c += lanes.count) {
      along += f.y.value(row, c) * f.y.gradient(row, c);
    }
    along = lanes.sum(along);
    for (std::size_t c = lanes.index; c < f.x.value.cols; c += lanes.count) {
      f.x.gradient(row, c) += (f.y.gradient(row, c) - along * f.y.value(row, c)) / f.lengths[row];
    }
  }
};

}  // namespace detail

/// y = x / |x| for each row, so that dot products are cosines. A row of zeros stays zeros.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> unit_rows(Tape<D>& tape, Variable<T> x) {
  const detail::UnitForward<T> forward{x, tape.variable(x.shape()),
                                       tape.matrix({x.rows(), 1}).data};
  tape.device().for_each_row(x.shape(), forward);
  tape.describe("unit_rows", {x}, forward.y);
  tape.record(
      [=](const D& device) { device.for_each_row(x.shape(), detail::UnitBackward<T>{forward}); });
  return forward.y;
}

}  // namespace topiccomment
