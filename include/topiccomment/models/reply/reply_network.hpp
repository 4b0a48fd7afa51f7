#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "topiccomment/models/reply/prompt_bag.hpp"
#include "topiccomment/models/reply/prompt_encoders.hpp"
#include "topiccomment/models/reply/reply_latent.hpp"
#include "topiccomment/nn/gaussian_softmax.hpp"
#include "topiccomment/ops/gated_softmax_loss.hpp"
#include "topiccomment/ops/sigmoid_loss.hpp"

namespace topiccomment::detail {

/// The networks of Wen and Luong (2018). All read a prompt and write with an LSTM:
///
///     s2s     prompt -> decoder -> softmax
///     lv-s2s  the decoder also reads a Gaussian sample at every step
///     ltcm    the sample becomes topic logits, which a gate adds to the softmax's
template <Device D>
class ReplyNetwork {
 public:
  using T = Scalar<D>;

  /// The decoder's pass over given responses.
  struct Reading {
    WordBatch batch;
    Sequences askers;    ///< The words, by their prompt.
    Variable<T> hidden;  ///< A row for each word.
  };

  /// What the decoder gets beside each word, and the same at every step of a reply.
  struct Steady {
    Sequences askers;   ///< The rows, by their prompt.
    Variable<T> input;  ///< Empty for a model that has none, like the next.
    Variable<T> bag;
  };

  /// The terms of minus the lower bound (Eq. 6 and 8).
  struct Bound {
    Sequences responses;
    Variable<T> words;   ///< A row for each word, with its gate's loss.
    Variable<T> kl;      ///< A row for each response.
    Variable<T> latent;  ///< The sample, if the model has one.
    std::optional<LossTerms<T>> topic_loss;
  };

  ReplyNetwork(const D& device, const ReplySettings& settings, std::uint64_t seed = 0)
      : settings_(settings),
        parameters_(device, seed),
        embedding_(parameters_, "decoder.embedding", {settings.words, settings.hidden}),
        decoder_(
            parameters_, "decoder",
            {settings.hidden + steady_size(), settings.hidden, settings.layers, settings.dropout}),
        output_(parameters_
                    .add("output.weight", {settings.hidden, settings.words},
                         glorot({settings.hidden, settings.words}))
                    .variable()),
        output_bias_(parameters_.add("output.bias", {1, settings.words}).variable()) {
    if (settings.encoder == EncoderKind::mlp) {
      bag_encoder_.emplace(parameters_, settings);
    } else {
      word_encoder_.emplace(parameters_, settings);
    }
    if (settings.encoder == EncoderKind::attention)
      attention_.emplace(parameters_, "attention", settings.hidden);
    if (settings.has_latent()) latent_.emplace(parameters_, settings);
    if (settings.prompt_bag) prompt_bag_.emplace(parameters_, settings);
    if (settings.kind != ModelKind::ltcm) return;
    topics_.emplace(
        parameters_, "topics",
        typename GaussianSoftmax<D>::Sizes{settings.latent, settings.topics, settings.words},
        settings.topic_scale);
    topic_bias_ = parameters_.add("topics.bias", {1, settings.words}).variable();
    gate_.emplace(parameters_, "gate", Shape{settings.hidden, 1});
  }

  PromptContext<T> encode(Tape<D>& tape, Utterances prompts, const Unpaired& unpaired = {}) const {
    if (bag_encoder_) return (*bag_encoder_)(tape, prompts, unpaired);
    PromptContext<T> context = (*word_encoder_)(tape, prompts, attention_);
    if (!prompt_bag_) return context;
    context.bag = prompt_bag_->context(tape, prompts);
    context.summary = add(tape, context.summary, context.bag);
    return context;
  }

  /// Empty if the model has no latent vector.
  Gaussian<T> prior(Tape<D>& tape, const PromptContext<T>& context) const {
    return latent_ ? latent_->prior(tape, context.summary) : Gaussian<T>{};
  }

  /// Row r has the latent vector `latent_rows[r]`.
  Steady steady(Tape<D>& tape, const PromptContext<T>& context, const Sequences& askers,
                Variable<T> latent, Ids latent_rows) const {
    Steady result{askers, {}, {}};
    if (bag_encoder_) result.input = gather_rows(tape, context.summary, askers.owners);
    if (settings_.kind == ModelKind::lv_s2s) result.input = gather_rows(tape, latent, latent_rows);
    if (prompt_bag_) result.bag = gather_rows(tape, context.bag, askers.owners);
    return result;
  }

