#pragma once

#include <algorithm>
#include <functional>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/ops/ids.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct GatherColumnsForward {
  Variable<T> x, y;
  const std::uint32_t* columns;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    each_column(lanes, y.value.cols,
                [&](std::size_t c) { y.value(row, c) = x.value(row, columns[c]); });
  }
};

template <std::floating_point T>
struct GatherColumnsBackward {
  GatherColumnsForward<T> f;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    each_column(lanes, f.y.value.cols,
                [&](std::size_t c) { f.x.gradient(row, f.columns[c]) += f.y.gradient(row, c); });
  }
};

}  // namespace detail

/// y[r, c] = x[r, columns[c]]. Throws ArgumentError unless the columns rise, and lie within x.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> gather_columns(Tape<D>& tape, Variable<T> x, Ids columns) {
  detail::require(std::ranges::adjacent_find(columns, std::greater_equal{}) == columns.end() &&
                      (columns.empty() || columns.back() < x.cols()),
                  "gather_columns: the columns must rise, and lie within ", x.shape());
  const Variable<T> y = tape.variable({x.rows(), columns.size()});
  const detail::GatherColumnsForward<T> forward{x, y, tape.upload(columns)};
  tape.device().for_each_row(y.shape(), forward);
  tape.describe("gather_columns", {x}, y);
  tape.record([=](const D& device) {
    device.for_each_row(y.shape(), detail::GatherColumnsBackward<T>{forward});
  });
  return y;
}

}  // namespace topiccomment
