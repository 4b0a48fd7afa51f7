#pragma once

#include "topiccomment/ops/batched_dot.hpp"
#include "topiccomment/ops/mean.hpp"

namespace topiccomment {

/// The mean squared length of x's rows, 1 x 1. Throws ArgumentError if there are none.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> l2_penalty(Tape<D>& tape, Variable<T> x) {
  return mean(tape, batched_dot(tape, x, x));
}

}  // namespace topiccomment
