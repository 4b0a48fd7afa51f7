#pragma once

#include <string>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/ops/add_bias.hpp"

namespace topiccomment {

/// y = x + b, for a layer that no batch norm follows. b starts at 0.
template <Device D>
class Bias {
 public:
  Bias(Parameters<D>& parameters, const std::string& name, std::size_t columns)
      : bias_(parameters.add(name + ".bias", {1, columns}).variable()) {}

  Variable<Scalar<D>> operator()(Tape<D>& tape, Variable<Scalar<D>> input) const {
    return add_bias(tape, input, bias_);
  }

 private:
  Variable<Scalar<D>> bias_;
};

}  // namespace topiccomment
