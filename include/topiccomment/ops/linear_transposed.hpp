#pragma once

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/tasks.hpp"

namespace topiccomment {

/// y = A transpose(B): (m x k) and (n x k) give m x n, the dot product of each row of A with each
/// row of B. Throws ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> linear_transposed(Tape<D>& tape, Variable<T> a, Variable<T> b) {
  using Product = detail::MatrixProduct<T>;
  detail::require(a.cols() == b.cols(), "linear_transposed: shapes ", a.shape(), " and ", b.shape(),
                  " do not fit; both need the same number of columns");
  const Variable<T> y = tape.variable({a.rows(), b.rows()});
  tape.device().run(
      Product{.left = a.value, .right = b.value, .result = y.value, .transpose_right = true});
  tape.describe("linear_transposed", {a, b}, y);
  tape.record([=](const D& device) {
    device.run(
        Product{.left = y.gradient, .right = b.value, .result = a.gradient, .accumulate = true});
    device.run(Product{.left = y.gradient,
                       .right = a.value,
                       .result = b.gradient,
                       .transpose_left = true,
                       .accumulate = true});
  });
  return y;
}

}  // namespace topiccomment
