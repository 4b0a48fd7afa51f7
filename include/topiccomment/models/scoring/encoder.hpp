#pragma once

// From texts to the two sides of the score. Search, ranking and evaluation share all the rest.

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/models/scoring/parts/hub_penalty.hpp"
#include "topiccomment/models/scoring/parts/terms.hpp"
#include "topiccomment/models/scoring/parts/topics.hpp"
#include "topiccomment/search/score_search.hpp"

namespace topiccomment::detail {

template <FloatDevice D, ScorePart<D>... Parts>
struct Encoder {
  /// For every scorer that the model offers.
  static EncodedRows comments(const ModelParts<D>& model, std::span<const Passage> passages) {
    const std::vector<TokenizedText> texts = model.tokenize(passages);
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
using ScoreEncoder = Encoder<D, TermsPart, TopicsPart, HubPenaltyPart>;

template <FloatDevice D>
EncodedRows encode_comments(const ModelParts<D>& model, std::span<const Passage> comments) {
  return ScoreEncoder<D>::comments(model, comments);
}

template <FloatDevice D>
std::vector<Query> encode_articles(const ModelParts<D>& model, std::span<const Passage> articles,
                                   Scorer scorer) {
  return ScoreEncoder<D>::articles(model, articles, scorer);
}

/// Comments as an index would store them, and so with the scores that it would give.
template <FloatDevice D>
ScoredRows store_comments(const ModelParts<D>& model, std::span<const Passage> comments,
                          const Callbacks& callbacks = {}) {
  RowsBuilder builder;
  in_chunks("reading comments", comments.size(), callbacks,
            [&](std::size_t first, std::size_t count) {
              builder.add(encode_comments(model, comments.subspan(first, count)));
            });
  return std::move(builder).finish();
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
  if (scorer == Scorer::hybrid) return -(1 + model.mix.hub_penalty) * (1 + model.mix.topic_weight);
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
