#pragma once

// Search by the score on the CPU, in two passes. The first matches each query with each segment and
// guesses its best rows. The second screens every tile against the threshold that the guess set.
// Threads split the tiles, so even one query uses them all.

#include <algorithm>
#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/cpu/context.hpp"
#include "topiccomment/cpu/search/likely_rows.hpp"

namespace topiccomment::detail::cpu {

/// A few queries against every segment.
class ScoreBatch {
 public:
  ScoreBatch(Context& context, const ScoreSearch& search)
      : context_(context), search_(search), plans_(search.queries.size() * search.segments.size()) {
    for (const MaskedRows& part : search.segments) {
      first_rows_.push_back(first_rows_.back() + part.segment->size());
      for (std::size_t tile = 0; tile * posting_tile_rows < part.segment->size(); ++tile)
        tiles_.emplace_back(first_rows_.size() - 2, tile);
    }
  }

  void run(HitLists& results) {
    std::deque<SharedTopK> guesses;
    for (std::size_t q = 0; q < queries(); ++q) guesses.emplace_back(search_.k);
    each_query(search_.segments.size(),
               [&](std::size_t s, std::size_t q) { guess(s, q, guesses[q]); });
    std::deque<SharedTopK> exact;
    if (search_.effort == 0) {
      for (const SharedTopK& guess : guesses) exact.emplace_back(search_.k, guess.threshold());
      each_query(tiles_.size(), [&](std::size_t t, std::size_t q) { scan(t, q, exact[q]); });
    }
    for (const SharedTopK& best : search_.effort == 0 ? exact : guesses)
      results.push_back(best.sorted());
  }

 private:
  /// Enough for a threshold close to the last.
  static constexpr float seeding_effort = 0.02F;
  static constexpr std::size_t postings_a_candidate = 100;

  struct Plan {
    MatchedQuery matched;
    QueryBounds bounds;
  };

  std::size_t queries() const { return search_.queries.size(); }

  /// All queries visit one piece before the next, so that it comes from memory once.
  template <std::invocable<std::size_t, std::size_t> Visit>
  void each_query(std::size_t pieces, const Visit& visit) {
    context_.threads.for_tiles(pieces * queries(), 1, [&](Tile tile) {
      const DenormalGuard exact(Denormals::keep);
      visit(tile.index / queries(), tile.index % queries());
    });
  }

  void guess(std::size_t s, std::size_t q, SharedTopK& best) {
    const MaskedRows& part = search_.segments[s];
    const ScreensView& screens = part.segment->screens;
    const Query& query = search_.queries[q];
    if (query.terms.empty() && query.dense.empty()) return;
    MatchedQuery matched = part.segment->match(query);
    if (matched.terms().empty() && query.dense.empty()) return;
    PostingBound postings(screens, matched);
    const float effort = search_.effort > 0 ? search_.effort : seeding_effort;
    const auto budget = static_cast<std::size_t>(effort * static_cast<float>(part.segment->size()));
    const std::size_t count = search_.k + budget / postings_a_candidate;
    run_floats(context_.instructions, [&]<Simd S>(S /*set*/) {
      offer_likely_rows<S>(part, first_rows_[s], matched.view(), postings,
                           dense_ceiling(screens, query), budget, count, best);
    });
    if (search_.effort > 0) return;
    QueryBounds bounds{std::move(postings), {screens, matched}, {screens, query}};
    plans_[s * queries() + q] = Plan{std::move(matched), std::move(bounds)};
  }

  void scan(std::size_t t, std::size_t q, SharedTopK& best) const {
    const std::size_t s = tiles_[t].first;
    const std::optional<Plan>& plan = plans_[s * queries() + q];
    if (!plan) return;
    run_floats(context_.instructions, [&]<Simd S>(S /*set*/) {
      scan_tile<S>(search_.segments[s], first_rows_[s], tiles_[t].second, plan->matched.view(),
                   plan->bounds, best);
    });
  }

  Context& context_;
  ScoreSearch search_;
  std::vector<std::size_t> first_rows_{0};
  std::vector<std::pair<std::size_t, std::size_t>> tiles_;  ///< A segment, and a tile of it.
  std::vector<std::optional<Plan>> plans_;                  ///< Empty where nothing can match.
};

inline HitLists search_by_score(Context& context, const ScoreSearch& search) {
  // A plan takes about 20 KB.
  const std::size_t batch = std::clamp<std::size_t>(2048 / search.segments.size(), 1, 64);
  HitLists results;
  for (std::size_t first = 0; first < search.queries.size(); first += batch) {
    ScoreSearch some = search;
    some.queries = search.queries.subspan(first, std::min(batch, search.queries.size() - first));
    ScoreBatch(context, some).run(results);
  }
  return results;
}

}  // namespace topiccomment::detail::cpu
