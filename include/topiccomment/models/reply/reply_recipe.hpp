#pragma once

// The presets of the models that reply: from what the user asked for to every setting.

#include <algorithm>

#include "topiccomment/models/given_schedule.hpp"
#include "topiccomment/models/reply/reply_objective.hpp"
#include "topiccomment/models/train_options.hpp"

namespace topiccomment::detail {

struct ReplyRecipe {
  ReplySettings network;
  TrainerOptions trainer;
  ReplyLossWeights weights;
  std::size_t batch_size;
};

inline PieceSettings piece_settings(const TrainOptions& options) {
  return {options.tokenizer,
          options.reply.number_placeholder.value_or(options.preset == Preset::paper),
          options.reply.max_length, options.word_rules};
}

inline std::size_t reply_vocabulary_size(const TrainOptions& options) {
  const std::size_t tuned = is_of_first_release(options) ? 5000 : 12'000;
  return options.max_terms.value_or(options.preset == Preset::paper ? 30'000 : tuned);
}

/// How much there is to train on.
struct ReplyCorpusSize {
  std::size_t words;
  std::size_t bag_words;
  std::size_t pairs;
  std::size_t response_tokens;
  std::size_t documents;
};

inline ReplyRecipe paper_reply_recipe() {
  return {.network = {.hidden = 500, .layers = 4, .latent = 64, .topics = 100, .dropout = 0.2},
          .trainer = {.epochs = 10, .learning_rate = {.from = 1e-3, .to = 0, .start = 0.5}},
          .weights = {.l2 = 1e-3, .angular = 1},
          .batch_size = 128};
}

/// About nine million tokens in all. A corpus that is read many times needs dropout. 20,000
/// words or tied embeddings gain nothing at this size.
inline ReplyRecipe tuned_reply_recipe(const TrainOptions& options, const ReplyCorpusSize& corpus) {
  const bool first = is_of_first_release(options);  // whose checkpoints must go on as they began
  const std::size_t tokens = first ? 6'000'000 : 9'000'000;
  const std::size_t epochs = options.epochs.value_or(std::clamp<std::size_t>(
      (tokens + corpus.response_tokens / 2) / corpus.response_tokens, 1, 30));
  ReplyRecipe recipe{
      .network = {.stop_words = std::min<std::size_t>(first ? 100 : 50, corpus.words / 10),
                  .topic_scale = 20,
                  .dropout = epochs > 4 ? 0.2 : 0,
                  .prompt_bag = !first && reply_encoder(options) != EncoderKind::mlp},
      .trainer = {.epochs = epochs,
                  .learning_rate = {.from = 4e-3, .to = 0, .start = 0.3},
                  .kl_floor = first ? 3.5 : 5},
      .weights =
          {.l2 = 0.01, .angular = 1, .bags = 0.25, .blind_share = 0.75, .prompt_dropout = 0.1},
      .batch_size = std::clamp<std::size_t>(corpus.pairs / 64, 16, 64)};
  if (first) recipe.weights = {.l2 = 0.01, .angular = 1, .bags = 0.5, .blind_share = 0.5};
  return recipe;
}

inline ReplyRecipe choose_reply_recipe(const TrainOptions& options, const ReplyCorpusSize& corpus) {
  ReplyRecipe recipe =
      options.preset == Preset::paper ? paper_reply_recipe() : tuned_reply_recipe(options, corpus);
  ReplySettings& network = recipe.network;
  TrainerOptions& trainer = recipe.trainer;
  const ReplyTrainOptions& reply = options.reply;
  network.kind = options.model;
  network.encoder = reply_encoder(options);
  network.prior = reply.prior;
  network.words = corpus.words;
  network.bag_words = corpus.bag_words;
  if (network.encoder == EncoderKind::mlp) network.topics = 100;

  take_given(options.hidden, network.hidden);
  take_given(options.topics, network.topics);
  take_given(options.dropout, network.dropout);
  take_given(options.batch_size, recipe.batch_size);
  take_given(reply.layers, network.layers);
  take_given(reply.latent, network.latent);
  take_given(reply.stop_count, network.stop_words);
  take_given(reply.topic_scale, network.topic_scale);
  take_given(reply.kl_floor, trainer.kl_floor);
  take_given(reply.l2_weight, recipe.weights.l2);
  take_given(reply.angular_weight, recipe.weights.angular);
  take_given(reply.bag_weight, recipe.weights.bags);
  take_given(reply.blind_share, recipe.weights.blind_share);
  take_given(reply.prompt_bag, network.prompt_bag);
  take_given(reply.prompt_dropout, recipe.weights.prompt_dropout);
  recipe.weights.sampled_softmax = samples_softmax(options);
  take_schedule(options, trainer);
  network.stop_words = std::clamp<std::size_t>(network.stop_words, Special::count, corpus.words);
  recipe.batch_size = std::min(recipe.batch_size, corpus.pairs);

  const bool joint = options.model == ModelKind::nvtm_s2s;
  const double weight = options.kl_weight.value_or(1);
  trainer.kl_weight = reply.kl_annealing || joint
                          ? Ramp::annealing(weight, 1 / static_cast<double>(trainer.epochs))
                          : Ramp::constant(weight);
  trainer.adam.clip_norm = reply.clip_norm;
  trainer.patience = reply.patience;
  if (!network.has_latent()) trainer.kl_floor = 0;
  // Eq. 11 adds two sums, and a step takes two means.
  if (joint) {
    recipe.weights.pairs = options.lambda.value_or(1) * static_cast<double>(corpus.pairs) /
                           static_cast<double>(corpus.documents);
  }
  return recipe;
}

}  // namespace topiccomment::detail
