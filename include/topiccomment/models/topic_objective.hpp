#pragma once

#include <cstddef>
#include <span>

#include "topiccomment/models/topic_network.hpp"
#include "topiccomment/ops/mean_over_ranks.hpp"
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
      : TopicObjective(network, detail::SpreadRows<T>(inputs), detail::SpreadRows<T>(targets),
                       batch_size) {}

  TopicObjective(Network<D>& network, const detail::SpreadRows<T>& inputs,
                 const detail::SpreadRows<T>& targets, std::size_t batch_size)
      : network_(&network),
        examples_(inputs.rows()),
        split_(inputs.spread(), batch_size),
        share_(split_.share(batch_size)),
        inputs_(network.parameters().device(), inputs, share_.count),
        targets_(network.parameters().device(), targets, share_.count) {
    const Shape given{inputs.rows(), inputs.cols()};
    const Shape wanted{targets.rows(), targets.cols()};
    detail::require_fit(given == wanted, "TopicObjective", given, wanted);
  }

  Parameters<D>& parameters() { return network_->parameters(); }
  std::size_t examples() const { return examples_; }
  std::size_t batch_size() const { return share_.total; }
  const detail::BatchSplit& split() const { return split_; }

  void load(std::span<const std::size_t> examples, Random /*unused*/ = {}) {
    inputs_.load(split_.mine(examples));
    targets_.load(split_.mine(examples));
  }
  LossTerms<T> loss(Tape<D>& tape) const {
    const LossTerms<T> each = network_->losses(tape, inputs_.view(), targets_.view());
    return {mean_over_ranks(tape, each.reconstruction), mean_over_ranks(tape, each.kl)};
  }

 private:
  Network<D>* network_;
  std::size_t examples_;
  detail::BatchSplit split_;
  detail::Share share_;
  SparseBatch<D> inputs_;
  SparseBatch<D> targets_;
};

}  // namespace topiccomment
