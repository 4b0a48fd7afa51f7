#pragma once

#include <string>

#include "topiccomment/nn/affine.hpp"
#include "topiccomment/ops/add.hpp"
#include "topiccomment/ops/attention.hpp"
#include "topiccomment/ops/concat.hpp"
#include "topiccomment/ops/tanh.hpp"

namespace topiccomment {

/// Lets a decoder's outputs h read an encoder's: y = h + tanh([h, context] W + b), with the
/// context from `additive_attention`. Both have `units` columns.
template <Device D>
class Attention {
 public:
  using T = Scalar<D>;

  Attention(Parameters<D>& parameters, const std::string& name, std::size_t units)
      : query_(parameters, name + ".query", {units, key_size(units)}),
        key_(parameters, name + ".key", {units, key_size(units)}),
        direction_(
            parameters.add(name + ".direction", {1, key_size(units)}, {.spread = 0.1}).variable()),
        output_(parameters, name + ".output", {2 * units, units}) {}

  /// Makes the keys once, for any number of steps.
  AttentionMemory<T> remember(Tape<D>& tape, Variable<T> encoded, const Sequences& sources) const {
    return {key_(tape, encoded), encoded, sources};
  }

  Variable<T> operator()(Tape<D>& tape, Variable<T> hidden, const Sequences& askers,
                         const AttentionMemory<T>& memory) const {
    const Variable<T> context =
        additive_attention(tape, query_(tape, hidden), askers, memory, direction_);
    return add(tape, hidden, tanh(tape, output_(tape, concat(tape, hidden, context))));
  }

 private:
  static std::size_t key_size(std::size_t units) { return detail::ceil_div(units, 2); }

  Affine<D> query_;
  Linear<D> key_;
  Variable<T> direction_;
  Affine<D> output_;
};

}  // namespace topiccomment
