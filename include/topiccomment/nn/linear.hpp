#pragma once

#include <cmath>
#include <cstddef>
#include <string>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/ops/linear.hpp"
#include "topiccomment/ops/sparse_linear.hpp"

namespace topiccomment {
namespace detail {

/// Glorot's range, which keeps the variance of signals and of gradients about level.
inline Initial glorot(Shape shape) {
  return {.spread = std::sqrt(6.0 / static_cast<double>(shape.rows + shape.cols))};
}

}  // namespace detail

/// y = x W, with W of `shape` (in x out). For a bias, use Affine, but not before a batch norm:
/// that would cancel it, and Adam would blow up the rounding noise that is then its whole gradient.
template <Device D>
class Linear {
 public:
  Linear(Parameters<D>& parameters, const std::string& name, Shape shape)
      : weight_(&parameters.add(name + ".weight", shape, detail::glorot(shape))) {}

  Variable<Scalar<D>> operator()(Tape<D>& tape, Variable<Scalar<D>> input) const {
    return linear(tape, input, weight_->variable());
  }
  MatrixView<const Scalar<D>> weight() const { return weight_->value(); }

 private:
  Parameter<D>* weight_;
};

/// Linear for bags of words: the cost follows the words present, not the vocabulary.
template <Device D>
class SparseLinear {
 public:
  SparseLinear(Parameters<D>& parameters, const std::string& name, Shape shape)
      : weight_(&parameters.add(name + ".weight", shape, detail::glorot(shape),
                                Learning::row_sparse)) {}

  Variable<Scalar<D>> operator()(Tape<D>& tape, const SparseBatchView<Scalar<D>>& batch) const {
    return sparse_linear(tape, batch, *weight_);
  }

 private:
  Parameter<D>* weight_;
};

}  // namespace topiccomment
