#pragma once

#include <cmath>

#include "topiccomment/ops/multiply.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct ExpForward {
  Variable<T> x, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    y.value[i] = std::exp(x.value[i]);
  }
};

}  // namespace detail

/// y = exp(x), element by element.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> exp(Tape<D>& tape, Variable<T> x) {
  const Variable<T> y = tape.variable(x.shape());
  tape.device().for_each(x.value.size(), detail::ExpForward<T>{x, y});
  tape.describe("exp", {x}, y);
  tape.record([=](const D& device) {
    device.for_each(x.value.size(), detail::AddProduct<T>{y.gradient, y.value, x.gradient});
  });
  return y;
}

}  // namespace topiccomment
