#pragma once

// The presets: from what the user asked for to every setting.

#include <algorithm>
#include <cmath>

#include "topiccomment/models/given_schedule.hpp"
#include "topiccomment/models/topic/pair_objectives.hpp"
#include "topiccomment/models/train_options.hpp"
#include "topiccomment/models/vocabulary_recipe.hpp"
#include "topiccomment/text/lexicon.hpp"
#include "topiccomment/text/weighting.hpp"

namespace topiccomment::detail {

/// Every choice that training makes, with nothing left open.
struct Recipe {
  NetworkSettings network;
  TrainerOptions trainer;
  std::size_t batch_size = 0;
  Weighting inputs = Weighting::counts;
  Weighting targets = Weighting::counts;
  Representation representation = Representation::hidden;
  bool sampled_softmax = false;
  double contrast_weight = 0;  ///< Of the contrastive term, which only word vectors have.
  double hub_penalty = 0;      ///< The topic scorer's.
  PairOptions pairs{};
};

inline TermScheme term_scheme(const TrainOptions& options) {
  if (options.model == ModelKind::bm25) return TermScheme::bm25;
  return options.model == ModelKind::tfidf && options.preset == Preset::paper ? TermScheme::plain
                                                                              : TermScheme::tuned;
}

inline Recipe paper_recipe() {
  return {.network = {.hidden = 512, .topics = 100, .word_bias = false},
          .trainer = {.epochs = 20,
                      .learning_rate = Ramp::constant(5e-5),
                      .kl_weight = Ramp::annealing(1, 0.95)},
          .batch_size = 64};
}

inline Recipe tuned_recipe(ModelKind kind) {
  Recipe recipe{.network = {.hidden = 256},
                .trainer = {.learning_rate = {.from = 5e-3, .to = 0, .start = 0.5},
                            .kl_weight = Ramp::annealing(1, 0.2)},
                .inputs = Weighting::tf_idf,
                .targets = Weighting::log_counts,
                .representation = Representation::posterior_mean,
                .hub_penalty = 0.5,
                .pairs = {.word_dropout = 0.5F, .weight = 10}};
  if (kind == ModelKind::prodlda) {
    recipe.network.hidden = 100;
    recipe.network.dropout = 0.6;
    recipe.trainer.learning_rate.from = 2e-3;
    recipe.trainer.adam.beta1 = 0.99;
  }
  return recipe;
}

/// The choices that do not depend on the corpus.
inline Recipe base_recipe(const TrainOptions& options) {
  Recipe recipe = options.preset == Preset::paper ? paper_recipe() : tuned_recipe(options.model);
  recipe.network.kind = options.model;
  recipe.sampled_softmax = samples_softmax(options);
  // The contrastive term reaches words outside the sample, so it needs a whole gradient.
  recipe.network.sampled_softmax = recipe.sampled_softmax && !uses_word_vectors(options);
  recipe.network.encoder = options.encoder.value_or(EncoderKind::mlp);
  if (options.model == ModelKind::lda) {
    recipe.network.alpha = {0.1};
    recipe.inputs = Weighting::counts;
    recipe.representation = Representation::posterior_mean;
  }
  if (uses_word_vectors(options)) {
    recipe.representation = Representation::word_vectors;
    recipe.contrast_weight = 50;
    recipe.pairs.weight = 100;
  }
  return recipe;
}

/// A topic needs some 50 documents, and a growing site returns to its subjects more often than it
/// finds new ones. Topics beyond its subjects would name nothing.
inline std::size_t usual_topics(const TrainOptions& options, std::size_t documents) {
  std::size_t topics = documents / 50;
  if (!is_of_first_release(options))
    topics = std::min(topics, static_cast<std::size_t>(0.8 * std::sqrt(documents)));
  return std::clamp<std::size_t>(topics, 4, 100);
}

/// About the same number of steps on any corpus, unless that would be very many passes or few.
inline void scale_to_corpus(Recipe& recipe, const TrainOptions& options, std::size_t documents,
                            std::size_t examples) {
  std::size_t steps = uses_word_vectors(options) ? 3000 : 4000;
  if (options.model == ModelKind::ir) steps = options.encoder == EncoderKind::cnn ? 900 : 2000;
  recipe.batch_size = std::clamp<std::size_t>(examples / 32, 64, 256);
  if (options.model == ModelKind::lda) {
    steps = 300;
    recipe.batch_size *= 8;
  }
  recipe.network.topics = usual_topics(options, documents);
  const std::size_t steps_an_epoch =
      ceil_div(examples, options.batch_size.value_or(recipe.batch_size));
  std::size_t most_epochs = 100;
  // After some 30 passes, and 300 steps, word vectors only learn the documents by heart.
  if (uses_word_vectors(options))
    most_epochs = std::clamp<std::size_t>(ceil_div(300, steps_an_epoch), 30, 100);
  recipe.trainer.epochs = std::clamp<std::size_t>(ceil_div(steps, steps_an_epoch), 2, most_epochs);
}

inline Recipe choose_recipe(const TrainOptions& options, Shape corpus, std::size_t pairs = 0) {
  Recipe recipe = base_recipe(options);
  const std::size_t examples = options.model == ModelKind::ir ? pairs : corpus.rows;
  if (options.preset == Preset::tuned) scale_to_corpus(recipe, options, corpus.rows, examples);
  take_given(options.topics, recipe.network.topics);
  take_given(options.hidden, recipe.network.hidden);
  take_given(options.dropout, recipe.network.dropout);
  take_given(options.kl_weight, recipe.trainer.kl_weight.to);
  take_given(options.lambda, recipe.pairs.weight);
  take_schedule(options, recipe.trainer);
  if (!options.alpha.empty()) recipe.network.alpha = options.alpha;
  recipe.batch_size = std::min(options.batch_size.value_or(recipe.batch_size), examples);
  recipe.network.words = corpus.cols;
  recipe.pairs.batch_size = std::min(recipe.batch_size, pairs);
  if (options.model == ModelKind::nvtm_ir) {
    // Eq. 11 adds two sums, and a step takes two means. Fewer pairs also need a smaller batch.
    constexpr std::size_t enough_negatives = 64;
    recipe.pairs.weight *= static_cast<double>(pairs) / static_cast<double>(corpus.rows);
    recipe.pairs.batch_size =
        std::min(recipe.pairs.batch_size,
                 std::max(enough_negatives, recipe.batch_size * pairs / corpus.rows));
  }
  recipe.pairs.representation = recipe.representation;
  return recipe;
}

}  // namespace topiccomment::detail
