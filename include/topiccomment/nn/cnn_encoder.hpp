#pragma once

#include <string>

#include "topiccomment/nn/batch_norm.hpp"
#include "topiccomment/nn/linear.hpp"
#include "topiccomment/ops/tanh.hpp"
#include "topiccomment/ops/window_max.hpp"

namespace topiccomment {

/// The convolutional text encoder that Qin et al. (2018) retrieve with: word embeddings, filters
/// three to five words wide, the strongest response of each, then a dense layer.
///
/// It reads a document's first `length` words as `length` rows of a batch, each one-hot or, past
/// the end, empty: (documents x length) x words to documents x outputs.
template <Device D>
class CnnEncoder {
 public:
  static constexpr std::size_t length = 64;

  struct Sizes {
    std::size_t words;
    std::size_t embedding;
    std::size_t filters;  ///< Of each width.
    std::size_t outputs;
  };

  CnnEncoder(Parameters<D>& parameters, const std::string& name, Sizes sizes)
      : windows_{.filters = sizes.filters},
        embedding_(parameters, name + ".first", {sizes.words, sizes.embedding}),
        taps_(parameters, name + ".taps", {sizes.embedding, windows_.taps()}),
        pooled_norm_(parameters, name + ".pooled_norm", windows_.outputs()),
        output_(parameters, name + ".second", {windows_.outputs(), sizes.outputs}),
        output_norm_(parameters, name + ".second_norm", sizes.outputs) {}

  Variable<Scalar<D>> operator()(Tape<D>& tape, const SparseBatchView<Scalar<D>>& words) const {
    const auto pooled = window_max(tape, taps_(tape, embedding_(tape, words)), length, windows_);
    return tanh(tape, output_norm_(tape, output_(tape, tanh(tape, pooled_norm_(tape, pooled)))));
  }

 private:
  Windows windows_;
  SparseLinear<D> embedding_;
  Linear<D> taps_;
  BatchNorm<D> pooled_norm_;
  Linear<D> output_;
  BatchNorm<D> output_norm_;
};

}  // namespace topiccomment
