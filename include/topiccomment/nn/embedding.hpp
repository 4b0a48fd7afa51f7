#pragma once

#include <string>

#include "topiccomment/ops/embedding.hpp"

namespace topiccomment {

/// A learned vector for each word. `shape` is words x size. Use it once a step.
template <Device D>
class Embedding {
 public:
  Embedding(Parameters<D>& parameters, const std::string& name, Shape shape)
      : table_(&parameters.add(name + ".weight", shape, {.spread = 0.1}, Learning::row_sparse)) {}

  Variable<Scalar<D>> operator()(Tape<D>& tape, Ids words) const {
    return embedding(tape, words, *table_);
  }

  /// words x size, on the device.
  MatrixView<const Scalar<D>> table() const { return table_->value(); }

 private:
  Parameter<D>* table_;
};

}  // namespace topiccomment
