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

#include "topiccomment/commenter/comment_pool.hpp"
#include "topiccomment/commenter/diversify.hpp"
#include "topiccomment/commenter/suggest_options.hpp"
#include "topiccomment/commenter/suggestion.hpp"
#include "topiccomment/text/block_list.hpp"
#include "topiccomment/text/repeats.hpp"

namespace topiccomment::detail {

inline bool has_wanted_labels(const Filter& filter, const Segment& segment, std::size_t row) {
  if (filter.since || filter.before) {
    const std::optional<Date> date = segment.date(row);
    if (!date || *date < filter.since.value_or(*date) || (filter.before && *date >= *filter.before))
      return false;
  }
  bool tagged = filter.tags.empty();
  if (tagged) return true;
  segment.for_each_tag(row, [&](std::string_view tag) {
    for (const std::string& wanted : filter.tags)
      tagged = tagged || std::ranges::equal(tag, wanted, {}, lower_letter, lower_letter);
  });
  return tagged;
}

/// A CommentPool, or several that act as one.
template <class P>
concept SelectablePool = requires(P& pool, std::span<const HybridQuery> queries,
                                  std::span<const Hit> hits) {
  { pool.search(queries, Scorer::hybrid, 1, pool.live_rows()) } -> std::same_as<HitLists>;
  { pool.read(hits, true) } -> std::same_as<Candidate>;
};

/// One call's choice of suggestions. All that it is given must outlive it.
template <FloatDevice D, SelectablePool P>
class Selection {
 public:
  Selection(const ModelParts<D>& model, P& pool, Scorer scorer, const SuggestOptions& options)
      : model_(model), pool_(pool), scorer_(scorer), options_(options), masks_(pool.live_rows()) {
    const Filter& filter = options.filter;
    if (options.diversity > 0) wanted_ += std::clamp<std::size_t>(4 * options.count, 40, 400);
    if (!filter.blocked.empty()) blocked_.emplace(model.vocabulary.tokenizer(), filter.blocked);
    if (filter.tags.empty() && !filter.since && !filter.before) return;
    pool.narrow(masks_, [&](const Segment& segment, std::size_t row) {
      return has_wanted_labels(filter, segment, row);
    });
  }

  std::vector<Suggestions> run(std::span<const Article> articles,
                               std::span<const HybridQuery> queries) {
    const std::size_t depth =
        wanted_ + wanted_ / 4 + 2;  // a few repeats then cost no second search
    HitLists found = pool_.search(queries, scorer_, depth, masks_);
    std::vector<Suggestions> results(articles.size());
    for (std::size_t a = 0; a < articles.size(); ++a) {
      results[a].no_known_words = found[a].empty() && !has_known_words(model_, queries[a]);
      Shortlist list = shortlist(articles[a], queries[a], std::move(found[a]), depth);
      results[a].hits = options_.diversity > 0 ? varied(list) : std::move(list.suggestions);
    }
    return results;
  }

 private:
  struct Shortlist {
    std::vector<Suggestion> suggestions;
    std::vector<std::vector<float>> vectors;  ///< For diversity.
    std::unordered_set<std::size_t> tried;
    Repeats repeats;
    std::unordered_map<std::string, std::size_t> from_article;
  };

  Shortlist shortlist(const Article& article, const HybridQuery& query, std::vector<Hit> hits,
                      std::size_t depth) {
    Shortlist list;
    while (true) {
      for (std::span<const Hit> rest = hits; !rest.empty(); rest = rest.subspan(1)) {
        const Hit hit = rest.front();
        if (list.suggestions.size() == wanted_ ||
            hit.score < options_.filter.min_score.value_or(no_match))
          return list;
        if (list.tried.insert(hit.row).second)
          offer(list, article, pool_.read(rest, options_.diversity > 0), hit.score);
      }
      if (list.suggestions.size() == wanted_ || hits.size() < depth) return list;
      if (depth > deep + 4 * wanted_) mask_by_predicate();
      depth *= std::clamp<std::size_t>(2 * wanted_ / (list.suggestions.size() + 1), 4, 32);
      hits = std::move(pool_.search(std::span(&query, 1), scorer_, depth, masks_).front());
    }
  }

  void offer(Shortlist& list, const Article& article, Candidate candidate, float score) {
    const Filter& filter = options_.filter;
    Comment& comment = candidate.comment;
    if (filter.exclude_own && !article.id.empty() && comment.article_id == article.id) return;
    if (filter.predicate && !filter.predicate(comment)) return;
    if (blocked_ && blocked_->blocks(comment.text)) return;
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
    pool_.narrow(masks_, [&](const Segment& segment, std::size_t row) {
      return predicate(segment.comment(row));
    });
  }

  std::vector<Suggestion> varied(Shortlist& list) const {
    const std::vector<TokenizedText> texts = model_.tokenize(passages_of(list.suggestions));
    std::vector<float> scores;
    std::vector<HybridQuery> encoded;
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
  P& pool_;
  Scorer scorer_;
  const SuggestOptions& options_;
  std::size_t wanted_ = options_.count;
  typename CommentPool<D>::Masks masks_;
  bool predicate_masked_ = false;
  std::optional<BlockList> blocked_;
};

}  // namespace topiccomment::detail
