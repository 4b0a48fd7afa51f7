#pragma once

#include <span>
#include <vector>

#include "topiccomment/models/scoring/fit_mix.hpp"
#include "topiccomment/models/topic/train_topics.hpp"
#include "topiccomment/models/training_run.hpp"
#include "topiccomment/text/build_vocabulary.hpp"

namespace topiccomment {
namespace detail {

/// Where each pair goes: to the learner, or to the fitting of the mix.
struct PairSplit {
  std::vector<Pair> training;  ///< Positions in the articles followed by the comments.
  HeldOut held_out;
  FetchedDocuments other_articles;  ///< A sample of those not held out, paired or not.
};

/// Keeps `options.pair_share` of the pairs. With `hold_out`, a tenth of their articles are set
/// aside.
inline PairSplit split_pairs(const TrainingCorpus& corpus, const TrainOptions& options,
                             bool hold_out, const Callbacks& callbacks) {
  constexpr std::size_t fewest_articles = 20;
  constexpr std::size_t most_articles = 400;
  constexpr std::size_t most_comments_each = 40;
  const SpreadCorpus& documents = corpus.documents();
  const std::vector<Discussion> discussions =
      share_of(corpus.discussions(callbacks), options.pair_share, options.seed);

  const std::size_t stride = std::max<std::size_t>(10, ceil_div(discussions.size(), most_articles));
  hold_out = hold_out && discussions.size() >= stride * fewest_articles;
  PairSplit split;
  std::vector<std::size_t> held_articles;
  std::vector<std::size_t> held_comments;
  for (std::size_t d = 0; d < discussions.size(); ++d) {
    const auto& [article, own] = discussions[d];
    if (!hold_out || d % stride != 0) {
      for (const std::size_t c : own) split.training.push_back({article, documents.articles() + c});
      continue;
    }
    for (const std::size_t c : evenly_spaced<std::size_t>(own, most_comments_each)) {
      held_comments.push_back(documents.articles() + c);
      split.held_out.owners.push_back(held_articles.size());
    }
    held_articles.push_back(article);
  }
  split.held_out.articles = documents.fetch(held_articles);
  split.held_out.comments = documents.fetch(held_comments);

  std::vector<std::size_t> others;
  for (std::size_t a = 0; a < documents.articles(); ++a) {
    if (!std::ranges::binary_search(held_articles, a)) others.push_back(a);
  }
  split.other_articles =
      documents.fetch(evenly_spaced<std::size_t>(others, ArticleSample::most_articles));
  return split;
}

/// A model that has its words, and no topics yet.
template <FloatDevice D>
ModelParts<D> learn_words(const D& device, const SpreadCorpus& documents,
                          const TrainOptions& options, const Callbacks& callbacks) {
  const VocabularyOptions chosen = vocabulary_options(options, documents.size());
  CountedTerms counted = count_terms(device.host_threads(), documents, chosen, callbacks);
  require<InputError>(has_topics(options.model) || !counted.terms.empty(),
                      "there is no word to learn from: the ", documents.size(),
                      " documents given are empty or hold only stop words");
  Lexicon lexicon{term_scheme(options), documents.size()};
  lexicon.learn(counted.terms);
  ModelParts<D> model{device, options.model,
                      choose_vocabulary(std::move(counted), chosen, documents.size()),
                      std::move(lexicon)};

  const bool has_comments = documents.articles() < documents.size();
  const auto sample =
      model.tokenize(documents.sample(4096, has_comments ? documents.articles() : 0));
  std::size_t tokens = 1;
  for (const TokenizedText& document : sample) tokens += document.tokens.size();
  model.lexicon.mean_comment_length =
      static_cast<float>(tokens) / static_cast<float>(std::max<std::size_t>(sample.size(), 1));
  return model;
}

template <FloatDevice D>
ArticleSample sample_articles(const ModelParts<D>& model, const TopicEncoder<D>& topics,
                              std::span<const Passage> articles) {
  std::vector<TokenizedText> documents = model.tokenize(articles);
  std::erase_if(documents,
                [](const TokenizedText& document) { return !document.has_known_word(); });
  ArticleSample sample{topics.embed(documents, model.vocabulary), {}};
  for (const TokenizedText& document : documents)
    sample.terms.add(model.lexicon.article_gist(document));
  sample.terms.finish();
  return sample;
}

}  // namespace detail

/// Trains any model that finds comments. Either list may be empty, and only `ir` and `nvtm_ir` need
/// pairs: a comment is paired with the article whose id is its article_id. Given some 200 paired
/// articles or more, a part of them is held out to fit the hybrid scorer's mix.
///
/// Throws ArgumentError for a setting out of range, InputError if too little text is usable or the
/// checkpoint to resume is another run's, TrainingError if the loss stops being finite, and
/// Cancelled.
template <FloatDevice D>
Model<D> train_model(const D& device, std::span<const Article> articles,
                     std::span<const Comment> comments, const TrainOptions& given = {},
                     const Callbacks& callbacks = {}) {
  const TrainOptions options = detail::as_resumed(given);
  check(options);
  detail::require(!writes_replies(options.model),
                  "a model that writes replies is trained by train_reply_model");
  const detail::TrainingCorpus corpus(articles, comments, options);
  const detail::SpreadCorpus& documents = corpus.documents();
  Matrix<float> embeddings = corpus.article_vectors(detail::ArticleSample::most_articles);
  const Callbacks marked = detail::for_run(callbacks, corpus, options);
  detail::ModelParts<D> model = detail::learn_words(device, documents, options, callbacks);
  if (!detail::has_topics(options.model)) return Model<D>(std::move(model));

  const std::vector<Mix> mixes = detail::candidate_mixes(options.topic_weight, options.hub_penalty);
  const detail::PairSplit pairs = detail::split_pairs(corpus, options, mixes.size() > 1, callbacks);
  detail::WordsKey words;
  words.add(model.vocabulary);
  const auto& topics = model.topics.emplace(
      detail::train_topics(device, model.vocabulary, documents, pairs.training, options,
                           detail::for_words(marked, options, words)));
  model.articles = detail::sample_articles(model, topics, pairs.other_articles);
  model.articles.embeddings = std::move(embeddings);
  model.substance_first = options.preset == Preset::tuned;
  model.topic_hub_penalty =
      static_cast<float>(options.hub_penalty.value_or(detail::base_recipe(options).hub_penalty));
  model.mix = pairs.held_out.articles.empty()
                  ? mixes.front()
                  : detail::fit_mix(model, pairs.held_out, mixes, callbacks);
  return Model<D>(std::move(model));
}

}  // namespace topiccomment
