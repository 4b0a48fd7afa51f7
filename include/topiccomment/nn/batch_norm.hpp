#pragma once

#include <cstddef>
#include <string>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/ops/batch_norm_over_ranks.hpp"

namespace topiccomment {

/// batch_norm with its weights. With `scale` = Learning::none every column keeps a variance of 1,
/// which stops a variational model from switching dimensions off. The batch is that of all the
/// tape's ranks.
template <Device D>
class BatchNorm {
 public:
  BatchNorm(Parameters<D>& parameters, const std::string& name, std::size_t columns,
            Learning scale = Learning::dense)
      : weights_{
            .scale = parameters.add(name + ".scale", {1, columns}, {.centre = 1}, scale).variable(),
            .shift = parameters.add(name + ".shift", {1, columns}).variable(),
            .running_mean =
                parameters.add(name + ".running_mean", {1, columns}, {}, Learning::none).value(),
            .running_variance =
                parameters
                    .add(name + ".running_variance", {1, columns}, {.centre = 1}, Learning::none)
                    .value()} {}

  Variable<Scalar<D>> operator()(Tape<D>& tape, Variable<Scalar<D>> input) const {
    return detail::batch_norm_over_ranks(tape, input, weights_);
  }

 private:
  BatchNormWeights<Scalar<D>> weights_;
};

}  // namespace topiccomment
