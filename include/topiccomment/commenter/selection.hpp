#pragma once

// From a pool's hits to suggestions that pass the filter and do not repeat each other.
//
// Tags and dates are cheap to read, and mask the pool before it is searched. The other conditions
// need a comment's text or depend on the article, so they are tried on the hits, best first, and
// the search goes deeper until enough pass. The result is that of filtering the whole pool.

#include <algorithm>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "topiccomment/commenter/diversify.hpp"
#include "topiccomment/commenter/explain.hpp"
#include "topiccomment/commenter/suggest_options.hpp"
#include "topiccomment/commenter/suggestion.hpp"
#include "topiccomment/index/snapshot.hpp"
#include "topiccomment/text/block_list.hpp"
#include "topiccomment/text/repeats.hpp"

namespace topiccomment::detail {

/// Selection would turn a repeat down anyway, unless it had turned down the first for its article
/// or its text.
inline RowFilter row_filter(const SuggestOptions& options) {
  const Filter& filter = options.filter;
  const bool judges_each_copy =
      filter.exclude_own || filter.predicate || !filter.blocked.empty() || options.max_per_article;
  return {filter.tags, filter.since, filter.before, !judges_each_copy};
}

/// A Snapshot, or several that act as one.
template <class I>
concept Searchable = requires(I& index, const ScoreSearch& search, std::span<const Hit> hits) {
  { index.scope(RowFilter{}) } -> std::same_as<SearchScope>;
  { index.search(search) } -> std::same_as<HitLists>;
  { index.read(hits, true) } -> std::same_as<Candidate>;
};

/// One call's choice of suggestions. All that it is given must outlive it.
template <FloatDevice D, Searchable I>
class Selection {
 public:
  /// `effort` is that of each article's first search. One that must go deeper is exact.
  Selection(const ModelParts<D>& model, I& index, const SuggestOptions& options, float effort = 1)
      : model_(model),
        index_(index),
        options_(options),
        effort_(effort),
        scope_(index.scope(row_filter(options))) {
    if (options.diversity > 0) wanted_ += std::clamp<std::size_t>(4 * options.count, 40, 400);
    if (!options.filter.blocked.empty())
      blocked_.emplace(model.vocabulary.tokenizer(), options.filter.blocked);
  }

  /// `encode` turns some of the articles into queries. It is called at least once.
  template <std::invocable<std::span<const Article>> Encode>
  std::vector<Suggestions> run(std::span<const Article> articles, const Encode& encode) {
    const std::size_t depth =
        wanted_ + wanted_ / 4 + 2;  // a few repeats then cost no second search
    const std::size_t batch = std::clamp<std::size_t>(most_hits_in_flight / depth, 1, 1024);
    std::vector<Suggestions> results;
    do {
      const auto some = articles.first(std::min(batch, articles.size()));
      const std::vector<Query> queries = encode(some);
      HitLists found = index_.search({scope_, queries, depth, effort_});
      for (std::size_t a = 0; a < some.size(); ++a)
        results.push_back(answer(some[a], queries[a], std::move(found[a]), depth));
      articles = articles.subspan(some.size());
    } while (!articles.empty());
    return results;
  }

 private:
  static constexpr std::size_t most_hits_in_flight = std::size_t{1} << 18;

  struct Shortlist {
    std::vector<Suggestion> suggestions;
    std::vector<std::vector<float>> vectors;  ///< For diversity.
    std::unordered_set<std::size_t> tried;
    Repeats repeats;
    std::unordered_map<std::string, std::size_t> from_article;
  };

  Suggestions answer(const Article& article, const Query& query, std::vector<Hit> hits,
                     std::size_t depth) {
    // A short list must mean that nothing else matches.
    if (effort_ < 1 && hits.size() < depth) hits = search_exactly(query, depth);
    Suggestions result{.no_known_words = hits.empty() && !has_known_words(model_, query)};
    Shortlist list = shortlist(article, query, std::move(hits), depth);
    result.hits = options_.diversity > 0 ? varied(list) : std::move(list.suggestions);
    if (options_.explain) explain(model_, article, query, result.hits);
    return result;
  }

  std::vector<Hit> search_exactly(const Query& query, std::size_t depth) {
    return std::move(index_.search({scope_, {&query, 1}, depth}).front());
  }

  Shortlist shortlist(const Article& article, const Query& query, std::vector<Hit> hits,
                      std::size_t depth) {
    Shortlist list;
    for (bool approximate = effort_ < 1;; approximate = false) {
      for (std::span<const Hit> rest = hits; !rest.empty(); rest = rest.subspan(1)) {
        const Hit hit = rest.front();
        if (list.suggestions.size() == wanted_ ||
            hit.score < options_.filter.min_score.value_or(no_match))
          return list;
        if (list.tried.insert(hit.row).second)
          offer(list, article, index_.read(rest, options_.diversity > 0), hit.score);
      }
      if (list.suggestions.size() == wanted_ || hits.size() < depth) return list;
      if (depth > deep + 4 * wanted_) mask_by_predicate();
      depth *= std::clamp<std::size_t>(2 * wanted_ / (list.suggestions.size() + 1), 4, 32);
      hits = search_exactly(query, depth);
      if (approximate) list = {};  // better ones may have been missed
    }
  }

  void offer(Shortlist& list, const Article& article, Candidate candidate, float score) {
    const Filter& filter = options_.filter;
    Comment& comment = candidate.comment;
    if (candidate.withdrawn) return;
    if (filter.exclude_own && !article.id.empty() && comment.article_id == article.id) return;
    if (filter.predicate && !filter.predicate(comment)) return;
    if (blocked_ && (blocked_->blocks(comment.text) || blocked_->blocks(comment.links))) return;
    std::size_t& taken = list.from_article[comment.article_id];
    if (!comment.article_id.empty() && taken == options_.max_per_article) return;
    if (!list.repeats.is_first(comment.text)) return;
    ++taken;
    list.vectors.push_back(std::move(candidate.vector));
    list.suggestions.push_back({std::move(comment), score});
  }

  /// A predicate that few comments pass is asked once about them all, for this and later articles.
  void mask_by_predicate() {
    const auto& predicate = options_.filter.predicate;
    if (!predicate || std::exchange(predicate_masked_, true)) return;
    index_.narrow(scope_, predicate);
  }

  std::vector<Suggestion> varied(Shortlist& list) const {
    const std::vector<TokenizedText> texts = model_.tokenize(passages_of(list.suggestions));
    std::vector<float> scores;
    std::vector<Query> encoded;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      encoded.push_back({model_.lexicon.comment(texts[i]), std::move(list.vectors[i])});
      scores.push_back(list.suggestions[i].score);
    }
    std::vector<Suggestion> picked;
    for (const std::size_t i : diversify(scores, encoded, options_.count, options_.diversity))
      picked.push_back(std::move(list.suggestions[i]));
    return picked;
  }

  static constexpr std::size_t deep = 1000;

  const ModelParts<D>& model_;
  I& index_;
  const SuggestOptions& options_;
  float effort_;
  std::size_t wanted_ = options_.count;
  SearchScope scope_;
  bool predicate_masked_ = false;
  std::optional<BlockList> blocked_;
};

}  // namespace topiccomment::detail
