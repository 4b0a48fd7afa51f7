#pragma once

#include "topiccomment/ops/scale.hpp"

namespace topiccomment {

/// y = a + factor b. Throws ArgumentError if the shapes differ.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> add(Tape<D>& tape, Variable<T> a, Variable<T> b, double factor = 1) {
  using Add = detail::AddMultiple<T>;
  detail::require_fit(a.shape() == b.shape(), "add", a.shape(), b.shape());
  const Variable<T> y = scale(tape, b, factor);
  tape.device().for_each(a.value.size(), Add{a.value, y.value});
  tape.record([=](const D& device) {
    device.for_each(a.value.size(), Add{y.gradient, a.gradient});
  });
  return y;
}

}  // namespace topiccomment
