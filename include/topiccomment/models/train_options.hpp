#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/models/settings.hpp"
#include "topiccomment/models/trainer.hpp"
#include "topiccomment/text/tokenizer.hpp"

namespace topiccomment {

enum class Preset {
  tuned,  ///< Our settings, scaled to the corpus.
  paper,  ///< Those of the model's paper.
};

/// For the models that reply; docs/replies.md has the presets' values.
struct ReplyTrainOptions {
  std::optional<std::size_t> layers{};
  std::optional<std::size_t> latent{};  ///< The size of the Gaussian vector.
  Prior prior = Prior::conditional;
  bool kl_annealing = false;            ///< The KL's weight rises from 0 through the first epoch.
  std::optional<double> kl_floor{};     ///< A KL of up to this many nats costs nothing.
  std::optional<double> topic_scale{};  ///< Multiplies ltcm's topic logits.
  std::optional<std::size_t> stop_count{};  ///< This many of the commonest words have no topic.
  std::optional<double> l2_weight{};        ///< On ltcm's topics, like the next.
  std::optional<double> angular_weight{};
  std::optional<double> bag_weight{};   ///< On the loss of ltcm's topic model by itself.
  std::optional<double> blind_share{};  ///< Of steps in which the decoder gets the prior's mean.
  double clip_norm = 5;                 ///< 0 for no clipping.
  double validation_share = 0.05;       ///< Of the prompts, up to about 2,000 pairs; 0 for none.
  std::size_t patience = 2;     ///< Epochs with no gain in validation before training stops.
  std::size_t max_length = 50;  ///< Tokens a side.
  std::optional<bool> number_placeholder{};
  bool roman_only = false;  ///< Skips a pair that has a letter of another alphabet.
};

/// Whatever is left unset comes from the preset; docs/models.md has the values.
struct TrainOptions {
  ModelKind model = ModelKind::nvtm;
  Preset preset = Preset::tuned;
  std::optional<std::size_t> topics{};
  std::optional<std::size_t> hidden{};
  std::optional<std::size_t> epochs{};
  std::optional<std::size_t> batch_size{};
  std::optional<double> learning_rate{};
  std::optional<double> kl_weight{};  ///< Its value once annealing ends.
  std::optional<double> dropout{};
  std::optional<double> hub_penalty{};
  std::optional<double> topic_weight{};  ///< In the hybrid scorer.
  std::vector<double> alpha{};           ///< One value for all topics, or one each.
  std::optional<EncoderKind> encoder{};
  /// For nvtm: only the words of each batch compete in the softmax, which makes a step quicker.
  bool sampled_softmax = false;
  std::optional<double> lambda{};  ///< The weight of the pairs' loss in joint training.
  double pair_share = 1;           ///< This share of the pairs is used; the rest count as unpaired.

  TokenizerKind tokenizer = TokenizerKind::unicode;
  std::optional<std::string> stemmer{};  ///< A Snowball language, or "" for none.
  std::optional<std::vector<std::string>> stop_words{};
  std::optional<std::size_t> max_terms{};
  std::optional<std::size_t> min_documents{};
  std::optional<double> max_document_share{};
  WordRules word_rules = WordRules::second;  ///< A checkpoint that is resumed keeps its own.

