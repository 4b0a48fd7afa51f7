#pragma once

// The two ways to use the score: for every row, and for the best rows of many.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "topiccomment/core/device.hpp"
#include "topiccomment/search/add_screens.hpp"
#include "topiccomment/search/rows_builder.hpp"

namespace topiccomment::detail {

/// Every row's score, or `no_match`.
inline std::vector<float> score_all(const ScoredRows& stored, const Query& query) {
  if (stored.size() == 0) return {};
  const DenormalGuard as_search_does(Denormals::keep);
  const MatchedQuery matched = stored.match(query);
  const QueryView view = matched.view();
  std::vector<float> scores(stored.size());
  for (std::size_t row = 0; row < scores.size(); ++row) {
    const std::uint64_t terms = query.terms.empty() ? 0 : term_sum(stored.rows, view, row);
    scores[row] = exact_score(stored.rows, view, row, terms);
  }
  return scores;
}

/// One segment in memory, of at least one row.
inline std::shared_ptr<const ScoredRows> searchable(ThreadPool& threads, ScoredRows stored) {
  add_screens(threads, stored);
  return std::make_shared<const ScoredRows>(std::move(stored));
}

/// As ScoreSearch says, for any k and with no segments too. Throws InputError.
template <Device D>
HitLists best_rows(const D& device, ScoreSearch search) {
  for (const Query& query : search.queries)
    require<InputError>(all_finite(query.dense), "a query holds a NaN or an infinite value");
  std::size_t rows = 0;
  for (const MaskedRows& part : search.segments) rows += part.segment->size();
  search.k = std::min(search.k, rows);
  if (search.k == 0 || search.queries.empty()) return HitLists(search.queries.size());
  return device.search_by_score(search);
}

}  // namespace topiccomment::detail
