#pragma once

// From a pool's hits to suggestions that pass the filter and do not repeat each other.
//
// Tags and dates are cheap to read, and mask the pool before it is searched. The other conditions
// need a comment's text or depend on the article, so they are tried on the hits, best first, and
// the search goes deeper until enough pass. The result is that of filtering the whole pool.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/commenter/diversify.hpp"
#include "topiccomment/commenter/explain.hpp"
#include "topiccomment/commenter/hit_queue.hpp"
#include "topiccomment/commenter/near_copies.hpp"
#include "topiccomment/commenter/suggest_options.hpp"
#include "topiccomment/commenter/suggestion.hpp"
#include "topiccomment/index/snapshot.hpp"
#include "topiccomment/text/block_list.hpp"
#include "topiccomment/text/repeats.hpp"

namespace topiccomment::detail {

/// Selection would turn a copy down anyway, unless it had turned down the first for its text.
inline RowFilter row_filter(const SuggestOptions& options) {
  const Filter& filter = options.filter;
  const bool judges_each_copy =
      options.keep_near_copies || filter.predicate || !filter.blocked.empty();
  return {filter.tags, filter.since, filter.before, !judges_each_copy};
}

/// A Snapshot, or several that act as one.
template <class I>
concept Searchable = requires(I& index, const ScoreSearch& search, const SearchScope& scope,
                              std::span<const Hit> hits) {
  { index.scope(RowFilter{}) } -> std::same_as<SearchScope>;
  { index.search(search) } -> std::same_as<HitLists>;
  { index.threads(scope, hits) } -> std::same_as<std::vector<std::uint64_t>>;
  { index.read(hits, true) } -> std::same_as<Candidate>;
  { index.articles() } -> std::same_as<const StoredArticles&>;
};

/// So many of the best matches tell whether a subject is covered. One alone is too often luck.
inline constexpr std::size_t telling_matches = 4;

/// One article's suggestions, and what they tell of whether any fits.
struct Answer {
  Suggestions suggestions;
  bool from_source = false;   ///< Whether the best comment's source is known.
  bool sources_tell = false;  ///< Whether the index's sources show what it holds for this article.
  std::vector<float> likenesses{};  ///< The first few comments' terms times the query's.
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
        scope_(index.scope(row_filter(options))),
        rows_(index.count_rows(scope_)) {
    if (options.diversity > 0)
      comments_.count += std::clamp<std::size_t>(4 * options.count, 40, 400);
    comments_.count = std::max(comments_.count, telling_matches);
    if (options.by_article)
      keep_threads(scope_, [](std::uint64_t thread) { return thread != no_thread; });
    if (!options.filter.blocked.empty())
      blocked_.emplace(model.vocabulary.tokenizer(), options.filter.blocked);
  }

  /// How many articles to give `run` at a time.
  std::size_t batch_size() const {
    constexpr std::size_t most_hits_in_flight = std::size_t{1} << 18;
    return std::clamp<std::size_t>(most_hits_in_flight / first_depth(), 1, 1024);
  }

  std::vector<Answer> run(std::span<const Article> articles, std::span<const Query> queries) {
    const std::size_t depth = first_depth();
    HitLists found = index_.search({scope_, queries, depth, effort_});
    std::vector<Answer> answers;
    for (std::size_t a = 0; a < articles.size(); ++a)
      answers.push_back(answer(articles[a], queries[a], {std::move(found[a]), depth, effort_ < 1}));
    return answers;
  }

 private:
  struct Wanted {
    std::size_t count;
    std::optional<std::size_t> from_each;  ///< The most from one thread.
  };

  struct Found {
    std::vector<Hit> hits;
    std::size_t depth;  ///< How many were asked for.
    bool approximate = false;
  };

  struct Listed : Candidate {
    float score;
    float priority;
  };

  struct Shortlist {
    HitQueue queue;
    std::size_t pushed = 0;
    std::vector<Listed> listed{};
    Repeats repeats{};
    NearCopies near_copies{};
  };

  Wanted wanted() const {
    if (!options_.by_article) return comments_;
    return {std::max(*options_.by_article, telling_matches), 1};
  }

  /// Enough that some copies, or a few threads' later comments, cost no second search. Sources lift
  /// whole threads, so many more of those come first.
  std::size_t first_depth() const {
    const std::size_t count = wanted().count;
    const std::size_t for_each = rows_.beside_threads == 0         ? 1
                                 : index_.articles().parts.empty() ? 3
                                                                   : 8;
    return count + count / 4 + 2 + for_each * std::min<std::size_t>(count, 200);
  }

  Answer answer(const Article& article, const Query& query, Found found) {
    // A short list must mean that nothing else matches.
    if (found.approximate && found.hits.size() < found.depth)
      found = search_exactly(scope_, query, found.depth);
    Answer result{{.no_known_words = found.hits.empty() && !has_known_words(model_, query)}};
    std::vector<Listed> listed = shortlist(scope_, article, query, wanted(), std::move(found));
    result.from_source = !listed.empty() && listed.front().has_source;
    result.sources_tell = result.from_source || 3 * rows_.sourced > rows_.all;
    for (std::size_t i = 0; i < std::min(listed.size(), telling_matches); ++i)
      result.likenesses.push_back(term_dot(query.terms, listed[i].terms));
    std::vector<Suggestion>& hits = result.suggestions.hits;
    if (options_.by_article) {
      for (std::size_t i = 0; i < std::min(listed.size(), *options_.by_article); ++i)
        choose(best_of_thread(article, query, thread_key(listed[i].comment.article_id)), hits);
    } else {
      choose(std::move(listed), hits);
    }
    if (options_.explain) explain(model_, article, query, hits);
    return result;
  }

