#pragma once

// Going on from a trained model, on new text.

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>

#include "topiccomment/models/train_model.hpp"
#include "topiccomment/models/train_reply_model.hpp"

namespace topiccomment {

/// Throws the ArgumentError that train_further would for a setting of the network or its words.
inline void check_keeps_network(const TrainOptions& options) {
  const ReplyTrainOptions& reply = options.reply;
  const ReplyTrainOptions usual;
  detail::require(
      !options.topics && !options.hidden && !options.encoder && options.alpha.empty() &&
          !options.dropout && !options.stemmer && !options.stop_words && !options.max_terms &&
          !options.min_documents && !options.max_document_share && !reply.layers && !reply.latent &&
          !reply.topic_scale && !reply.stop_count && !reply.number_placeholder &&
          !reply.prompt_bag && reply.prior == usual.prior && reply.max_length == usual.max_length,
      "a model that is trained further keeps its network and its words, so their settings "
      "cannot be given");
}

namespace detail {

/// Stands for a network's weights in a checkpoint.
template <Device D>
std::uint64_t weights_key(const Parameters<D>& parameters) {
  const Matrix<float> first = to_host(parameters.device(), (*parameters.begin())->value());
  const auto bytes = std::as_bytes(first.view().elements());
  return term_key({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

/// What new documents add to a lexicon.
struct WordCounts {
  void add(TokenizedText& document) {
    std::vector<Token>& tokens = document.tokens;
    std::ranges::sort(tokens, {}, &Token::key);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      document_frequency[tokens[i].key] += i == 0 || tokens[i].key != tokens[i - 1].key;
      if (tokens[i].second) continue;
      ++words;
      unknown += !tokens[i].in_vocabulary();
    }
  }

  void write(MessageWriter& message) const {
    message.value(words);
    message.value(unknown);
    for (const auto& [key, count] : document_frequency) message.value(std::array{key, count});
  }

  /// Adds what another wrote.
  void add(MessageReader& message) {
    words += message.value<std::size_t>();
    unknown += message.value<std::size_t>();
    while (!message.done()) {
      const auto [key, count] = message.value<std::array<std::uint64_t, 2>>();
      document_frequency[key] += count;
    }
  }

  std::unordered_map<std::uint64_t, std::uint64_t> document_frequency;
  std::size_t words = 0;
  std::size_t unknown = 0;  ///< Of those, how many are outside the vocabulary.
};

/// The old model's words, with the new documents counted into its lexicon.
template <FloatDevice D>
ModelParts<D> update_words(const ModelParts<D>& old, const SpreadCorpus& documents,
                           const Callbacks& callbacks) {
  WordCounts counts;
  const std::span<const Passage> mine = documents.mine();
  in_chunks("counting words", mine.size(), callbacks, [&](std::size_t first, std::size_t count) {
    for (TokenizedText& document : old.tokenize(mine.subspan(first, count))) counts.add(document);
  });
  documents.all_reduce(counts);
  auto& [document_frequency, words, unknown] = counts;
  for (std::size_t i = 0; i < old.lexicon.keys.size(); ++i)
    document_frequency[old.lexicon.keys[i]] += old.lexicon.document_frequencies[i];

  require<InputError>(words > 0, "there is no word to learn from in the ", documents.size(),
                      " documents");
  if (old.topics && 4 * unknown > words) {
    warn(callbacks, 100 * unknown / words,
         "% of the new words are outside the model's vocabulary, and can join no topic; training "
         "anew on all the text would take them in");
  }
  ModelParts<D> model{old.device, old.kind, old.vocabulary, old.lexicon};
  model.lexicon.documents += documents.size();
  model.lexicon.keep({document_frequency.begin(), document_frequency.end()});
  return model;
}

}  // namespace detail

/// A copy of `model` trained further on new text, which may include some of the old. It keeps the
/// network, the vocabulary and each topic's number; new words count in the lexical and hybrid
/// scores, but join no topic. Indexes must be made again. `options.model`, `preset`, `tokenizer`
/// and `word_rules` are ignored.
///
/// Throws as train_model does, and ArgumentError for a setting of the network or its words.
template <FloatDevice D>
Model<D> train_further(const Model<D>& model, std::span<const Article> articles,
                       std::span<const Comment> comments, TrainOptions options = {},
                       const Callbacks& callbacks = {}) {
  const detail::ModelParts<D>& old = model.parts();
  check_keeps_network(options);
  options.model = old.kind;
  options.word_rules = old.vocabulary.tokenizer().rules;
  check(options);
  const detail::TrainingCorpus corpus(articles, comments, options);
  const detail::SpreadCorpus& documents = corpus.documents();
  detail::ModelParts<D> parts = detail::update_words(old, documents, callbacks);
  if (!old.topics) return Model<D>(std::move(parts));

  options.encoder = old.topics->settings.encoder;
  options.preset =
      old.topics->space.representation == Representation::hidden ? Preset::paper : Preset::tuned;
  Matrix<float> embeddings =
      corpus.article_vectors(detail::ArticleSample::most_articles, old.vector_length());
  const auto* weights = old.topics->parameters();
  const Callbacks marked = detail::for_run(
      callbacks, corpus, options, weights ? detail::weights_key(*weights) : old.lexicon.documents);
  const detail::PairSplit pairs = detail::split_pairs(corpus, options, false, callbacks);
  const auto& topics = parts.topics.emplace(detail::train_topics_further(
      *old.topics, parts.vocabulary, documents, pairs.training, options, marked));
  parts.articles = detail::sample_articles(parts, topics, pairs.other_articles);
  parts.articles.embeddings = std::move(embeddings);
  parts.articles.top_up(old.articles);
  parts.substance_first = options.preset == Preset::tuned;
  parts.topic_hub_penalty = static_cast<float>(options.hub_penalty.value_or(old.topic_hub_penalty));
  parts.mix = {static_cast<float>(options.topic_weight.value_or(old.mix.topic_weight)),
               static_cast<float>(options.hub_penalty.value_or(old.mix.hub_penalty))};
  return Model<D>(std::move(parts));
}

/// The same for a model that replies, to which new words are unknown. Here `options.preset` does
/// choose the schedule and the loss's weights.
template <FloatDevice D>
ReplyModel<D> train_further(const ReplyModel<D>& model, std::span<const Article> articles,
                            std::span<const Comment> comments, TrainOptions options = {},
                            const Callbacks& callbacks = {}) {
  check_keeps_network(options);
  options.model = model.kind();
  options.word_rules = model.reader().words.settings().rules;
  options.encoder = model.network().settings().encoder;
  check(options);
  const detail::TrainingCorpus corpus(articles, comments, options);
  const Callbacks marked = detail::for_run(callbacks, corpus, options,
                                           detail::weights_key(model.network().parameters()));
  const detail::PairedDocuments paired = detail::choose_pairs(corpus, options, callbacks);
  return detail::train_replies(model.device(), model.reader(), paired, corpus.documents(), options,
                               marked, &model);
}

}  // namespace topiccomment
