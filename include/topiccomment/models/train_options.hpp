#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/core/checkpoint.hpp"
#include "topiccomment/core/option_table.hpp"
#include "topiccomment/distributed/team.hpp"
#include "topiccomment/models/settings.hpp"
#include "topiccomment/text/tokenizer_settings.hpp"

namespace topiccomment {

enum class Preset {
  tuned,  ///< Our settings, scaled to the corpus.
  paper,  ///< Those of the model's paper.
};

inline constexpr Names<Preset, 2> preset_names{
    {{"tuned", Preset::tuned}, {"paper", Preset::paper}}};

/// For the models that reply; reply/reply_recipe.hpp has the presets' values.
struct ReplyTrainOptions {
  std::optional<std::size_t> layers{};
  std::optional<std::size_t> latent{};
  Prior prior = Prior::conditional;
  bool kl_annealing = false;
  std::optional<double> kl_floor{};
  std::optional<double> topic_scale{};
  std::optional<std::size_t> stop_count{};
  std::optional<double> l2_weight{};
  std::optional<double> angular_weight{};
  std::optional<double> bag_weight{};
  std::optional<double> blind_share{};
  double clip_norm = 5;
  double validation_share = 0.05;
  std::size_t patience = 2;
  std::size_t max_length = 50;
  std::optional<bool> number_placeholder{};
  bool roman_only = false;
  std::optional<bool> prompt_bag{};
  std::optional<double> prompt_dropout{};
};

template <MaybeConst<ReplyTrainOptions> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(options.layers, {"ReplyTrainOptions::layers", "LSTM layers on each side", {1, 8}});
  option(options.latent, {"ReplyTrainOptions::latent", "Size of the Gaussian vector", {1, 2048}});
  option(options.prior,
         {"ReplyTrainOptions::prior", "Whether that vector's prior reads the prompt"}, prior_names);
  option(options.kl_annealing,
         {"ReplyTrainOptions::kl_annealing", "Raise the KL's weight through the first epoch"});
  option(options.kl_floor,
         {"ReplyTrainOptions::kl_floor", "Nats of KL that cost nothing", {0, 1000}});
  option(options.topic_scale,
         {"ReplyTrainOptions::topic_scale", "Multiplies ltcm's topic logits", {1e-3, 1000}});
  option(options.stop_count,
         {"ReplyTrainOptions::stop_count", "How many of the commonest words have no topic"});
  option(options.l2_weight,
         {"ReplyTrainOptions::l2_weight", "Keeps ltcm's topics small", {0, 1000}});
  option(options.angular_weight,
         {"ReplyTrainOptions::angular_weight", "Keeps ltcm's topics apart", {0, 1000}});
  option(options.bag_weight, {"ReplyTrainOptions::bag_weight",
                              "Makes ltcm's topics explain each pair's words",
                              {0, 1000}});
  option(options.blind_share, {"ReplyTrainOptions::blind_share",
                               "Share of steps in which the decoder gets the prior's mean",
                               {0, 1}});
  option(options.clip_norm,
         {"ReplyTrainOptions::clip_norm", "Longest gradient; 0 for no clipping", {0, 1e6}});
  option(options.validation_share, {"ReplyTrainOptions::validation_share",
                                    "Share of the prompts to hold out, up to about 2,000 pairs",
                                    {0, 0.5}});
  option(options.patience,
         {"ReplyTrainOptions::patience", "Stop after this many epochs with no gain", {1, 100'000}});
  option(options.max_length, {"ReplyTrainOptions::max_length", "Tokens a side", {1, 1000}});
  option(options.number_placeholder, {"ReplyTrainOptions::number_placeholder",
                                      "Whether to read every number as <number>: true or false"});
  option(options.roman_only,
         {"ReplyTrainOptions::roman_only", "Skip pairs with letters of another alphabet"});
  option(options.prompt_bag, {"ReplyTrainOptions::prompt_bag",
                              "Whether to read the prompt as a bag of words too: true or false"});
  option(options.prompt_dropout, {"ReplyTrainOptions::prompt_dropout",
                                  "Share of the responses to read with no prompt",
                                  {0, 0.9}});
}

/// Whatever is left unset comes from the preset; topic/recipe.hpp has the values.
struct TrainOptions {
  ModelKind model = ModelKind::nvtm;
  Preset preset = Preset::tuned;
  std::optional<std::size_t> topics{};
  std::optional<std::size_t> hidden{};
  std::optional<std::size_t> epochs{};
  std::optional<std::size_t> batch_size{};
  std::optional<double> learning_rate{};
  std::optional<double> kl_weight{};
  std::optional<double> dropout{};
  std::optional<double> hub_penalty{};
  std::optional<double> topic_weight{};
  std::vector<double> alpha{};
  std::optional<EncoderKind> encoder{};
  std::optional<bool> sampled_softmax{};
  std::optional<double> lambda{};
  double pair_share = 1;

  TokenizerKind tokenizer = TokenizerKind::unicode;
  std::optional<std::string> stemmer{};  ///< In C++, "" stands for none.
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

/// The options that decide the model. A checkpoint names them in this order, which must stay.
template <MaybeConst<TrainOptions> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(options.model, {"TrainOptions::model", "What to train; the last four write replies"},
         model_names);
  option(options.preset, {"TrainOptions::preset", "Supplies every setting not given"},
         preset_names);
  option(options.topics, {"TrainOptions::topics", "Number of topics", {2, 2048}});
  option(
      options.hidden,
      {"TrainOptions::hidden", "Width of the encoder's first layer, or of each LSTM", {1, 8192}});
  option(options.epochs, {"TrainOptions::epochs", "Passes over the corpus", {1, 100'000}});
  option(options.batch_size,
         {"TrainOptions::batch_size", "Documents or pairs a step", {2, 65'536}, "batch"});
  option(options.learning_rate,
         {"TrainOptions::learning_rate", "Adam's rate at the start", {1e-12, 1000}});
  option(options.kl_weight,
         {"TrainOptions::kl_weight", "Weight of the KL term once annealed", {0, 1000}});
  option(options.dropout, {"TrainOptions::dropout", "Dropout on the decoder's input", {0, 0.99}});
  option(
      options.hub_penalty,
      {"TrainOptions::hub_penalty", "How far to push down comments that fit everything", {0, 10}});
  option(options.topic_weight, {"TrainOptions::topic_weight",
                                "Weight of topics beside words in the hybrid scorer",
                                {0, 100}});
  option(options.alpha,
         {"TrainOptions::alpha", "Dirichlet prior: one value, or one for each topic", {1e-6, 1e6}});
  option(options.encoder,
         {"TrainOptions::encoder", "What reads the text, for ir and the models that reply"},
         encoder_names);
  option(options.sampled_softmax,
         {"TrainOptions::sampled_softmax",
          "Let only some words compete at each step, as the tuned preset does",
          {},
          {},
          "full-softmax"});
  option(
      options.lambda,
      {"TrainOptions::lambda", "Weight of the pairs' loss in nvtm+ir and nvtm+s2s", {0, 10'000}});
  option(options.pair_share, {"TrainOptions::pair_share",
                              "Use only this share of the pairs; the rest count as unpaired",
                              {0, 1}});
  option(options.tokenizer, {"TrainOptions::tokenizer", "How to find words"}, tokenizer_names);
  option(options.stemmer, {"TrainOptions::stemmer", "A Snowball language, or none"});
  option(options.stop_words, {"TrainOptions::stop_words", "Words to drop"});
  option(options.max_terms, {"TrainOptions::max_terms", "Size of the vocabulary", {2, 1e7}});
  option(options.min_documents,
         {"TrainOptions::min_documents", "Drop words in fewer documents than this"});
  option(options.max_document_share, {"TrainOptions::max_document_share",
                                      "Drop words in more than this share of documents",
                                      {1e-9, 1}});
  option(options.seed, {"TrainOptions::seed", "The same seed gives the same model"});
  for_each_option(options.reply, option);
}

namespace detail {

/// Release 0.1.0's checkpoints and models, which its word rules tell, go on as they were trained.
inline bool is_of_first_release(const TrainOptions& options) {
  return options.word_rules == WordRules::first;
}

inline bool uses_word_vectors(const TrainOptions& options) {
  return options.preset == Preset::tuned && !is_of_first_release(options) &&
         (options.model == ModelKind::nvtm || options.model == ModelKind::nvtm_ir);
}

/// It is nvtm's default because, on three corpora, it ranks within 0.01 nDCG@10 of the full one.
inline bool samples_softmax(const TrainOptions& options) {
  return options.sampled_softmax.value_or(
      options.preset == Preset::tuned && !is_of_first_release(options) &&
      (options.model == ModelKind::nvtm || writes_replies(options.model)));
}

inline EncoderKind reply_encoder(const TrainOptions& options) {
  if (options.encoder) return *options.encoder;
  if (options.model == ModelKind::nvtm_s2s) return EncoderKind::mlp;
  const bool attends = options.preset == Preset::tuned && !is_of_first_release(options);
  return attends ? EncoderKind::attention : EncoderKind::lstm;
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
template <std::same_as<TrainOptions> Options = TrainOptions>
void check(const Options& options) {
  detail::require_within_limits(options);
  detail::require_within_limits(options.checkpoints);
  detail::require(options.hidden != 1U || !writes_replies(options.model),
                  Option{"TrainOptions::hidden"}, " must be at least 2 for a model that replies");
  if (options.encoder) detail::check_encoder(options.model, *options.encoder);
  detail::require(options.sampled_softmax != true || options.model == ModelKind::nvtm ||
                      writes_replies(options.model),
                  "only nvtm and the models that reply have a sampled softmax");
  detail::require(options.reply.prompt_bag != true || !writes_replies(options.model) ||
                      detail::reply_encoder(options) != EncoderKind::mlp,
                  Option{"ReplyTrainOptions::prompt_bag"},
                  " is for the lstm and attention encoders: the mlp encoder reads a bag already");
  detail::require(options.team.alone() || options.model != ModelKind::lda,
                  "lda trains in one process, not on several ranks");
  detail::require(options.alpha.size() <= 1 || options.alpha.size() == options.topics,
                  "alpha needs one value, or one for each of the topics asked for");
}

}  // namespace topiccomment
