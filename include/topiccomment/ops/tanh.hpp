#pragma once

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/quick_math.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct TanhForward {
  Variable<T> x, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    y.value[i] = quick_tanh(x.value[i]);
  }
};

template <std::floating_point T>
struct TanhBackward {
  Variable<T> x, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    x.gradient[i] += y.gradient[i] * (1 - y.value[i] * y.value[i]);
  }
};

}  // namespace detail

/// y = tanh(x), element by element.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> tanh(Tape<D>& tape, Variable<T> x) {
  const Variable<T> y = tape.variable(x.shape());
  tape.device().for_each(x.value.size(), detail::TanhForward<T>{x, y});
  tape.describe("tanh", {x}, y);
  tape.record([=](const D& device) {
    device.for_each(x.value.size(), detail::TanhBackward<T>{x, y});
  });
  return y;
}

}  // namespace topiccomment
