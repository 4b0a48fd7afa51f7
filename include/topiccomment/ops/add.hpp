#pragma once

#include "topiccomment/ops/scale.hpp"

namespace topiccomment {

/// y = a + factor b. Throws ArgumentError if the shapes differ.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> add(Tape<D>& tape, Variable<T> a, Variable<T> b, double factor = 1) {
  using Add = detail::AddMultiple<T>;
  detail::require(a.shape() == b.shape(), "add: shapes ", a.shape(), " and ", b.shape(),
                  " do not fit; nothing is broadcast, but add_bias adds one row to all");
  const Variable<T> y = tape.variable(a.shape());
  tape.device().for_each(b.value.size(), Add{b.value, y.value, static_cast<T>(factor), false});
  tape.device().for_each(a.value.size(), Add{a.value, y.value});
  tape.describe("add", {a, b}, y);
  tape.record([=](const D& device) {
    device.for_each(a.value.size(), Add{y.gradient, a.gradient});
    device.for_each(b.value.size(), Add{y.gradient, b.gradient, static_cast<T>(factor)});
  });
  return y;
}

}  // namespace topiccomment
