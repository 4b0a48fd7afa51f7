#pragma once

// Learning from which comment belongs to which article: alone, and jointly with the topic model.

#include <vector>

#include "topiccomment/models/retriever.hpp"
#include "topiccomment/models/topic_network.hpp"
#include "topiccomment/ops/in_batch_loss.hpp"
#include "topiccomment/ops/mean.hpp"
#include "topiccomment/ops/unit_rows.hpp"
#include "topiccomment/text/sparse_batch.hpp"

namespace topiccomment::detail {

/// Two documents of a corpus.
struct Pair {
  std::size_t article;
  std::size_t comment;
};

struct PairOptions {
  std::size_t batch_size = 2;
  std::size_t rows_a_document = 1;
  Representation representation = Representation::unit_mean;
  /// The share of a paired document's words hidden at each step, so that none is learned by heart.
  float word_dropout = 0;
  double weight = 1;  ///< Of the pairs' mean loss, beside the documents'.
};

/// One batch for the encoder: the pairs' articles, then their comments, then `others` documents.
template <Device D>
class PairBatch {
 public:
  using T = Scalar<D>;

  PairBatch(const D& device, const SparseMatrix<T>& inputs, const PairOptions& options,
            std::size_t others)
      : device_(device),
        options_(options),
        inputs_(device, inputs, (2 * options.batch_size + others) * options.rows_a_document,
                Rows::may_repeat),
        articles_(options.batch_size) {
    rows_.reserve(inputs_.view().documents);
  }

  /// `pair_at(i)` gives the batch's i-th pair.
  template <std::invocable<std::size_t> PairAt>
  void load(const PairAt& pair_at, std::span<const std::size_t> others, Random random) {
    rows_.clear();
    articles_.host.clear();
    for (std::size_t i = 0; i < size(); ++i) {
      add(pair_at(i).article);
      articles_.host.push_back(static_cast<std::uint32_t>(pair_at(i).article));
    }
    for (std::size_t i = 0; i < size(); ++i) add(pair_at(i).comment);
    const std::size_t paired_rows = rows_.size();
    for (const std::size_t document : others) add(document);

    const auto kept = static_cast<T>(1 / std::sqrt(1 - options_.word_dropout));  // keeps the length
    inputs_.load(rows_, [&](std::size_t row, std::uint32_t word) -> T {
      if (row >= paired_rows) return 1;
      return random.at(row).at(word).uniform() < options_.word_dropout ? 0 : kept;
    });
    articles_.upload(device_);
  }

  /// The mean loss of picking each article's comment among the batch's, from the batch's vectors.
  Variable<T> loss(Tape<D>& tape, Variable<T> vectors) const {
    // Cosines alone are too close together for a softmax to tell apart.
    constexpr double cosine_scale = 14;
    const bool cosines = options_.representation == Representation::unit_mean;
    const Variable<T> paired = cosines ? unit_rows(tape, vectors.slice(0, 2 * size())) : vectors;
    return mean(tape,
                in_batch_loss(tape, paired.slice(0, size()), paired.slice(size(), size()),
                              {articles_.resident.data(), size(), 1}, cosines ? cosine_scale : 1));
  }

  std::size_t size() const { return options_.batch_size; }
  const PairOptions& options() const { return options_; }
  SparseBatchView<T> inputs() const { return inputs_.view(); }

 private:
  void add(std::size_t document) {
    for (std::size_t r = 0; r < options_.rows_a_document; ++r)
      rows_.push_back(document * options_.rows_a_document + r);
  }

  D device_;
  PairOptions options_;
  SparseBatch<D> inputs_;
  Staged<std::uint32_t, D> articles_;
  std::vector<std::size_t> rows_;
};

/// A Retriever with its pairs, for the Trainer. The first three arguments must outlive it.
template <Device D>
class RetrieverObjective {
 public:
  using T = Scalar<D>;

  RetrieverObjective(Retriever<D>& network, const SparseMatrix<T>& inputs,
                     std::span<const Pair> pairs, const PairOptions& options)
      : network_(&network),
        pairs_(pairs),
        batch_(network.parameters().device(), inputs, options, 0) {}

  Parameters<D>& parameters() { return network_->parameters(); }
  std::size_t examples() const { return pairs_.size(); }
  std::size_t batch_size() const { return batch_.size(); }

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
  PairBatch<D> batch_;
};

/// Eq. 11: the topic model's loss on a batch of any documents, plus lambda times the retriever's
/// on pairs drawn at random. One pass of the encoder serves both.
template <Device D>
class JointObjective {
 public:
  using T = Scalar<D>;

  JointObjective(TopicNetwork<D>& network, const SparseMatrix<T>& inputs,
                 const SparseMatrix<T>& targets, std::size_t batch_size,
                 std::span<const Pair> pairs, const PairOptions& options)
      : network_(&network),
        documents_(inputs.rows()),
        pairs_(pairs),
        batch_(network.device(), inputs, options, batch_size),
        targets_(network.device(), targets, batch_size),
        lambda_(network.device()) {
    lambda_.set(static_cast<T>(options.weight));
  }

  Parameters<D>& parameters() { return network_->parameters(); }
  std::size_t examples() const { return documents_; }
  std::size_t batch_size() const { return targets_.view().documents; }

  void load(std::span<const std::size_t> examples, Random random) {
    batch_.load([&](std::size_t i) { return pairs_[random.at(0).at(i).below(pairs_.size())]; },
                examples, random.at(1));
    targets_.load(examples);
  }

  LossTerms<T> loss(Tape<D>& tape) const {
    const Variable<T> hidden = network_->encode(tape, batch_.inputs());
    const Gaussian<T> posterior = network_->posterior(tape, hidden);
    const auto unpaired = [&](Variable<T> all) {
      return all.slice(2 * batch_.size(), batch_size());
    };
    const LossTerms<T> topic = network_->losses(
        tape, {unpaired(posterior.mean), unpaired(posterior.log_variance)}, targets_.view());
    const bool by_mean = batch_.options().representation == Representation::unit_mean;
    const Variable<T> matching = batch_.loss(tape, by_mean ? posterior.mean : hidden);
    return {add_scaled(tape, mean(tape, topic.reconstruction), matching, lambda_),
            mean(tape, topic.kl)};
  }

 private:
  TopicNetwork<D>* network_;
  std::size_t documents_;
  std::span<const Pair> pairs_;
  PairBatch<D> batch_;
  SparseBatch<D> targets_;
  DeviceValue<T, D> lambda_;
};

}  // namespace topiccomment::detail
