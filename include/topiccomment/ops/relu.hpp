#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct ReluForward {
  Variable<T> x, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    y.value[i] = x.value[i] < 0 ? 0 : x.value[i];
  }
};

template <std::floating_point T>
struct ReluBackward {
  Variable<T> x, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    x.gradient[i] += x.value[i] > 0 ? y.gradient[i] : 0;
  }
};

}  // namespace detail

/// y = max(x, 0), element by element.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> relu(Tape<D>& tape, Variable<T> x) {
  const Variable<T> y = tape.variable(x.shape());
  tape.device().for_each(x.value.size(), detail::ReluForward<T>{x, y});
  tape.record([=](const D& device) {
    device.for_each(x.value.size(), detail::ReluBackward<T>{x, y});
  });
  return y;
}

}  // namespace topiccomment