  std::vector<Listed> best_of_thread(const Article& article, const Query& query,
                                     std::uint64_t wanted) {
    SearchScope scope = scope_;
    keep_threads(scope, [wanted](std::uint64_t thread) { return thread == wanted; });
    return shortlist(scope, article, query, comments_,
                     search_exactly(scope, query, 2 * comments_.count));
  }

  template <std::predicate<std::uint64_t> Keep>
  static void keep_threads(SearchScope& scope, const Keep& keep) {
    for (MaskedRows& part : scope)
      part.keep_if([&](std::size_t row) { return keep(part.segment->thread_key(row)); });
  }

  Found search_exactly(const SearchScope& scope, const Query& query, std::size_t depth) {
    return {std::move(index_.search({scope, {&query, 1}, depth}).front()), depth};
  }

  std::vector<Listed> shortlist(const SearchScope& scope, const Article& article,
                                const Query& query, Wanted wanted, Found found) {
    Shortlist list{HitQueue(wanted.from_each)};
    while (true) {
      const float unseen = enqueue(list, scope, article, found);
      for (std::optional<Hit> next;
           list.listed.size() < wanted.count && (next = list.queue.next(unseen));) {
        const auto upcoming = std::span(found.hits).subspan(next->row);
        list.queue.pop(offer(list, {index_.read(upcoming, options_.diversity > 0),
                                    upcoming.front().score, next->score}));
      }
      if (list.listed.size() == wanted.count || unseen == no_match) return std::move(list.listed);
      const std::size_t growth =
          std::clamp<std::size_t>(2 * wanted.count / (list.listed.size() + 1), 4, 32);
      if (found.depth > deep + 4 * first_depth() && &scope == &scope_) mask_by_predicate();
      Found deeper = search_exactly(scope, query, growth * found.depth);
      // They may not start with the same hits, after an approximate search or a new mask.
      if (std::ranges::mismatch(found.hits, deeper.hits).in1 != found.hits.end())
        list = {HitQueue(wanted.from_each)};
      found = std::move(deeper);
    }
  }

  /// Queues the hits that are new, and returns the most that a later one could score.
  float enqueue(Shortlist& list, const SearchScope& scope, const Article& article,
                const Found& found) {
    const Filter& filter = options_.filter;
    const auto fresh = std::span(found.hits).subspan(list.pushed);
    const std::vector<std::uint64_t> threads = rows_.beside_threads > 0
                                                   ? index_.threads(scope, fresh)
                                                   : std::vector(fresh.size(), no_thread);
    const std::uint64_t own = filter.exclude_own ? thread_key(article.id) : no_thread;
    for (std::size_t i = 0; i < fresh.size(); ++i, ++list.pushed) {
      if (fresh[i].score < filter.min_score.value_or(no_match)) return no_match;
      if (own == no_thread || threads[i] != own)
        list.queue.push(list.pushed, fresh[i].score, threads[i]);
    }
    return found.hits.size() < found.depth ? no_match : found.hits.back().score;
  }

  /// Returns whether it joined the list.
  bool offer(Shortlist& list, Listed candidate) {
    const Comment& comment = candidate.comment;
    if (candidate.withdrawn) return false;
    if (options_.filter.predicate && !options_.filter.predicate(comment)) return false;
    if (blocked_ && (blocked_->blocks(comment.text) || blocked_->blocks(comment.links)))
      return false;
    if (!list.repeats.is_first(comment.text)) return false;
    if (!options_.keep_near_copies && !list.near_copies.is_first(candidate.terms, comment.text))
      return false;
    list.listed.push_back(std::move(candidate));
    return true;
  }

  /// A predicate that few comments pass is asked once about them all, for this and later articles.
  void mask_by_predicate() {
    const auto& predicate = options_.filter.predicate;
    if (predicate && !std::exchange(predicate_masked_, true)) index_.narrow(scope_, predicate);
  }

  /// Appends the list's first comments, or a varied choice of them.
  void choose(std::vector<Listed> listed, std::vector<Suggestion>& hits) const {
    std::vector<std::size_t> chosen(std::min(listed.size(), options_.count));
    std::iota(chosen.begin(), chosen.end(), std::size_t{0});
    if (options_.diversity > 0) {
      std::vector<float> priorities;
      std::vector<Query> encoded;
      for (Listed& one : listed) {
        priorities.push_back(one.priority);
        encoded.push_back({std::move(one.terms), std::move(one.vector)});
      }
      chosen = diversify(priorities, encoded, options_.count, options_.diversity);
    }
    for (const std::size_t i : chosen) {
      Article source = index_.articles().heading(listed[i].comment.article_id);
      hits.push_back({std::move(listed[i].comment),
                      listed[i].score,
                      {},
                      std::move(source.title),
                      std::move(source.url)});
    }
  }

  static constexpr std::size_t deep = 1000;

  const ModelParts<D>& model_;
  I& index_;
  const SuggestOptions& options_;
  float effort_;
  Wanted comments_{options_.count, options_.max_per_article};
  SearchScope scope_;
  RowCounts rows_;
  bool predicate_masked_ = false;
  std::optional<BlockList> blocked_;
};

}  // namespace topiccomment::detail