  /// Reads the vectors of some words, from `state`.
  typename LstmStack<D>::Result advance(Tape<D>& tape, Variable<T> words, const Sequences& layout,
                                        const StackState<T>& state, const Steady& steady,
                                        const PromptContext<T>& context) const {
    if (steady.input.cols() > 0) words = concat(tape, words, steady.input);
    auto result = decoder_(tape, words, layout, &state);
    if (attention_)
      result.outputs = (*attention_)(tape, result.outputs, steady.askers, *context.memory);
    if (prompt_bag_) result.outputs = add(tape, result.outputs, steady.bag);
    result.outputs = dropout(tape, result.outputs, settings_.dropout);
    return result;
  }

  /// `latent` has a row for each prompt. Each prompt has one response, unless `prompt_of` gives
  /// each response's, in rising order.
  Reading read(Tape<D>& tape, const PromptContext<T>& context, Utterances responses,
               Variable<T> latent, Ids prompt_of = {}) const {
    const WordBatch batch = stage_words(tape, responses);
    Sequences askers = batch.sequences;
    StackState<T> state = context.state;
    if (!prompt_of.empty()) {
      std::vector<std::uint32_t> lengths(context.summary.rows());
      for (std::size_t r = 0; r < responses.size(); ++r)
        lengths[prompt_of[r]] += static_cast<std::uint32_t>(batch.sequences.length(r));
      askers = sequences(tape, lengths);
      for (std::size_t l = 0; l < settings_.layers; ++l)
        state[l] = gather_rows(tape, state[l], prompt_of);
    }
    const Steady beside = steady(tape, context, askers, latent, askers.owners);
    const Ids before = previous_words(tape, batch);
    const Variable<T> previous = word_products_
                                     ? gather_rows(tape, Variable<T>{word_products(), {}}, before)
                                     : embedding_(tape, before);
    return {batch, askers,
            advance(tape, previous, batch.sequences, state, beside, context).outputs};
  }

  /// The cross-entropy of each word, with the gate as `open` says.
  Variable<T> word_losses(Tape<D>& tape, const Reading& reading, const TopicGate<T>& gate,
                          const CompetingWords& competing = {}) const {
    const Ids words = reading.batch.words;
    const auto targets = tape.template host_array<std::uint32_t>(words.size());
    for (std::size_t i = 0; i < words.size(); ++i) targets[i] = competing.column(words[i]);
    return gated_softmax_loss(tape, reading.hidden, reading.askers,
                              competing.columns_of(tape, output_),
                              competing.corrected(tape, output_bias_), targets, gate);
  }

  /// Whether each word gets the gated logits. ltcm's gate is open at its topic words, and the
  /// other models have none to shut.
  Ids open_at(Tape<D>& tape, Ids words) const {
    if (!topics_ && !prompt_bag_) return {};
    const auto open = tape.template host_array<std::uint32_t>(words.size());
    for (std::size_t i = 0; i < words.size(); ++i)
      open[i] = !topics_ || settings_.is_topic_word(words[i]);
    return open;
  }

  /// From one sample of the posterior. The gate is observed: open at each topic word. With `blind`,
  /// the decoder gets the prior's mean in place of the sample.
  Bound bound(Tape<D>& tape, const Exchanges& batch, const Unpaired& unpaired = {},
              bool blind = false, const CompetingWords& competing = {}) const {
    const PromptContext<T> context = encode(tape, batch.prompts, unpaired);
    const Gaussian<T> expected = prior(tape, context);
    Variable<T> sample;
    Variable<T> kl = tape.zeros({batch.prompts.size(), 1});
    if (latent_) {
      const Gaussian<T> posterior = latent_->posterior(tape, batch.prompts, batch.responses);
      sample = reparameterize(tape, posterior);
      kl = gaussian_kl(tape, posterior, expected);
    }
    const Variable<T> latent = blind ? expected.mean : sample;
    const Reading reading = read(tape, context, batch.responses, latent);
    const TopicGate<T> gate{gated_logits(tape, batch.prompts, latent, competing),
                            open_at(tape, reading.batch.words)};
    Variable<T> words = word_losses(tape, reading, gate, competing);
    if (gate_)
      words = add(tape, words, sigmoid_loss(tape, gate_logits(tape, reading.hidden), gate.open));
    return {reading.batch.sequences, words, kl, sample, context.topic_loss};
  }

