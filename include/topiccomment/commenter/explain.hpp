#pragma once

// Why a comment fits: the largest parts of its score.

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "topiccomment/commenter/suggestion.hpp"
#include "topiccomment/models/scoring/encoder.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// The first spelling of each term in `text`.
inline std::unordered_map<std::uint64_t, std::string> spellings(const Vocabulary& vocabulary,
                                                                std::string_view text) {
  std::unordered_map<std::uint64_t, std::string> words;
  Tokenizer tokenizer(vocabulary.tokenizer());
  vocabulary.for_each_token(text, tokenizer, [&](Token token, std::string_view word) {
    words.try_emplace(token.key, word);
  });
  return words;
}

/// Positions in `article` of the terms that add most.
inline std::vector<Hit> shared_terms(const TermVector& article, const TermVector& comment) {
  std::vector<Hit> shared;
  for (const WeightedTerm& term : comment) {
    const auto found = std::ranges::lower_bound(article, term.key, {}, &WeightedTerm::key);
    if (found != article.end() && found->key == term.key)
      shared.push_back(
          {static_cast<std::size_t>(found - article.begin()), found->weight * term.weight});
  }
  keep_best(shared, 5);
  return shared;
}

/// A topic counts if both texts lean toward it, and it gives their cosine 0.05 or more.
inline std::vector<Hit> shared_topics(std::span<const float> article, const float* comment) {
  const std::size_t size = article.size();
  const float least = 0.05F * std::sqrt(exact_dot(article.data(), article.data(), size) *
                                        exact_dot(comment, comment, size));
  std::vector<Hit> shared;
  for (std::size_t topic = 0; topic < size; ++topic) {
    const float part = article[topic] * comment[topic];
    if (article[topic] > 0 && part > least) shared.push_back({topic, part});
  }
  keep_best(shared, 3);
  return shared;
}

/// Fills each `why`. `query` is the encoded article, so only what its scorer used is named.
template <FloatDevice D>
void explain(const ModelParts<D>& model, const Article& article, const Query& query,
             std::vector<Suggestion>& hits) {
  const auto words = spellings(model.vocabulary, article.text());
  const EncodedRows comments =
      Encoder<D, TermsPart, TopicsPart>::comments(model, passages_of(hits));
  for (std::size_t i = 0; i < hits.size(); ++i) {
    for (const Hit& term : shared_terms(query.terms, comments.terms[i])) {
      const std::string& word = words.at(query.terms[term.row].key);
      // A word with a second stem is two terms.
      if (std::ranges::count(hits[i].why.words, word) == 0) hits[i].why.words.push_back(word);
    }
    if (query.dense.empty()) continue;
    const std::span<const float> topics = topic_vector(comments, i);
    for (const Hit& topic : shared_topics({query.dense.data(), topics.size()}, topics.data()))
      hits[i].why.topics.push_back(topic.row);
  }
}

}  // namespace topiccomment::detail
