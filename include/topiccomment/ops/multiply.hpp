#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

/// to += left x right. The forward pass and both halves of the backward pass are this.
template <std::floating_point T>
struct AddProduct {
  MatrixView<T> left, right, to;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const { to[i] += left[i] * right[i]; }
};

}  // namespace detail

/// y = a b, element by element. Throws ArgumentError if the shapes differ.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> multiply(Tape<D>& tape, Variable<T> a, Variable<T> b) {
  using Add = detail::AddProduct<T>;
  detail::require(a.shape() == b.shape(), "multiply: shapes ", a.shape(), " and ", b.shape(),
                  " do not fit; it goes element by element, and the matrix product is linear");
  const Variable<T> y = tape.zeros(a.shape());
  tape.device().for_each(y.value.size(), Add{a.value, b.value, y.value});
  tape.describe("multiply", {a, b}, y);
  // Two passes, since a and b may be overlapping slices of one variable.
  tape.record([=](const D& device) {
    device.for_each(y.value.size(), Add{y.gradient, b.value, a.gradient});
    device.for_each(y.value.size(), Add{y.gradient, a.value, b.gradient});
  });
  return y;
}

}  // namespace topiccomment
