#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct ConcatForward {
  Variable<T> left, right, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const std::size_t seam = left.value.cols;
    each_column(lanes, seam, [&](std::size_t c) { y.value(row, c) = left.value(row, c); });
    each_column(lanes, right.value.cols,
                [&](std::size_t c) { y.value(row, seam + c) = right.value(row, c); });
  }
};

/// Each side has a pass of its own, since the two may be overlapping slices of one variable.
template <std::floating_point T>
struct ConcatBackward {
  Variable<T> side, y;
  std::size_t first_column;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    each_column(lanes, side.value.cols,
                [&](std::size_t c) { side.gradient(row, c) += y.gradient(row, first_column + c); });
  }
};

}  // namespace detail

/// Each row of `left`, then that of `right`. Throws ArgumentError if their rows differ in number.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> concat(Tape<D>& tape, Variable<T> left, Variable<T> right) {
  detail::require(left.rows() == right.rows(), "concat: shapes ", left.shape(), " and ",
                  right.shape(),
                  " do not fit; it joins columns, so both need the same number of rows");
  const Variable<T> y = tape.variable({left.rows(), left.cols() + right.cols()});
  tape.device().for_each_row(y.shape(), detail::ConcatForward<T>{left, right, y});
  tape.describe("concat", {left, right}, y);
  tape.record([=](const D& device) {
    device.for_each_row(left.shape(), detail::ConcatBackward<T>{left, y, 0});
    device.for_each_row(right.shape(), detail::ConcatBackward<T>{right, y, left.cols()});
  });
  return y;
}

}  // namespace topiccomment
