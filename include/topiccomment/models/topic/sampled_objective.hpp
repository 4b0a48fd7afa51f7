#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "topiccomment/models/topic_objective.hpp"

namespace topiccomment::detail {

/// TopicObjective with a sampled softmax: only the words of the batch compete. Each stands for the
/// absent words like it, so its logit is raised by -log of its chance to be in a batch: the log-Q
/// correction (Bengio and Senécal, 2008). A document's own words are sure to be there, and for it
/// are not raised. If the network's settings have `sampled_softmax`, a step costs nothing for the
/// rest of the vocabulary.
template <Device D>
class SampledObjective {
 public:
  using T = Scalar<D>;

  /// The network and both corpora must outlive this.
  SampledObjective(TopicNetwork<D>& network, const SpreadRows<T>& inputs,
                   const SpreadRows<T>& targets, std::size_t batch_size)
      : network_(&network),
        examples_(targets.rows()),
        split_(targets.spread(), batch_size),
        share_(split_.share(batch_size)),
        inputs_(network.device(), inputs, share_.count),
        targets_(network.device(), targets, share_.count),
        log_q_corrections_(targets.cols()),
        places_(targets.cols()) {
    const std::vector<double> document_frequency = targets.document_frequencies();
    for (std::size_t w = 0; w < document_frequency.size(); ++w) {
      const double absent =
          1 - std::max(document_frequency[w], 1.0) / static_cast<double>(examples_);
      log_q_corrections_[w] = static_cast<T>(-std::log1p(-std::pow(absent, batch_size)));
    }
  }

  Parameters<D>& parameters() { return network_->parameters(); }
  std::size_t examples() const { return examples_; }
  std::size_t batch_size() const { return share_.total; }
  const BatchSplit& split() const { return split_; }

  /// Batches differ in their number of words, so none is replayed; any order will do.
  void arrange(std::span<std::size_t> /*order*/, Random /*unused*/) const {}

  void load(std::span<const std::size_t> examples, Random /*unused*/ = {}) {
    inputs_.load(split_.mine(examples));
    targets_.load(split_.mine(examples));
    words_.assign(targets_.words().begin(), targets_.words().end());
    split_.unite(words_);
    corrections_.clear();
    for (const std::uint32_t word : words_) {
      places_[word] = static_cast<std::uint32_t>(corrections_.size());
      corrections_.push_back(log_q_corrections_[word]);
    }
  }

  LossTerms<T> loss(Tape<D>& tape) const {
    WordSample<T> sample{words_, corrections_, targets_.view()};
    sample.targets.words = words_.size();
    sample.targets.by_document.indices = renumbered(tape, targets_.entry_words());
    sample.targets.touched.ids = renumbered(tape, targets_.words());
    sample.targets.touched.capacity = targets_.words().size();
    const LossTerms<T> each = network_->losses(tape, inputs_.view(), sample);
    return {mean_over_ranks(tape, each.reconstruction), mean_over_ranks(tape, each.kl)};
  }

 private:
  const std::uint32_t* renumbered(Tape<D>& tape, Ids words) const {
    const auto places = tape.template host_array<std::uint32_t>(words.size());
    for (std::size_t i = 0; i < words.size(); ++i) places[i] = places_[words[i]];
    return tape.upload(places);
  }

  TopicNetwork<D>* network_;
  std::size_t examples_;
  BatchSplit split_;
  Share share_;
  SparseBatch<D> inputs_;
  SparseBatch<D> targets_;
  std::vector<T> log_q_corrections_;
  std::vector<std::uint32_t> places_;  ///< Of each word among the batch's.
  std::vector<std::uint32_t> words_;
  std::vector<T> corrections_;
};

}  // namespace topiccomment::detail
