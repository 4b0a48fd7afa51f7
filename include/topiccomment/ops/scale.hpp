#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {

namespace detail {

/// to = factor x from, or += with `accumulate`.
template <std::floating_point T>
struct AddMultiple {
  MatrixView<const T> from;
  MatrixView<T> to;
  T factor = 1;
  bool accumulate = true;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    to[i] = (accumulate ? to[i] : 0) + factor * from[i];
  }
};

}  // namespace detail

/// y = factor x.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> scale(Tape<D>& tape, Variable<T> x, double factor) {
  using Add = detail::AddMultiple<T>;
  const Variable<T> y = tape.variable(x.shape());
  tape.device().for_each(x.value.size(), Add{x.value, y.value, static_cast<T>(factor), false});
  tape.describe("scale", {x}, y);
  tape.record([=](const D& device) {
    device.for_each(x.value.size(), Add{y.gradient, x.gradient, static_cast<T>(factor)});
  });
  return y;
}

}  // namespace topiccomment
