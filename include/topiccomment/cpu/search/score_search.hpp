#pragma once

// Search by the score on the CPU, in two passes. The first plans each query for each segment and
// guesses its best rows. The second screens every tile against the threshold that the guess set.
// Threads split the tiles, so even one query uses them all.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/core/buffer.hpp"
#include "topiccomment/cpu/context.hpp"
#include "topiccomment/cpu/search/likely_rows.hpp"
#include "topiccomment/cpu/search/tile_scan.hpp"

namespace topiccomment::detail::cpu {

/// A few queries against every segment.
class ScoreBatch {
 public:
  ScoreBatch(Context& context, const ScoreSearch& search)
      : context_(context),
        search_(search),
        plans_(queries() * search.segments.size()),
        posting_sums_(context.threads.threads()) {
    std::size_t first_row = 0;
    for (std::size_t s = 0; s < search.segments.size(); ++s) {
      const std::size_t rows = search.segments[s].segment->size();
      segments_.push_back({s, first_row, 0});
      for (std::size_t tile = 0; tile * posting_tile_rows < rows; ++tile)
        tiles_.push_back({s, first_row, tile});
      first_row += rows;
    }
    for (std::size_t q = 0; q < queries(); ++q) guesses_.emplace_back(search.k);
  }

  /// Appends each query's hits.
  void run(HitLists& results) {
    for_each(segments_, &ScoreBatch::guess);
    for (const SharedTopK& guess : guesses_) best_.emplace_back(search_.k, guess.threshold());
    for_each(tiles_, &ScoreBatch::scan);
    for (std::size_t q = 0; q < queries(); ++q) {
      // An approximate scan may have passed over some of the guesses.
      std::vector<Hit>& hits = results.emplace_back(best_[q].hits().begin(), best_[q].hits().end());
      hits.insert(hits.end(), guesses_[q].hits().begin(), guesses_[q].hits().end());
      keep_best(hits, hits.size());
      hits.erase(std::unique(hits.begin(), hits.end()), hits.end());
      hits.resize(std::min(hits.size(), search_.k));
    }
  }

 private:
  struct Piece {
    std::size_t segment;
    std::size_t first_row;  ///< The segment's, in the hits.
    std::size_t tile;
  };

  using Step = void (ScoreBatch::*)(const Piece&, std::size_t query, std::uint16_t* posting_sums);

  std::size_t queries() const { return search_.queries.size(); }

  /// All queries visit one piece before the next, so that it comes from memory once.
  void for_each(std::span<const Piece> pieces, Step step) {
    context_.threads.for_tiles(pieces.size() * queries(), 1, [&](Tile task) {
      const DenormalGuard exact(Denormals::keep);
      Buffer<std::uint16_t>& sums = posting_sums_[task.worker];
      if (sums.size() == 0) sums = Buffer<std::uint16_t>(posting_tile_rows);
      (this->*step)(pieces[task.index / queries()], task.index % queries(), sums.data());
    });
  }

  void guess(const Piece& piece, std::size_t q, std::uint16_t* posting_sums) {
    const MaskedRows& part = search_.segments[piece.segment];
    const QueryPlan& plan = plans_[piece.segment * queries() + q].emplace(
        *part.segment, search_.queries[q], search_.effort);
    const std::vector<std::uint32_t> rows = guessed_rows(part, plan, search_.k, posting_sums);
    Rescorer rescorer(context_.instructions, *part.segment, piece.first_row, plan, guesses_[q]);
    for (const std::uint32_t row : rows) {
      rescorer.add(row);
      if (rescorer.is_full()) rescorer.flush();
    }
    rescorer.flush();
  }

  void scan(const Piece& piece, std::size_t q, std::uint16_t* posting_sums) {
    const QueryPlan& plan = *plans_[piece.segment * queries() + q];
    if (plan.matched.terms().empty() && search_.queries[q].dense.empty()) return;
    // What an approximate scan misses depends on its threshold, so other threads may not raise it.
    SharedTopK own(search_.k, guesses_[q].threshold());
    SharedTopK& best = plan.approximate ? own : best_[q];
    const MaskedRows& part = search_.segments[piece.segment];
    Rescorer rescorer(context_.instructions, *part.segment, piece.first_row, plan, best);
    run_floats(context_.instructions, [&]<Simd S>(S /*set*/) {
      TileScan<S>(part, plan, best, rescorer, posting_sums).run(piece.tile);
    });
    best_[q].offer(own.hits());
  }

  Context& context_;
  ScoreSearch search_;
  std::vector<Piece> segments_;
  std::vector<Piece> tiles_;
  std::vector<std::optional<QueryPlan>> plans_;
  std::vector<Buffer<std::uint16_t>> posting_sums_;  ///< Each thread's.
  std::deque<SharedTopK> guesses_;
  std::deque<SharedTopK> best_;
};

inline HitLists search_by_score(Context& context, const ScoreSearch& search) {
  constexpr std::size_t most_plans = 2048;  // of about 15 KB each, and 4 bytes a thread
  const std::size_t batch = std::clamp<std::size_t>(most_plans / search.segments.size(), 1, 128);
  HitLists results;
  for (std::size_t first = 0; first < search.queries.size(); first += batch) {
    ScoreSearch some = search;
    some.queries = search.queries.subspan(first, std::min(batch, search.queries.size() - first));
    ScoreBatch(context, some).run(results);
  }
  return results;
}

}  // namespace topiccomment::detail::cpu
