#pragma once

#include "topiccomment/ops/at_least.hpp"

namespace topiccomment {

/// y = max(x, 0), element by element.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> relu(Tape<D>& tape, Variable<T> x) {
  const Variable<T> y = at_least(tape, x, 0);
  tape.describe("relu", {x}, y);
  return y;
}

}  // namespace topiccomment
