#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/core/option_table.hpp"
#include "topiccomment/models/settings.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment {

/// Which comments may be suggested. One must meet every condition that is set, and the best are
/// chosen among those that do, so a filter never leaves a list short while others would pass.
struct Filter {
  std::vector<std::string> tags{};
  std::optional<Date> since{};
  std::optional<Date> before{};
  std::vector<std::string> blocked{};
  std::optional<float> min_score{};
  bool exclude_own = false;
  /// Called on the caller's thread, for as few comments as will do, and maybe more than once for
  /// one.
  std::function<bool(const Comment&)> predicate{};
};

template <MaybeConst<Filter> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(options.tags, {"Filter::tags", "Have at least one of these tags, in any case", {}, "tag"});
  option(options.since, {"Filter::since", "Are dated at or after this"});
  option(options.before, {"Filter::before", "Are dated before this"});
  option(options.blocked,
         {"Filter::blocked", "Lack these words or phrases, in any case or inflected", {}, "block"});
  option(options.min_score, {"Filter::min_score", "Score at least this"});
  option(options.exclude_own,
         {"Filter::exclude_own", "Do not have the article's id as their article_id"});
}

namespace detail {

inline constexpr std::string_view scorer_help =
    "How to score comments; by default hybrid, or lexical if the model has no topics";
inline constexpr std::string_view explain_help =
    "Name the words and topics that each comment shares with the article";

}  // namespace detail

struct SuggestOptions {
  static constexpr std::size_t max_count = 1'000'000;
  static constexpr std::size_t max_diverse_count = 10'000;
  static constexpr std::size_t max_articles = 1000;

  std::size_t count = 5;
  std::optional<Scorer> scorer{};
  bool explain = false;
  Filter filter{};
  float diversity = 0;  ///< By maximal marginal relevance.
  /// Comments with no article_id are free. Without it, a thread's later comments give way to those
  /// of other threads that score nearly as well.
  std::optional<std::size_t> max_per_article{};
  /// Below 1, the first call on an index takes a second or so to set the search's effort, on
  /// articles that the model keeps. Suggestions::recall tells what was done. It stays exact if the
  /// model keeps fewer than 3 / (1 - recall) articles, or none of the quicker searches reaches it;
  /// with another scorer than hybrid, a count over 1,000, or tags or dates in the filter; on a GPU;
  /// where source articles or your own vectors count; and in a ShardedCommenter.
  double recall = 1;
  bool keep_near_copies = false;
  /// The hits then come article by article, the most related first. Comments with no article_id
  /// are left out.
  std::optional<std::size_t> by_article{};
  float source_weight = detail::QueryWeights{}.source;
  float vector_weight = detail::QueryWeights{}.vector;
};

template <MaybeConst<SuggestOptions> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(
      options.count,
      {"SuggestOptions::count", "Comments for each article", {0, SuggestOptions::max_count}, "k"});
  option(options.by_article, {"SuggestOptions::by_article",
                              "Answer with this many related articles, each with its best comments",
                              {1, SuggestOptions::max_articles}});
  option(options.scorer, {"SuggestOptions::scorer", detail::scorer_help}, scorer_names);
  option(options.explain, {"SuggestOptions::explain", detail::explain_help, {}, "why"});
  option(options.diversity, {"SuggestOptions::diversity",
                             "From 0, best first, to 1, each unlike those before it",
                             {0, 1}});
  option(options.max_per_article, {"SuggestOptions::max_per_article",
                                   "At most this many comments from one source article",
                                   {.least = 1},
                                   "per-article"});
  option(options.keep_near_copies,
         {"SuggestOptions::keep_near_copies", "List comments that differ in only a word or two"});
  option(options.source_weight,
         {"SuggestOptions::source_weight",
          "Weight of the likeness of a comment's source article; 0 leaves it out",
          {0, 100}});
  option(options.vector_weight,
         {"SuggestOptions::vector_weight",
          "Weight of your own vectors beside shared words, if the index has any",
          {0, 100}});
  option(options.recall, {"SuggestOptions::recall",
                          "Search approximately, for this share of the best comments, such as 0.99",
                          {1e-6, 1}});
  for_each_option(options.filter, option);
}

struct RankOptions {
  std::optional<Scorer> scorer{};
  bool explain = false;
  bool plain_likelihood = false;
};

template <MaybeConst<RankOptions> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(options.scorer, {"RankOptions::scorer", detail::scorer_help}, scorer_names);
  option(options.explain, {"RankOptions::explain", detail::explain_help, {}, "why"});
  option(options.plain_likelihood,
         {"RankOptions::plain_likelihood",
          "For a model that replies: score by likelihood, in place of mutual information"});
}

namespace detail {

/// `vector_length` is the index's. If it has no vectors, a query's changes nothing.
inline QueryWeights query_weights(const SuggestOptions& options, std::size_t vector_length) {
  return {options.source_weight, vector_length > 0 ? options.vector_weight : 0};
}

}  // namespace detail

/// Throws the ArgumentError that a call with these options would.
template <std::same_as<SuggestOptions> Options = SuggestOptions>
void check(const Options& options) {
  const Filter& filter = options.filter;
  detail::require_within_limits(options);
  detail::require(options.diversity == 0 || options.count <= SuggestOptions::max_diverse_count,
                  Option{"SuggestOptions::count"}, " is over the limit of ",
                  SuggestOptions::max_diverse_count, " with diversity");
  detail::require(!filter.since || !filter.before || *filter.since < *filter.before,
                  "the date range is empty: 'since' must be earlier than 'before'");
}

}  // namespace topiccomment
