#pragma once

// The two ways to read a prompt: word by word, or as one bag.

#include <optional>
#include <vector>

#include "topiccomment/models/reply/reply_settings.hpp"
#include "topiccomment/models/reply/utterance_batch.hpp"
#include "topiccomment/models/trainer.hpp"
#include "topiccomment/nn/attention.hpp"
#include "topiccomment/nn/dirichlet_prior.hpp"
#include "topiccomment/nn/embedding.hpp"
#include "topiccomment/nn/logistic_normal.hpp"
#include "topiccomment/nn/lstm_stack.hpp"
#include "topiccomment/nn/mlp_encoder.hpp"
#include "topiccomment/nn/softmax_decoder.hpp"
#include "topiccomment/ops/mean_over_ranks.hpp"

namespace topiccomment::detail {

/// What the decoder starts from, a row for each prompt.
template <std::floating_point T>
struct PromptContext {
  StackState<T> state{};
  Variable<T> summary{};
  Variable<T> bag{};  ///< The PromptBag's context, if there is one.
  std::optional<AttentionMemory<T>> memory{};
  std::optional<LossTerms<T>> topic_loss{};  ///< Of the unpaired documents, in joint training.
};

/// Documents that the topic model trains on in the same step.
struct Unpaired {
  const SparseMatrix<float>* inputs = nullptr;
  const SparseMatrix<float>* targets = nullptr;
  std::span<const std::size_t> rows{};
};

template <Device D>
class WordEncoder {
 public:
  WordEncoder(Parameters<D>& parameters, const ReplySettings& settings)
      : top_(settings.layers - 1),
        embedding_(parameters, "encoder.embedding", {settings.words, settings.hidden}),
        stack_(parameters, "encoder",
               {settings.hidden, settings.hidden, settings.layers, settings.dropout, true}) {}

  PromptContext<Scalar<D>> operator()(Tape<D>& tape, Utterances prompts,
                                      const std::optional<Attention<D>>& attention) const {
    const WordBatch batch = stage_words(tape, prompts);
    const auto read = stack_(tape, embedding_(tape, batch.words), batch.sequences);
    PromptContext<Scalar<D>> context{read.last, read.last[top_].hidden};
    if (attention) context.memory = attention->remember(tape, read.outputs, batch.sequences);
    return context;
  }

 private:
  std::size_t top_;
  Embedding<D> embedding_;
  LstmStack<D> stack_;
};

/// The topic model's encoder, which holds an article of any length. For nvtm+s2s it has the rest of
/// that model too, and one pass serves prompts and unpaired documents.
template <Device D>
class BagEncoder {
 public:
  using T = Scalar<D>;

  BagEncoder(Parameters<D>& parameters, const ReplySettings& settings)
      : settings_(settings),
        encoder_(parameters, "encoder", {settings.bag_words, 2 * settings.hidden, settings.topics}),
        start_(parameters, "encoder.start", {settings.topics, settings.hidden}) {
    if (settings.kind != ModelKind::nvtm_s2s) return;
    topics_.emplace(
        TopicHead{{parameters.device(), std::vector<double>(settings.topics, 1)},
                  {parameters, "posterior", {settings.topics, settings.topics}},
                  {parameters, "topic_decoder", {settings.topics, settings.bag_words}}});
  }

  PromptContext<T> operator()(Tape<D>& tape, Utterances prompts, const Unpaired& unpaired) const {
    const std::size_t count = prompts.size();
    const auto stage = [&](std::size_t rows, auto bag_at) {
      return stage_bags(tape, {rows, settings_.bag_words}, [&](std::size_t row, auto add) {
        for (const auto& entry : bag_at(row)) add(entry.column, entry.value);
      });
    };
    const Variable<T> hidden =
        encoder_(tape, stage(count + unpaired.rows.size(), [&](std::size_t row) {
                   return row < count ? std::span(prompts[row]->bag)
                                      : unpaired.inputs->row(unpaired.rows[row - count]);
                 }));

    PromptContext<T> context{.summary = hidden.slice(0, count)};
    const Variable<T> cell = start_(tape, context.summary);
    std::fill_n(context.state.begin(), settings_.layers, LstmState<T>{tanh(tape, cell), cell});
    if (unpaired.rows.empty()) return context;

    const Gaussian<T> posterior =
        topics_->posterior(tape, hidden.slice(count, unpaired.rows.size()));
    const auto targets = stage(unpaired.rows.size(), [&](std::size_t row) {
      return unpaired.targets->row(unpaired.rows[row]);
    });
    context.topic_loss = {
        mean_over_ranks(tape,
                        topics_->decoder.loss(tape, reparameterize(tape, posterior), targets)),
        mean_over_ranks(tape, topics_->prior.kl(tape, posterior))};
    return context;
  }

  void start_from_frequencies(const D& device, const SparseMatrix<T>& corpus) {
    if (topics_) topics_->decoder.start_from_frequencies(device, corpus);
  }

 private:
  struct TopicHead {
    DirichletPrior<D> prior;
    LogisticNormal<D> posterior;
    SoftmaxDecoder<D> decoder;
  };

  ReplySettings settings_;
  MlpEncoder<D> encoder_;
  Affine<D> start_;
  std::optional<TopicHead> topics_;
};

}  // namespace topiccomment::detail
