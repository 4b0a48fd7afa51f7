#pragma once

#include <string>

#include "topiccomment/nn/bias.hpp"
#include "topiccomment/nn/linear.hpp"
#include "topiccomment/ops/reparameterize.hpp"

namespace topiccomment {

/// y = x W + b, with W of `shape` (in x out).
template <Device D>
class Affine {
 public:
  Affine(Parameters<D>& parameters, const std::string& name, Shape shape)
      : weight_(parameters, name, shape), bias_(parameters, name, shape.cols) {}

  Variable<Scalar<D>> operator()(Tape<D>& tape, Variable<Scalar<D>> input) const {
    return bias_(tape, weight_(tape, input));
  }

 private:
  Linear<D> weight_;
  Bias<D> bias_;
};

/// A Gaussian whose mean and log variance are each an Affine of the input.
template <Device D>
struct AffineGaussian {
  AffineGaussian(Parameters<D>& parameters, const std::string& name, Shape shape)
      : mean(parameters, name + ".mean", shape),
        log_variance(parameters, name + ".log_variance", shape) {}

  Gaussian<Scalar<D>> operator()(Tape<D>& tape, Variable<Scalar<D>> input) const {
    return {mean(tape, input), log_variance(tape, input)};
  }

  Affine<D> mean;
  Affine<D> log_variance;
};

}  // namespace topiccomment
