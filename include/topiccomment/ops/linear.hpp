#pragma once

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/tasks.hpp"

namespace topiccomment {
namespace detail {

/// Passes the gradient of input . weight back to both.
template <Device D, std::same_as<Scalar<D>> T>
void product_backward(const D& device, Variable<T> input, Variable<T> weight,
                      MatrixView<const Scalar<D>> upstream) {
  device.run(MatrixProduct<T>{.left = upstream,
                              .right = weight.value,
                              .result = input.gradient,
                              .transpose_right = true,
                              .accumulate = true});
  device.run(MatrixProduct<T>{.left = input.value,
                              .right = upstream,
                              .result = weight.gradient,
                              .transpose_left = true,
                              .accumulate = true});
}

}  // namespace detail

/// y = x W: (batch x in) . (in x out). Throws ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> linear(Tape<D>& tape, Variable<T> input, Variable<T> weight) {
  detail::require(input.cols() == weight.rows(), "linear: shapes ", input.shape(), " and ",
                  weight.shape(),
                  " do not fit; the first needs as many columns as the second has rows");
  const Variable<T> output = tape.variable({input.rows(), weight.cols()});
  tape.device().run(detail::MatrixProduct<T>{input.value, weight.value, output.value});
  tape.describe("linear", {input, weight}, output);
  tape.record(
      [=](const D& device) { detail::product_backward(device, input, weight, output.gradient); });
  return output;
}

}  // namespace topiccomment
