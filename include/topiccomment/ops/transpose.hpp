#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

/// to += the transpose of from, in both passes. Neighbours write neighbouring addresses.
template <std::floating_point T>
struct AddTransposed {
  MatrixView<T> from, to;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    to[i] += from(i % to.cols, i / to.cols);
  }
};

}  // namespace detail

/// y[c, r] = x[r, c], as a copy. Before a product, linear_transposed saves that copy.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> transpose(Tape<D>& tape, Variable<T> x) {
  const Variable<T> y = tape.zeros({x.cols(), x.rows()});
  tape.device().for_each(x.value.size(), detail::AddTransposed<T>{x.value, y.value});
  tape.describe("transpose", {x}, y);
  tape.record([=](const D& device) {
    device.for_each(x.value.size(), detail::AddTransposed<T>{y.gradient, x.gradient});
  });
  return y;
}

}  // namespace topiccomment
