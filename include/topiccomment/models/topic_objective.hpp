#pragma once

#include <cstddef>
#include <span>

#include "topiccomment/models/topic_network.hpp"
#include "topiccomment/ops/mean.hpp"
#include "topiccomment/text/sparse_batch.hpp"

namespace topiccomment {

/// A variational network with its corpus, for the Trainer. All three arguments must outlive it.
template <Device D, template <Device> class Network = TopicNetwork>
class TopicObjective {
 public:
  using T = Scalar<D>;

  /// Throws ArgumentError if `inputs` and `targets` differ in shape, or have too few rows.
  TopicObjective(Network<D>& network, const SparseMatrix<T>& inputs, const SparseMatrix<T>& targets,
                 std::size_t batch_size)
      : network_(&network),
        examples_(inputs.rows()),
        inputs_(network.parameters().device(), inputs, batch_size),
        targets_(network.parameters().device(), targets, batch_size) {
    const Shape given{inputs.rows(), inputs.cols()};
    const Shape wanted{targets.rows(), targets.cols()};
    detail::require_fit(given == wanted, "TopicObjective", given, wanted);
  }

  Parameters<D>& parameters() { return network_->parameters(); }
  std::size_t examples() const { return examples_; }
  std::size_t batch_size() const { return inputs_.view().documents; }

  void load(std::span<const std::size_t> examples, Random /*unused*/ = {}) {
    inputs_.load(examples);
    targets_.load(examples);
  }
  LossTerms<T> loss(Tape<D>& tape) const {
    const LossTerms<T> each = network_->losses(tape, inputs_.view(), targets_.view());
    return {mean(tape, each.reconstruction), mean(tape, each.kl)};
  }

 private:
  Network<D>* network_;
  std::size_t examples_;
  SparseBatch<D> inputs_;
  SparseBatch<D> targets_;
};

}  // namespace topiccomment
