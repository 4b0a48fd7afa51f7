#pragma once

// The one scorer interface. Whatever the model and the scorer,
//
//     score = article's terms . comment's terms + comment's bias
//             + article's vector . comment's vector
//
// so a model only has to encode the two sides, and search, ranking and evaluation share the rest.

#include <vector>

#include "topiccomment/models/model.hpp"
#include "topiccomment/search/hybrid_search.hpp"

namespace topiccomment::detail {

/// Comments as a model sees them, for every scorer. Rows of zeros stand for missing vectors.
struct EncodedComments {
  std::size_t topics = 0;
  float longest_vector = 0;
  TermIndex terms{};
  std::vector<float> vectors{};
  std::vector<std::uint8_t> has_vector{};
  std::vector<std::uint8_t> has_terms{};
  std::vector<float> topic_hubness{};
  std::vector<float> word_hubness{};

  std::size_t size() const { return has_vector.size(); }

  HybridPool pool(std::span<const float> bias, std::span<const std::uint8_t> mask = {}) const {
    return {terms.view(), {vectors.data(), size(), topics}, longest_vector, has_vector, bias, mask};
  }
};

/// Appends to `encoded`. Its term index must be finished after the last call.
template <FloatDevice D>
void append_comments(const ModelParts<D>& model, std::span<const Passage> comments,
                     EncodedComments& encoded) {
  const std::vector<TokenizedText> texts = model.tokenize(comments);
  const std::size_t first = encoded.size();
  const std::size_t end = first + texts.size();
  std::vector<TermVector> terms(texts.size());
  encoded.word_hubness.resize(end);
  model.device.host_threads().for_tiles(texts.size(), texts_a_tile, [&](Tile tile) {
    for (std::size_t i = tile.begin; i < tile.end; ++i) {
      terms[i] = model.lexicon.comment(texts[i]);
      encoded.word_hubness[first + i] = model.articles.word_hubness(terms[i]);
    }
  });
  for (const TermVector& comment : terms) {
    encoded.terms.add(comment);
    encoded.has_terms.push_back(!comment.empty());
  }

  encoded.has_vector.resize(end);
  encoded.topic_hubness.resize(end);
  if (!model.topics) return;
  const Matrix<float> vectors = model.topics->embed(texts, model.vocabulary);
  const std::span<const float> values = vectors.view().elements();
  encoded.topics = vectors.cols();
  encoded.longest_vector = model.topics->longest_vector();
  encoded.vectors.insert(encoded.vectors.end(), values.begin(), values.end());
  std::ranges::copy(model.articles.topic_hubness(model.device, vectors.view()),
                    encoded.topic_hubness.data() + first);
  for (std::size_t i = 0; i < texts.size(); ++i)
    encoded.has_vector[first + i] = !is_blank(vectors.view().slice(i, 1).elements());
}

template <FloatDevice D>
EncodedComments encode_comments(const ModelParts<D>& model, std::span<const Passage> comments,
                                const Callbacks& callbacks = {}) {
  EncodedComments encoded;
  in_chunks("reading comments", comments.size(), callbacks,
            [&](std::size_t first, std::size_t count) {
              append_comments(model, comments.subspan(first, count), encoded);
            });
  encoded.terms.finish();
  return encoded;
}

/// The factor on a topic score in the hybrid one. It is first brought within 1, as a cosine is.
template <FloatDevice D>
float topic_factor(const ModelParts<D>& model, Mix mix) {
  const float longest = model.topics ? model.topics->longest_vector() : 1;
  return mix.topic_weight / (longest * longest);
}

template <FloatDevice D>
std::vector<float> hybrid_bias(const ModelParts<D>& model, const EncodedComments& comments,
                               Mix mix) {
  const float factor = topic_factor(model, mix);
  std::vector<float> bias(comments.size());
  for (std::size_t r = 0; r < bias.size(); ++r)
    bias[r] = -mix.hub_penalty * (comments.word_hubness[r] + factor * comments.topic_hubness[r]);
  return bias;
}

/// Minus each comment's hub penalty. The lexical scorer has none.
template <FloatDevice D>
std::vector<float> comment_bias(const ModelParts<D>& model, const EncodedComments& comments,
                                Scorer scorer) {
  if (scorer == Scorer::lexical) return {};
  if (scorer == Scorer::hybrid) return hybrid_bias(model, comments, model.mix);
  std::vector<float> bias = comments.topic_hubness;
  for (float& value : bias) value *= -model.topic_hub_penalty;
  return bias;
}

/// `scorer` must be one that the model offers.
template <FloatDevice D>
std::vector<HybridQuery> encode_articles(const ModelParts<D>& model,
                                         std::span<const Passage> articles, Scorer scorer) {
  const std::vector<TokenizedText> texts = model.tokenize(articles);
  std::vector<HybridQuery> queries(texts.size());
  for (std::size_t a = 0; a < texts.size(); ++a) {
    if (scorer == Scorer::lexical) queries[a].terms = model.lexicon.article(texts[a]);
    if (scorer == Scorer::hybrid) queries[a].terms = model.lexicon.article_gist(texts[a]);
  }
  const float factor = scorer == Scorer::hybrid ? topic_factor(model, model.mix) : 1;
  if (scorer == Scorer::lexical || factor == 0 || !model.topics) return queries;
  const Matrix<float> vectors = model.topics->embed(texts, model.vocabulary);
  for (std::size_t a = 0; a < texts.size(); ++a) {
    const std::span<const float> vector = vectors.view().slice(a, 1).elements();
    if (is_blank(vector)) continue;
    for (const float value : vector) queries[a].vector.push_back(factor * value);
  }
  return queries;
}

/// Whether the article has a topic vector, or a term that training saw more than once.
template <FloatDevice D>
bool has_known_words(const ModelParts<D>& model, const HybridQuery& article) {
  return !article.vector.empty() ||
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
std::vector<float> finite_scores(const ModelParts<D>& model, const EncodedComments& comments,
                                 const HybridQuery& article, Scorer scorer) {
  const std::vector<float> bias = comment_bias(model, comments, scorer);
  std::vector<float> scores = score_all(comments.pool(bias), article);
  std::ranges::replace(scores, no_match, floor_score(model, scorer));
  return scores;
}

}  // namespace topiccomment::detail
