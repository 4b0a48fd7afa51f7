#pragma once

// How one query is to read one segment.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "topiccomment/core/score/bounds.hpp"
#include "topiccomment/cpu/search/source_lifts.hpp"

namespace topiccomment::detail::cpu {

/// How many postings would take as long to read as the term does.
inline std::size_t reading_cost(const ScoredRows& segment, QueryTerm term) {
  const ScreensView& screens = segment.screens;
  if (term.id < screens.bitmaps.rows) return segment.size() / bitmap_sparsity + 1;
  const std::size_t list = term.id - screens.bitmaps.rows;
  constexpr std::size_t finding_it = 100;
  return finding_it + screens.list_starts[list + 1] - screens.list_starts[list];
}

inline float squared_weight(QueryTerm term) {
  return static_cast<float>(term.weight) * static_cast<float>(term.weight);
}

/// Those that say the most for their cost come first.
inline std::vector<QueryTerm> terms_by_worth(const ScoredRows& segment,
                                             std::span<const QueryTerm> terms) {
  // A term's worth above its place, so that plain numbers are sorted.
  std::vector<std::uint64_t> order(terms.size());
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const auto cost = static_cast<float>(reading_cost(segment, terms[i]));
    const float worth = squared_weight(terms[i]) / std::sqrt(cost);
    order[i] = std::uint64_t{std::bit_cast<std::uint32_t>(worth)} << 32 | i;
  }
  std::sort(order.begin(), order.end(), std::greater{});
  std::vector<QueryTerm> sorted;
  sorted.reserve(terms.size());
  for (const std::uint64_t key : order) sorted.push_back(terms[key & 0xffffffff]);
  return sorted;
}

/// An approximate search reads the worthiest terms only, and puts likely amounts in the place of
/// the bounds. Those rise toward the bounds with the effort.
struct QueryPlan {
  static constexpr float likely_share_of_unread_terms = 0.08F;
  /// Reading so many postings for each row gives a threshold close to the last.
  static constexpr double seed_postings_a_row = 0.03;

  /// `query` must outlive it. `effort` is as in ScoreSearch.
  QueryPlan(const ScoredRows& segment, const Query& query, float effort)
      : matched(segment.match(query)),
        sources(segment, matched),
        approximate(effort < 1),
        bias(query.bias.empty() ? nullptr : &segment.bias_screens.at(query.bias)),
        frequent_weights(segment.screens.bitmaps.rows) {
    for (const auto [id, weight] : matched.terms()) {
      if (id < frequent_weights.size()) frequent_weights[id] = weight;
    }
    true_ceiling = dense_ceiling(segment.screens, matched.dense());
    std::vector<QueryTerm> terms = terms_by_worth(segment, matched.terms());
    choose_seeds(segment, terms);
    if (!approximate) {
      bounds = {segment.screens, matched, matched.terms()};
      fine = {segment.screens.fine, matched.dense(), true_ceiling};
      return;
    }
    float all = 0;
    for (const QueryTerm term : terms) all += squared_weight(term);
    float unread = 0;
    for (; !terms.empty() && unread + squared_weight(terms.back()) <= (1 - effort) * all;
         terms.pop_back())
      unread += squared_weight(terms.back());
    bounds = {segment.screens, matched, terms};
    const float care = std::pow(effort, 4.0F);
    bounds.ceiling *= std::lerp(0.3F, 1.0F, care);
    bounds.coarse.error_unit *= std::lerp(0.25F, 1.0F, care);
    slack = likely_share_of_unread_terms *
            static_cast<float>(std::sqrt(unread) * matched.view().unit * full_weight);
  }

  QueryPlan(const QueryPlan&) = delete;  // `sources` points into `matched`
  QueryPlan& operator=(const QueryPlan&) = delete;

  MatchedQuery matched;
  SourceLifts sources;
  bool approximate;
  const BiasScreen* bias;                       ///< Or null.
  std::vector<std::uint32_t> frequent_weights;  ///< The query's, for each term that has a bitmap.
  float true_ceiling = 0;
  QueryBounds bounds;
  CodeBound fine;   ///< Left empty in an approximate search.
  float slack = 0;  ///< For the terms that are not read.
  PostingBound seeds;
  std::size_t seed_postings = 0;

 private:
  void choose_seeds(const ScoredRows& segment, std::span<const QueryTerm> by_worth) {
    const double budget = seed_postings_a_row * static_cast<double>(segment.size());
    std::vector<QueryTerm> chosen;
    for (const QueryTerm term : by_worth) {
      if (static_cast<double>(seed_postings) >= budget) break;
      if (term.id < segment.screens.bitmaps.rows) continue;
      chosen.push_back(term);
      seed_postings += reading_cost(segment, term);
    }
    seeds = {segment.screens, chosen, matched.view().unit};
  }
};

}  // namespace topiccomment::detail::cpu
