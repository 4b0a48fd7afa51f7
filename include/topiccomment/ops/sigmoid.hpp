#pragma once

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/quick_math.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct SigmoidForward {
  Variable<T> x, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    y.value[i] = quick_sigmoid(x.value[i]);
  }
};

template <std::floating_point T>
struct SigmoidBackward {
  Variable<T> x, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    x.gradient[i] += y.gradient[i] * y.value[i] * (1 - y.value[i]);
  }
};

}  // namespace detail

/// y = 1 / (1 + exp(-x)), element by element.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> sigmoid(Tape<D>& tape, Variable<T> x) {
  const Variable<T> y = tape.variable(x.shape());
  tape.device().for_each(x.value.size(), detail::SigmoidForward<T>{x, y});
  tape.describe("sigmoid", {x}, y);
  tape.record([=](const D& device) {
    device.for_each(x.value.size(), detail::SigmoidBackward<T>{x, y});
  });
  return y;
}

}  // namespace topiccomment
