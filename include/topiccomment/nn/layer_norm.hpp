#pragma once

#include <cstddef>
#include <string>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/ops/layer_norm.hpp"

namespace topiccomment {

/// layer_norm with its weights: a scale that starts at 1, and a shift that starts at 0.
template <Device D>
class LayerNorm {
 public:
  LayerNorm(Parameters<D>& parameters, const std::string& name, std::size_t columns)
      : scale_(parameters.add(name + ".scale", {1, columns}, {.centre = 1}).variable()),
        shift_(parameters.add(name + ".shift", {1, columns}).variable()) {}

  Variable<Scalar<D>> operator()(Tape<D>& tape, Variable<Scalar<D>> input) const {
    return layer_norm(tape, input, scale_, shift_);
  }

 private:
  Variable<Scalar<D>> scale_;
  Variable<Scalar<D>> shift_;
};

}  // namespace topiccomment
