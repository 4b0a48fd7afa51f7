#pragma once

// Weighted terms for lexical scoring. Every scheme is a dot product of an article's terms and a
// comment's, so one index serves them all.

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "topiccomment/core/score/query.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/text/vocabulary.hpp"

namespace topiccomment::detail {

enum class TermScheme {
  plain,  ///< The cosine of count x idf, over the vocabulary only.
  tuned,  ///< The cosine of (1 + log count) x idf, over every word; a title counts three times.
  bm25,
};

/// What one use of a word counts for, by where it stands.
struct Emphasis {
  float title = 1;
  float lead = 0;  ///< Added at the start of the body, and fading.
};

/// How rare each word of the training corpus is, and the weights that follow.
struct Lexicon {
  TermScheme scheme = TermScheme::tuned;
  std::size_t documents = 0;
  /// Rising. A term that is not here was in one document at most.
  std::vector<std::uint64_t> keys{};
  std::vector<std::uint64_t> document_frequencies{};  ///< How many documents hold each.
  float mean_comment_length = 1;

  /// Keeps the frequencies of `terms`.
  void learn(std::span<const Term> terms) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> counts;
    for (const Term& term : terms) counts.emplace_back(term_key(term.stem), term.documents);
    keep(std::move(counts));
  }

  /// The same from keys, each with its document frequency.
  void keep(std::vector<std::pair<std::uint64_t, std::uint64_t>> counts) {
    std::erase_if(counts, [](const auto& term) { return term.second <= 1; });
    std::sort(counts.begin(), counts.end());
    keys.clear();
    document_frequencies.clear();
    for (const auto& [key, count] : counts) {
      keys.push_back(key);
      document_frequencies.push_back(count);
    }
  }

  bool knows(std::uint64_t key) const { return frequencies_of({{key, 1}}).front() > 1; }

  /// Each weight is in (0, 1].
  TermVector comment(const TokenizedText& text) const {
    TermVector terms = tally(text, {});
    if (scheme != TermScheme::bm25) return tf_idf(std::move(terms));
    constexpr float k1 = 1.2F;
    constexpr float b = 0.75F;
    const float relative_length = static_cast<float>(text.tokens.size()) / mean_comment_length;
    for (WeightedTerm& term : terms)
      term.weight /= term.weight + k1 * (1 - b + b * relative_length);
    return terms;
  }

  TermVector article(const TokenizedText& text) const {
    TermVector terms = tally(text, {.title = scheme == TermScheme::plain ? 1.0F : 3.0F});
    if (scheme != TermScheme::bm25) return tf_idf(std::move(terms));
    constexpr float k3 = 100;  // an article is a long query, so its counts saturate too
    const std::vector<float> frequencies = frequencies_of(terms);
    for (std::size_t t = 0; t < terms.size(); ++t) {
      WeightedTerm& term = terms[t];
      const float held = frequencies[t];
      const float bm25_idf =
          std::log(1 + (static_cast<float>(documents) - held + 0.5F) / (held + 0.5F));
      term.weight *= bm25_idf * (k3 + 1) / (term.weight + k3);
    }
    return terms;
  }

  /// The hybrid scorer's view of an article: comments answer its title and its opening.
  TermVector article_gist(const TokenizedText& text) const {
    TermVector terms = tally(text, {.title = 10, .lead = 2});
    const std::vector<float> frequencies = frequencies_of(terms);
    for (std::size_t t = 0; t < terms.size(); ++t)
      terms[t].weight = std::sqrt(terms[t].weight) * std::pow(idf(frequencies[t]), 1.25F);
    return unit(std::move(terms));
  }

  /// An article as the source of comments: the few terms that say most about it, by count x idf.
  TermVector source(const TokenizedText& text) const {
    constexpr std::size_t most_terms = 64;
    const TermVector terms = tally(text, {.title = 3});
    const std::vector<float> frequencies = frequencies_of(terms);
    std::vector<Hit> weights(terms.size());
    for (std::size_t t = 0; t < terms.size(); ++t)
      weights[t] = {t, terms[t].weight * idf(frequencies[t])};
    keep_best(weights, most_terms);
    TermVector heaviest;
    heaviest.reserve(weights.size());
    for (const Hit& hit : weights) heaviest.push_back({terms[hit.row].key, hit.score});
    std::ranges::sort(heaviest, {}, &WeightedTerm::key);
    return unit(std::move(heaviest));
  }

  /// The share of the squared weight that lies on terms which `least` documents or more held.
  float familiar_share(const TermVector& terms, float least) const {
    const std::vector<float> frequencies = frequencies_of(terms);
    float share = 0;
    for (std::size_t t = 0; t < terms.size(); ++t)
      share += frequencies[t] >= least ? terms[t].weight * terms[t].weight : 0;
    return share;
  }

 private:
  /// The binary searches go in step and take no branch, so that their waits for memory overlap.
  std::vector<float> frequencies_of(const TermVector& terms) const {
    std::vector<float> frequencies(terms.size(), 1);
    if (keys.empty()) return frequencies;
    std::vector<std::size_t> places(terms.size());
    for (std::size_t left = keys.size(); left > 1; left -= left / 2) {
      for (std::size_t t = 0; t < terms.size(); ++t)
        places[t] += left / 2 * (keys[places[t] + left / 2] <= terms[t].key);
    }
    for (std::size_t t = 0; t < terms.size(); ++t) {
      if (keys[places[t]] == terms[t].key)
        frequencies[t] = static_cast<float>(document_frequencies[places[t]]);
    }
    return frequencies;
  }

  float idf(float document_frequency) const {
    return std::log(1 + static_cast<float>(documents) / document_frequency);
  }

  TermVector tally(const TokenizedText& text, Emphasis emphasis) const {
    constexpr float lead_words = 60;
    TermVector uses;
    uses.reserve(text.tokens.size());
    for (std::size_t i = 0; i < text.tokens.size(); ++i) {
      if (scheme == TermScheme::plain && !text.tokens[i].in_vocabulary()) continue;
      float count = i < text.title_tokens ? emphasis.title : 1;
      if (i >= text.title_tokens && emphasis.lead > 0)
        count += emphasis.lead * std::exp(-static_cast<float>(i - text.title_tokens) / lead_words);
      uses.push_back({text.tokens[i].key, count});
    }
    std::ranges::sort(uses, {}, &WeightedTerm::key);
    TermVector terms;
    for (const WeightedTerm& use : uses) {
      if (terms.empty() || terms.back().key != use.key) terms.push_back({use.key, 0});
      terms.back().weight += use.weight;
    }
    return terms;
  }

  TermVector tf_idf(TermVector terms) const {
    const std::vector<float> frequencies = frequencies_of(terms);
    for (std::size_t t = 0; t < terms.size(); ++t) {
      if (scheme == TermScheme::tuned) terms[t].weight = 1 + std::log(terms[t].weight);
      terms[t].weight *= idf(frequencies[t]);
    }
    return unit(std::move(terms));
  }

  static TermVector unit(TermVector terms) {
    float squares = 0;
    for (const WeightedTerm& term : terms) squares += term.weight * term.weight;
    for (WeightedTerm& term : terms) term.weight /= std::sqrt(squares);
    return terms;
  }
};

}  // namespace topiccomment::detail
