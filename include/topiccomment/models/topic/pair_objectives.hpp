#pragma once

// Learning from which comment belongs to which article: alone, and jointly with the topic model.

#include <vector>

#include "topiccomment/distributed/spread_corpus.hpp"
#include "topiccomment/models/topic/retriever.hpp"
#include "topiccomment/models/topic_network.hpp"
#include "topiccomment/ops/all_gather_rows.hpp"
#include "topiccomment/ops/in_batch_loss.hpp"
#include "topiccomment/ops/mean_over_ranks.hpp"
#include "topiccomment/ops/unit_rows.hpp"
#include "topiccomment/text/sparse_batch.hpp"

namespace topiccomment::detail {

struct PairOptions {
  std::size_t batch_size = 2;
  std::size_t rows_a_document = 1;
  Representation representation = Representation::posterior_mean;
  /// The share of a paired document's words hidden at each step, so that none is learned by heart.
  float word_dropout = 0;
  double weight = 1;  ///< Of the pairs' mean loss, beside the documents'.
};

/// One batch for the encoder: the pairs' articles, then their comments, then other documents. A
/// rank has its share of each.
template <Device D>
class PairBatch {
 public:
  using T = Scalar<D>;

  PairBatch(const D& device, const SpreadRows<T>& inputs, const PairOptions& options, Share pairs,
            std::size_t others)
      : device_(device),
        options_(options),
        pairs_(pairs),
        inputs_(device, inputs, (2 * pairs.count + others) * options.rows_a_document,
                Rows::may_repeat),
        articles_(pairs.total) {
    rows_.reserve(inputs_.view().documents);
  }

  /// `pair_at(i)` gives the batch's i-th pair.
  template <std::invocable<std::size_t> PairAt>
  void load(const PairAt& pair_at, std::span<const std::size_t> others, Random random) {
    rows_.clear();
    articles_.host.clear();
    for (std::size_t i = 0; i < pairs_.total; ++i)
      articles_.host.push_back(static_cast<std::uint32_t>(pair_at(i).article));
    for (std::size_t i = 0; i < pairs_.count; ++i) add(pair_at(pairs_.first + i).article);
    for (std::size_t i = 0; i < pairs_.count; ++i) add(pair_at(pairs_.first + i).comment);
    const std::size_t paired_rows = rows_.size();
    for (const std::size_t document : others) add(document);

    const auto kept = static_cast<T>(1 / std::sqrt(1 - options_.word_dropout));  // keeps the length
    inputs_.load(rows_, [&](std::size_t row, std::uint32_t word) -> T {
      if (row >= paired_rows) return 1;
      const std::size_t skipped =
          pairs_.first + (2 * row < paired_rows ? 0 : pairs_.total - pairs_.count);
      const std::size_t whole_batch_row = row + skipped * options_.rows_a_document;
      return random.at(whole_batch_row).at(word).uniform() < options_.word_dropout ? 0 : kept;
    });
    articles_.upload(device_);
  }

  /// The mean loss of picking each article's comment among the batch's, from the batch's vectors.
  Variable<T> loss(Tape<D>& tape, Variable<T> vectors) const {
    // Cosines alone are too close together for a softmax to tell apart.
    constexpr double cosine_scale = 14;
    const bool cosines = options_.representation != Representation::hidden;
    const Variable<T> paired = cosines ? unit_rows(tape, vectors.slice(0, 2 * size())) : vectors;
    const Variable<T> articles = all_gather_rows(tape, paired.slice(0, size()));
    const Variable<T> comments = all_gather_rows(tape, paired.slice(size(), size()));
    return mean_over_ranks(
        tape, in_batch_loss(tape, articles, comments, {articles_.resident.data(), pairs_.total, 1},
                            cosines ? cosine_scale : 1));
  }

  /// This rank's pairs.
  std::size_t size() const { return pairs_.count; }
  const PairOptions& options() const { return options_; }
  SparseBatchView<T> inputs() const { return inputs_.view(); }

 private:
  void add(std::size_t document) {
    for (std::size_t r = 0; r < options_.rows_a_document; ++r)
      rows_.push_back(document * options_.rows_a_document + r);
  }

