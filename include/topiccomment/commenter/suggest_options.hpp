#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/models/settings.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment {

/// Which comments may be suggested. One must meet every condition that is set, and the best are
/// chosen among those that do, so a filter never leaves a list short while others would pass.
struct Filter {
  std::vector<std::string> tags{};  ///< It has at least one of these, in any case.
  std::optional<Date> since{};      ///< It has a date, at or after this.
  std::optional<Date> before{};     ///< It has a date, before this.
  /// It holds none of these words or phrases, in any case or inflected.
  std::vector<std::string> blocked{};
  std::optional<float> min_score{};
  bool exclude_own = false;  ///< Its article_id is not the article's id.
  /// Called on the caller's thread, for as few comments as will do, and maybe more than once for
  /// one.
  std::function<bool(const Comment&)> predicate{};
};

struct SuggestOptions {
  static constexpr std::size_t max_count = 1'000'000;
  static constexpr std::size_t max_diverse_count = 10'000;
  static constexpr std::size_t max_articles = 1000;

  std::size_t count = 5;
  std::optional<Scorer> scorer{};  ///< By default hybrid, or lexical for a model with no topics.
  bool explain = false;            ///< Whether to fill each suggestion's `why`.
  Filter filter{};
  /// From 0, best first, to 1, each as unlike those before it as can be: maximal marginal
  /// relevance.
  float diversity = 0;
  /// Comments with no article_id are free. Without it, a thread's later comments give way to those
  /// of other threads that score nearly as well.
  std::optional<std::size_t> max_per_article{};
  /// The share of the best comments that must be found, on average. Below 1 the search may be
  /// approximate, and the first such call on an index takes a second or so to set it, on articles
  /// that the model keeps. Suggestions::recall tells what was done. The search stays exact if the
  /// model keeps fewer than 3 / (1 - recall) articles, or none of the quicker searches reaches it;
  /// with another scorer than hybrid, a count over 1,000, or tags or dates in the filter; on a GPU;
  /// where source articles or your own vectors count; and in a ShardedCommenter.
  double recall = 1;
  bool keep_near_copies = false;  ///< Whether to list comments that differ in a word or two.
  /// If set, the hits are the best `count` comments of each of so many articles, article by
  /// article, the most related first. Comments with no article_id are left out.
  std::optional<std::size_t> by_article{};
  /// In the hybrid score: the factor on the source article's likeness to the query, of which 0
  /// leaves the source out, and the weight of your own vectors beside that of shared words.
  float source_weight = detail::QueryWeights{}.source;
  float vector_weight = detail::QueryWeights{}.vector;
};

namespace detail {

/// `vector_length` is the index's. If it has no vectors, a query's changes nothing.
inline QueryWeights query_weights(const SuggestOptions& options, std::size_t vector_length) {
  return {options.source_weight, vector_length > 0 ? options.vector_weight : 0};
}

}  // namespace detail

/// Throws the ArgumentError that a call with these options would.
inline void check(const SuggestOptions& options) {
  const Filter& filter = options.filter;
  const std::size_t most =
      options.diversity > 0 ? SuggestOptions::max_diverse_count : SuggestOptions::max_count;
  detail::require(options.count <= most, "the count (k) of ", options.count,
                  " is over the limit of ", most, options.diversity > 0 ? " with diversity" : "");
  detail::require(options.diversity >= 0 && options.diversity <= 1,
                  "diversity must be from 0 to 1");
  detail::require(options.recall > 0 && options.recall <= 1,
                  "the recall must be above 0 and at most 1, not ", options.recall);
  detail::require(options.max_per_article != 0U, "the most from one article must be at least 1");
  const std::size_t articles = options.by_article.value_or(1);
  detail::require(articles >= 1 && articles <= SuggestOptions::max_articles,
                  "the number of articles must be from 1 to ", SuggestOptions::max_articles);
  for (const float weight : {options.source_weight, options.vector_weight})
    detail::require(weight >= 0 && weight <= 100, "a weight must be from 0 to 100, not ", weight);
  detail::require(!std::isnan(filter.min_score.value_or(0)), "the least score is not a number");
  detail::require(!filter.since || !filter.before || *filter.since < *filter.before,
                  "the date range is empty: 'since' must be earlier than 'before'");
}

}  // namespace topiccomment