  std::uint64_t seed = 0;
  ReplyTrainOptions reply{};
  Checkpointing checkpoints{};
  /// Each rank passes its own share of the articles and comments, and the same options. All get the
  /// model that one process would from the shares in the order of the ranks, to rounding.
  Team team{};
};

namespace detail {

template <Printable T>
void require_within(const char* name, const std::optional<T>& value, double least, double most) {
  if (!value) return;
  const auto number = static_cast<double>(*value);
  require(number >= least && number <= most, name, " must be from ", least, " to ", most, ", not ",
          *value);
}

template <std::copyable T>
void take_given(const std::optional<T>& given, T& setting) {
  setting = given.value_or(setting);
}

/// A given rate keeps the shape of the preset's schedule.
inline void take_schedule(const TrainOptions& options, TrainerOptions& trainer) {
  take_given(options.epochs, trainer.epochs);
  trainer.seed = options.seed;
  trainer.checkpoints = options.checkpoints;
  if (Ramp& rate = trainer.learning_rate; options.learning_rate) {
    rate.to *= *options.learning_rate / rate.from;
    rate.from = *options.learning_rate;
  }
}

/// For weights that are trained already: few and gentle steps, so that what they know is kept.
inline void soften_schedule(const TrainOptions& options, TrainerOptions& trainer) {
  if (!options.epochs) trainer.epochs = std::min<std::size_t>(trainer.epochs, 5);
  if (!options.learning_rate) trainer.learning_rate.from /= 5;
  trainer.learning_rate.to = 0;
  trainer.kl_weight = Ramp::constant(trainer.kl_weight.to);
}

inline void check(const ReplyTrainOptions& options) {
  require_within("layers", options.layers, 1, 8);
  require_within("latent size", options.latent, 1, 2048);
  require_within("KL floor", options.kl_floor, 0, 1000);
  require_within("topic scale", options.topic_scale, 1e-3, 1000);
  require_within("L2 weight", options.l2_weight, 0, 1000);
  require_within("angular weight", options.angular_weight, 0, 1000);
  require_within("bag weight", options.bag_weight, 0, 1000);
  require_within("blind share", options.blind_share, 0, 1);
  require_within("clip norm", std::optional(options.clip_norm), 0, 1e6);
  require_within("validation share", std::optional(options.validation_share), 0, 0.5);
  require_within("patience", std::optional(options.patience), 1, 100'000);
  require_within("max length", std::optional(options.max_length), 1, 1000);
}

inline void check_encoder(ModelKind model, EncoderKind encoder) {
  if (encoder == EncoderKind::cnn) {
    require(model == ModelKind::ir, "only the ir model can have the cnn encoder");
  } else if (encoder == EncoderKind::mlp) {
    require(model != ModelKind::lv_s2s && model != ModelKind::ltcm,
            "lv-s2s and ltcm cannot have the mlp encoder");
  } else {
    require(writes_replies(model) && model != ModelKind::nvtm_s2s,
            "only s2s, lv-s2s and ltcm can have the lstm or attention encoder");
  }
}

}  // namespace detail

/// Throws the ArgumentError that training would, so that a slip is refused before any text is read.
inline void check(const TrainOptions& options) {
  detail::require_within("topics", options.topics, 2, 2048);
  detail::require_within("hidden", options.hidden, writes_replies(options.model) ? 2 : 1, 8192);
  detail::require_within("epochs", options.epochs, 1, 100'000);
  detail::require_within("batch size", options.batch_size, 2, 65'536);
  detail::require_within("learning rate", options.learning_rate, 1e-12, 1000);
  detail::require_within("KL weight", options.kl_weight, 0, 1000);
  detail::require_within("dropout", options.dropout, 0, 0.99);
  detail::require_within("hub penalty", options.hub_penalty, 0, 10);
  detail::require_within("max terms", options.max_terms, 2, 1e7);
  detail::require_within("max document share", options.max_document_share, 1e-9, 1);
  detail::require_within("topic weight", options.topic_weight, 0, 100);
  detail::require_within("lambda", options.lambda, 0, 10'000);
  detail::require_within("pair share", std::optional(options.pair_share), 0, 1);
  detail::require_within("seconds between checkpoints",
                         std::optional(options.checkpoints.every_seconds), 0, 1e9);
  if (options.encoder) detail::check_encoder(options.model, *options.encoder);
  detail::require(!options.sampled_softmax || options.model == ModelKind::nvtm,
                  "only the nvtm model has a sampled softmax");
  detail::require(options.team.alone() || options.model != ModelKind::lda,
                  "lda trains in one process, not on several ranks");
  detail::check(options.reply);
  for (const double alpha : options.alpha)
    detail::require_within("alpha", std::optional(alpha), 1e-6, 1e6);
  detail::require(options.alpha.size() <= 1 || options.alpha.size() == options.topics,
                  "alpha needs one value, or one for each of the topics asked for");
}

}  // namespace topiccomment
