#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "topiccomment/distributed/spread_rows.hpp"
#include "topiccomment/models/reply/exchange_list.hpp"
#include "topiccomment/models/reply/reply_likelihood.hpp"

namespace topiccomment::detail {

struct ReplyLossWeights {
  double l2 = 0;
  double angular = 0;
  double bags = 0;  ///< Of ltcm's topic model's own loss.
  /// This share of the steps hides the posterior from the decoder, which would otherwise lean on
  /// hints about the response that it never gets when it ranks or replies.
  double blind_share = 0;
  /// This share of the responses is read with no prompt, so that the network also learns how likely
  /// a response is in general.
  double prompt_dropout = 0;
  bool sampled_softmax = false;
  double pairs = 1;  ///< Of the replies' mean loss, beside the topic model's in joint training.
};

/// The topic model's documents in joint training.
struct UnpairedCorpus {
  SpreadRows<float> inputs;
  SpreadRows<float> targets;
};

/// A ReplyNetwork with its exchanges, for the Trainer. All that it is given must outlive it.
template <Device D>
class ReplyObjective {
 public:
  using T = Scalar<D>;

  /// Every rank holds all of `validation`, which is small.
  ReplyObjective(ReplyNetwork<D>& network, ExchangeList training, ExchangeList validation,
                 std::size_t batch_size, const ReplyLossWeights& weights,
                 std::optional<UnpairedCorpus> unpaired = {})
      : network_(&network),
        training_(std::move(training)),
        held_out_(std::move(validation)),
        weights_(weights),
        corpus_(std::move(unpaired)),
        batch_size_(batch_size),
        split_(training_.spread(), batch_size) {
    std::vector<std::size_t> all(held_out_.size());
    std::iota(all.begin(), all.end(), std::size_t{0});
    validation_ = held_out_.pick(all);
  }
  ReplyObjective(const ReplyObjective&) = delete;  // it holds views of its own members
  ReplyObjective& operator=(const ReplyObjective&) = delete;

  Parameters<D>& parameters() { return network_->parameters(); }
  std::size_t examples() const { return training_.size(); }
  std::size_t batch_size() const { return batch_size_; }
  const BatchSplit& split() const { return split_; }

  /// Length buckets. No word is padded, but an LSTM takes as many steps as its longest sequence, so
  /// each run of eight batches is sorted by length; its batches are then shuffled again.
  void arrange(std::span<std::size_t> order, Random random) const {
    constexpr std::size_t batches = 8;
    constexpr std::size_t bucket_words = 10;
    const std::size_t size = batch_size();
    for (std::size_t first = 0; first + batches * size <= order.size(); first += batches * size) {
      std::size_t* run = &order[first];
      const auto bucket = [&](std::size_t example) {
        return std::pair(training_.response_length(example) / bucket_words,
                         random.at(0).at(example).below(~std::size_t{0}));
      };
      std::ranges::sort(run, run + batches * size, {}, bucket);
      for (std::size_t last = batches - 1; last > 0; --last) {
        const std::size_t other = random.at(1).at(first + last).below(last + 1);
        if (other != last)
          std::swap_ranges(run + last * size, run + (last + 1) * size, run + other * size);
      }
    }
  }

  void load(std::span<const std::size_t> examples, Random random) {
    batch_ = training_.pick(split_.mine(examples));
    drop_prompts(random.at(~std::uint64_t{0}));
    if (weights_.sampled_softmax)
      competing_.sample(network_->settings().words, batch_, split_, random.at(~std::uint64_t{1}));
    if (corpus_) sample_unpaired(random);
    blind_ = random.uniform() < weights_.blind_share;
  }

  /// In nats a response.
  LossTerms<T> loss(Tape<D>& tape) const {
    const auto bound = network_->bound(tape, batch_, unpaired_, blind_, competing_);
    const double mean_length =
        static_cast<double>(split_.total(bound.words.rows())) / static_cast<double>(batch_size_);
    Variable<T> words = scale(tape, mean_over_ranks(tape, bound.words), mean_length);
    if (const auto& topic = bound.topic_loss)
      return {add(tape, topic->reconstruction, words, weights_.pairs), topic->kl};
    if (const auto& topics = network_->topics()) {
      words = add(tape, words, topics->penalty(tape, weights_.l2, weights_.angular));
      if (weights_.bags > 0) {
        const Variable<T> bags =
            network_->topics_of(tape, competing_).loss(tape, bound.latent, topic_words(tape));
        words = add(tape, words, mean_over_ranks(tape, bags), weights_.bags);
      }
    }
    return {words, mean_over_ranks(tape, bound.kl)};
  }

  const Exchanges& held_out() const { return validation_; }

  /// Minus the mean lower bound of the held-out responses, if there are any.
  std::optional<double> validation_loss() const {
    if (validation_.prompts.empty()) return std::nullopt;
    double total = 0;
    for (const ResponseBound& bound : response_bounds(*network_, validation_))
      total += bound.words + bound.kl;
    return total / static_cast<double>(validation_.prompts.size());
  }

 private:
  void drop_prompts(Random random) {
    prompts_.assign(batch_.prompts.begin(), batch_.prompts.end());
    const std::size_t first = split_.share(batch_size_).first;
    for (std::size_t i = 0; i < prompts_.size(); ++i) {
      if (random.at(first + i).uniform() < weights_.prompt_dropout) prompts_[i] = &no_prompt();
    }
    batch_.prompts = prompts_;
  }

  void sample_unpaired(Random random) {
    const Share share = split_.share(2 * batch_size_);
    documents_.resize(share.count);
    for (std::size_t i = 0; i < share.count; ++i)
      documents_[i] = random.at(share.first + i).below(corpus_->inputs.rows());
    const auto inputs = corpus_->inputs.fetch(documents_);
    unpaired_ = {inputs.matrix, corpus_->targets.fetch(documents_).matrix, inputs.rows};
  }

  /// Those of each prompt and its response, as one bag. An LSTM already knows what a conversation
  /// is about, so unless the topics must explain these they become a mere code for single words.
  SparseBatchView<T> topic_words(Tape<D>& tape) const {
    const ReplySettings& settings = network_->settings();
    return stage_bags(tape, {batch_.prompts.size(), competing_.count(settings.words)},
                      [&](std::size_t row, auto add) {
                        for (const Utterance* text : {batch_.prompts[row], batch_.responses[row]}) {
                          for (const std::uint32_t word : text->words) {
                            if (word >= settings.stop_words) add(competing_.column(word), 1);
                          }
                        }
                      });
  }

  ReplyNetwork<D>* network_;
  ExchangeList training_;
  ExchangeList held_out_;
  Exchanges validation_;
  ReplyLossWeights weights_;
  std::optional<UnpairedCorpus> corpus_;
  std::size_t batch_size_;
  BatchSplit split_;

  Exchanges batch_;
  std::vector<const Utterance*> prompts_;
  CompetingWords competing_;
  Unpaired unpaired_;
  std::vector<std::size_t> documents_;
  bool blind_ = false;
};

}  // namespace topiccomment::detail
