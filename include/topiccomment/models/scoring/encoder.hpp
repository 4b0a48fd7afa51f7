#pragma once

// From texts to the two sides of the score. Search, ranking and evaluation share all the rest.

#include <algorithm>
#include <cmath>
#include <memory>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/models/scoring/embeddings.hpp"
#include "topiccomment/models/scoring/parts/hub_penalty.hpp"
#include "topiccomment/models/scoring/parts/substance.hpp"
#include "topiccomment/models/scoring/parts/terms.hpp"
#include "topiccomment/models/scoring/parts/topics.hpp"
#include "topiccomment/models/scoring/source.hpp"
#include "topiccomment/search/score_search.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

template <FloatDevice D, ScorePart<D>... Parts>
struct Encoder {
  /// For every scorer that the model offers.
  static EncodedRows comments(const ModelParts<D>& model, std::span<const Passage> passages) {
    return comments(model, model.tokenize(passages));
  }

  static EncodedRows comments(const ModelParts<D>& model, std::span<const TokenizedText> texts) {
    EncodedRows rows{std::vector<TermVector>(texts.size()), Matrix<float>(texts.size(), 0)};
    (Parts::encode_comments(model, texts, rows), ...);
    return rows;
  }

  /// `scorer` must be one that the model offers.
  static std::vector<Query> articles(const ModelParts<D>& model, std::span<const Passage> passages,
                                     Scorer scorer) {
    const std::vector<TokenizedText> texts = model.tokenize(passages);
    std::vector<Query> queries(texts.size());
    (Parts::encode_articles(model, texts, scorer, queries), ...);
    for (Query& query : queries) {
      if (is_blank(query.dense)) query.dense.clear();
    }
    return queries;
  }
};

/// The parts of the score. A new one is a file in parts/, and its name here.
template <FloatDevice D>
using ScoreEncoder = Encoder<D, TermsPart, TopicsPart, SubstancePart, HubPenaltyPart>;

template <FloatDevice D>
EncodedRows encode_comments(const ModelParts<D>& model, std::span<const Passage> comments) {
  return ScoreEncoder<D>::comments(model, comments);
}

template <FloatDevice D>
std::vector<Query> encode_articles(const ModelParts<D>& model, std::span<const Passage> articles,
                                   Scorer scorer) {
  return ScoreEncoder<D>::articles(model, articles, scorer);
}

/// Whole records, with their threads and vectors. `sources` is empty, or has each one's or null.
template <FloatDevice D>
EncodedRows encode_comments(const ModelParts<D>& model, std::span<const Comment> comments,
                            std::span<const std::shared_ptr<const SourceArticle>> sources = {}) {
  std::vector<TokenizedText> texts = model.tokenize(passages_of(comments));
  model.device.host_threads().for_tiles(sources.size(), texts_a_tile, [&](Tile tile) {
    for (std::size_t i = tile.begin; i < tile.end; ++i) {
      if (sources[i] && model.substance_first) sources[i]->quotable.discount(texts[i]);
    }
  });
  EncodedRows rows = ScoreEncoder<D>::comments(model, texts);
  add_embeddings(model, comments, texts, rows);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    rows.threads.push_back(sources[i] ? sources[i]->thread
                                      : CommentThread{thread_key(comments[i].article_id)});
    rows.source_shares.push_back(sources[i] ? source_share(texts[i], rows.terms[i].size()) : 0);
  }
  return rows;
}

/// Whole records too, whose vectors have passed `require_vector`.
template <FloatDevice D>
std::vector<Query> encode_articles(const ModelParts<D>& model, std::span<const Article> articles,
                                   Scorer scorer, QueryWeights weights = {}) {
  std::vector<Query> queries = encode_articles(model, passages_of(articles), scorer);
  for (std::size_t q = 0; scorer == Scorer::hybrid && q < queries.size(); ++q) {
    queries[q].mix = source_mix(weights.source);
    if (weights.vector == 0 || is_blank(articles[q].vector)) continue;
    if (queries[q].dense.empty()) queries[q].dense.resize(model.topics->settings.topics);
    queries[q].mix = source_mix(weights.source, embedding_growth(model, weights.vector));
    add_embedding(articles[q].vector, weights.vector, model.mix.hub_penalty, queries[q]);
  }
  return queries;
}

/// Passages or comments as an index with no articles would store them, and so with its scores.
template <FloatDevice D, std::ranges::contiguous_range Comments>
ScoredRows store_comments(const ModelParts<D>& model, const Comments& all,
                          const Callbacks& callbacks = {}) {
  const std::span comments(all);
  RowsBuilder builder;
  in_chunks("reading comments", comments.size(), callbacks,
            [&](std::size_t first, std::size_t count) {
              builder.add(encode_comments(model, comments.subspan(first, count)));
            });
  return std::move(builder).finish();
}

/// At most `most` of the model's articles, as the hybrid scorer's queries.
template <FloatDevice D>
std::vector<Query> sample_queries(const ModelParts<D>& model, std::size_t most) {
  const ArticleSample& sample = model.articles;
  const std::size_t count = std::min(most, sample.vectors.rows());
  if (count == 0) return {};
  std::vector<TermVector> terms = sample.terms.view().rows_of(0);
  std::vector<Query> queries(count, {.bias = bias_name(Scorer::hybrid)});
  for (std::size_t q = 0; q < count; ++q)
    queries[q].terms = std::move(terms[q * terms.size() / count]);
  if (const float factor = topic_factor(model, model.mix); factor != 0)
    add_dense(queries, factor, evenly_spaced_rows(sample.vectors.view(), count));
  return queries;
}

/// Whether the article has a vector, or a term that training saw more than once.
template <FloatDevice D>
bool has_known_words(const ModelParts<D>& model, const Query& article) {
  return !article.dense.empty() ||
         std::ranges::any_of(article.terms, [&](const WeightedTerm& term) {
           return model.lexicon.knows(term.key);
         });
}

/// A finite score below that of any match.
template <FloatDevice D>
float floor_score(const ModelParts<D>& model, Scorer scorer) {
  if (scorer == Scorer::lexical || !model.topics) return 0;
  if (scorer == Scorer::hybrid)
    return -(1 + model.mix.hub_penalty) * (1 + model.mix.topic_weight + QueryWeights{}.vector);
  return -(1 + model.topic_hub_penalty) * std::pow(model.topics->longest_vector(), 2.0F) - 1;
}

/// Every comment's score for one article, with the floor for one that is no match.
template <FloatDevice D>
std::vector<float> finite_scores(const ModelParts<D>& model, const ScoredRows& comments,
                                 const Query& article, Scorer scorer) {
  std::vector<float> scores = score_all(comments, article);
  std::ranges::replace(scores, no_match, floor_score(model, scorer));
  return scores;
}

}  // namespace topiccomment::detail