  /// What an open gate adds to the logits: ltcm's topics and the copy bias. It has a row for each
  /// prompt and latent vector, and is empty for a model with neither.
  Variable<T> gated_logits(Tape<D>& tape, Utterances prompts, Variable<T> latent,
                           const CompetingWords& competing = {}) const {
    if (!topics_ && !prompt_bag_) return {};
    const Variable<T> logits =
        topics_ ? add_bias(tape, topics_of(tape, competing).word_logits(tape, latent),
                           competing.columns_of(tape, topic_bias_))
                : tape.zeros({prompts.size(), competing.count(settings_.words)});
    if (prompt_bag_) prompt_bag_->add_copy_bias(tape, prompts, competing, logits);
    return logits;
  }

  /// ltcm's topic model, as if the competing words were its vocabulary.
  GaussianSoftmax<D> topics_of(Tape<D>& tape, const CompetingWords& competing) const {
    return topics_->narrowed([&](Variable<T> beta) { return competing.columns_of(tape, beta); },
                             [&](Variable<T> bias) { return competing.corrected(tape, bias); });
  }

  /// Empty but for ltcm.
  Variable<T> gate_logits(Tape<D>& tape, Variable<T> hidden) const {
    return gate_ ? (*gate_)(tape, hidden) : Variable<T>{};
  }

  /// Starts the output's bias at the log of how often responses use each word. ltcm starts out
  /// knowing that an open gate means a topic word, and a shut one a stop word.
  void start_from_frequencies(std::span<const double> uses) {
    std::vector<T> logs;
    for (const double count : uses) logs.push_back(std::log(static_cast<T>(1 + count)));
    if (topics_) {
      constexpr T gap = 8;
      std::vector<T> opened(logs.size());
      std::vector<T> background(logs.size(), -gap);
      for (std::uint32_t word = 0; word < logs.size(); ++word) {
        if (word >= settings_.stop_words) background[word] = logs[word];
        if (!settings_.is_topic_word(word)) continue;
        logs[word] -= gap;
        opened[word] = 2 * gap;
      }
      device().upload(topic_bias_.value.data, std::span(opened));
      device().upload(topics_->background().data, std::span(background));
    }
    device().upload(output_bias_.value.data, std::span(logs));
  }

  /// Ends training. Each word's product with the decoder's input weights is looked up from now on,
  /// which spares a third of a step's arithmetic, unless the table would be large.
  void freeze() {
    constexpr std::size_t largest_table = std::size_t{1} << 23;
    const std::size_t size = settings_.words * LstmPart::gates * settings_.hidden;
    if (word_products_ || steady_size() > 0 || size > largest_table) return;
    word_products_.emplace(zeros<T>(device(), size));
    decoder_.first_layer().multiply_ahead(device(), embedding_.table(), word_products());
  }

  const ReplySettings& settings() const { return settings_; }
  const D& device() const { return parameters_.device(); }
  Parameters<D>& parameters() { return parameters_; }
  const Parameters<D>& parameters() const { return parameters_; }
  /// What `advance` takes for each word.
  MatrixView<const T> word_vectors() const {
    if (word_products_) return word_products();
    return embedding_.table();
  }
  MatrixView<const T> word_weights() const { return output_.value; }
  MatrixView<const T> word_bias() const { return output_bias_.value; }
  const std::optional<GaussianSoftmax<D>>& topics() const { return topics_; }
  std::optional<BagEncoder<D>>& bag_encoder() { return bag_encoder_; }

 private:
  std::size_t steady_size() const {
    if (settings_.encoder == EncoderKind::mlp) return settings_.topics;
    return settings_.kind == ModelKind::lv_s2s ? settings_.latent : 0;
  }

  MatrixView<T> word_products() const {
    return {word_products_->data(), settings_.words, LstmPart::gates * settings_.hidden};
  }

  ReplySettings settings_;
  Parameters<D> parameters_;
  Embedding<D> embedding_;
  LstmStack<D> decoder_;
  Variable<T> output_;
  Variable<T> output_bias_;
  std::optional<WordEncoder<D>> word_encoder_;
  std::optional<BagEncoder<D>> bag_encoder_;
  std::optional<Attention<D>> attention_;
  std::optional<ReplyLatent<D>> latent_;
  std::optional<PromptBag<D>> prompt_bag_;
  std::optional<GaussianSoftmax<D>> topics_;
  /// What all topics share. Theta sums to 1, so it is a part of beta, but one that is not
  /// penalised.
  Variable<T> topic_bias_;
  std::optional<Affine<D>> gate_;
  std::optional<DeviceBuffer<T, D>> word_products_;
};

}  // namespace topiccomment::detail