  D device_;
  PairOptions options_;
  Share pairs_;
  SparseBatch<D> inputs_;
  Staged<std::uint32_t, D> articles_;
  std::vector<std::size_t> rows_;
};

/// A Retriever with its pairs, for the Trainer. The first three arguments must outlive it.
template <Device D>
class RetrieverObjective {
 public:
  using T = Scalar<D>;

  RetrieverObjective(Retriever<D>& network, const SpreadRows<T>& inputs,
                     std::span<const Pair> pairs, const PairOptions& options)
      : network_(&network),
        pairs_(pairs),
        split_(inputs.spread(), options.batch_size),
        batch_(network.parameters().device(), inputs, options, split_.share(options.batch_size),
               0) {}

  Parameters<D>& parameters() { return network_->parameters(); }
  std::size_t examples() const { return pairs_.size(); }
  std::size_t batch_size() const { return batch_.options().batch_size; }
  const BatchSplit& split() const { return split_; }

  void load(std::span<const std::size_t> examples, Random random) {
    batch_.load([&](std::size_t i) { return pairs_[examples[i]]; }, {}, random);
  }

  LossTerms<T> loss(Tape<D>& tape) const {
    return {batch_.loss(tape,
                        network_->vectors(tape, batch_.inputs(), batch_.options().representation)),
            tape.zeros({1, 1})};
  }

 private:
  Retriever<D>* network_;
  std::span<const Pair> pairs_;
  BatchSplit split_;
  PairBatch<D> batch_;
};

/// Eq. 11: the topic model's loss on a batch of any documents, plus lambda times the retriever's
/// on pairs drawn at random. One pass of the encoder serves both.
template <Device D>
class JointObjective {
 public:
  using T = Scalar<D>;

  JointObjective(TopicNetwork<D>& network, const SpreadRows<T>& inputs,
                 const SpreadRows<T>& targets, std::size_t batch_size, std::span<const Pair> pairs,
                 const PairOptions& options)
      : network_(&network),
        documents_(inputs.rows()),
        pairs_(pairs),
        split_(inputs.spread(), std::min(batch_size, options.batch_size)),
        share_(split_.share(batch_size)),
        batch_(network.device(), inputs, options, split_.share(options.batch_size), share_.count),
        targets_(network.device(), targets, share_.count),
        lambda_(network.device()) {
    lambda_.set(static_cast<T>(options.weight));
  }

  Parameters<D>& parameters() { return network_->parameters(); }
  std::size_t examples() const { return documents_; }
  std::size_t batch_size() const { return share_.total; }
  const BatchSplit& split() const { return split_; }

  void load(std::span<const std::size_t> examples, Random random) {
    batch_.load([&](std::size_t i) { return pairs_[random.at(0).at(i).below(pairs_.size())]; },
                split_.mine(examples), random.at(1));
    targets_.load(split_.mine(examples));
  }

  LossTerms<T> loss(Tape<D>& tape) const {
    const Variable<T> hidden = network_->encode(tape, batch_.inputs());
    const Gaussian<T> posterior = network_->posterior(tape, hidden);
    const auto unpaired = [&](Variable<T> all) {
      return all.slice(2 * batch_.size(), share_.count);
    };
    const LossTerms<T> topic = network_->losses(
        tape, {unpaired(posterior.mean), unpaired(posterior.log_variance)}, targets_.view());
    const Representation representation = batch_.options().representation;
    Variable<T> vectors = representation == Representation::hidden ? hidden : posterior.mean;
    if (representation == Representation::word_vectors)
      vectors = network_->sum_word_vectors(tape, batch_.inputs());
    const Variable<T> matching = batch_.loss(tape, vectors);
    return {add_scaled(tape, mean_over_ranks(tape, topic.reconstruction), matching, lambda_),
            mean_over_ranks(tape, topic.kl)};
  }

 private:
  TopicNetwork<D>* network_;
  std::size_t documents_;
  std::span<const Pair> pairs_;
  BatchSplit split_;
  Share share_;
  PairBatch<D> batch_;
  SparseBatch<D> targets_;
  DeviceValue<T, D> lambda_;
};

}  // namespace topiccomment::detail
