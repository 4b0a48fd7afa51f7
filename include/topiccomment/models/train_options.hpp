#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/models/settings.hpp"
#include "topiccomment/text/tokenizer.hpp"

namespace topiccomment {

enum class Preset {
  tuned,  ///< Our settings, scaled to the corpus.
  paper,  ///< Those of Ma, Cui, Wei and Sun (2018).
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
  EncoderKind encoder = EncoderKind::mlp;
  std::optional<double> lambda{};  ///< The weight of the pairs' loss in nvtm_ir.
  double pair_share = 1;           ///< This share of the pairs is used; the rest count as unpaired.

  TokenizerKind tokenizer = TokenizerKind::unicode;
  std::optional<std::string> stemmer{};  ///< A Snowball language, or "" for none.
  std::optional<std::vector<std::string>> stop_words{};
  std::optional<std::size_t> max_terms{};
  std::optional<std::size_t> min_documents{};
  std::optional<double> max_document_share{};

  std::uint64_t seed = 0;
};

namespace detail {

template <Printable T>
void require_within(const char* name, const std::optional<T>& value, double least, double most) {
  if (!value) return;
  const auto number = static_cast<double>(*value);
  require(number >= least && number <= most, name, " must be from ", least, " to ", most, ", not ",
          *value);
}

/// Throws ArgumentError, so that a slip is refused before any text is read.
inline void check(const TrainOptions& options) {
  require_within("topics", options.topics, 2, 2048);
  require_within("hidden", options.hidden, 1, 8192);
  require_within("epochs", options.epochs, 1, 100'000);
  require_within("batch size", options.batch_size, 2, 65'536);
  require_within("learning rate", options.learning_rate, 1e-12, 1000);
  require_within("KL weight", options.kl_weight, 0, 1000);
  require_within("dropout", options.dropout, 0, 0.99);
  require_within("hub penalty", options.hub_penalty, 0, 10);
  require_within("max terms", options.max_terms, 2, 1e7);
  require_within("max document share", options.max_document_share, 1e-9, 1);
  require_within("topic weight", options.topic_weight, 0, 100);
  require_within("lambda", options.lambda, 0, 10'000);
  require_within("pair share", std::optional(options.pair_share), 0, 1);
  require(options.encoder == EncoderKind::mlp || options.model == ModelKind::ir,
          "only the ir model can have the cnn encoder");
  for (const double alpha : options.alpha) require_within("alpha", std::optional(alpha), 1e-6, 1e6);
  require(options.alpha.size() <= 1 || options.alpha.size() == options.topics,
          "alpha needs one value, or one for each of the topics asked for");
}

}  // namespace detail
}  // namespace topiccomment
