#pragma once

// Exact top-k of  terms . terms + bias + vector . vector,  on the host.
//
// The inverted index gives the first part for every row, and by Cauchy-Schwarz the last is at most
// |query| x the longest row. Few rows come that close to the k-th best score, so few vectors are
// read.

#include <array>
#include <atomic>
#include <cstring>
#include <limits>
#include <vector>

#include "topiccomment/core/thread_pool.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/search/term_index.hpp"

namespace topiccomment::detail {

/// Either part may be empty.
struct HybridQuery {
  TermVector terms;
  std::vector<float> vector;
};

struct HybridPool {
  TermIndexView terms;
  MatrixView<const float> vectors;
  float longest_vector = 0;
  std::span<const std::uint8_t> has_vector;
  std::span<const float> bias{};         ///< Or empty.
  std::span<const std::uint8_t> mask{};  ///< Or empty; a row whose byte is 0 is no match.

  float biased(std::size_t row, float term_score) const {
    return bias.empty() ? term_score : term_score + bias[row];
  }

  float score(const HybridQuery& query, std::size_t row, float term_score) const {
    if (!mask.empty() && mask[row] == 0) return no_match;
    if (query.vector.empty() || has_vector[row] == 0)
      return term_score > 0 ? biased(row, term_score) : no_match;
    return biased(row, term_score) + exact_dot(query.vector.data(), vectors.row(row), vectors.cols);
  }

  /// The most that the vectors can add to a score, with a margin for rounding.
  float vector_ceiling(const HybridQuery& query) const {
    const float* vector = query.vector.data();
    return std::sqrt(exact_dot(vector, vector, query.vector.size())) * longest_vector * 1.001F;
  }
};

/// Every row's score.
inline std::vector<float> score_all(const HybridPool& pool, const HybridQuery& query) {
  std::vector<float> scores(pool.terms.rows);
  for (std::size_t block = 0; block < pool.terms.blocks(); ++block) {
    pool.terms.score(block, query.terms, &scores[block * TermIndexView::block_rows]);
  }
  for (std::size_t row = 0; row < scores.size(); ++row)
    scores[row] = pool.score(query, row, scores[row]);
  return scores;
}

/// One thread's share of a search.
class HybridScan {
 public:
  HybridScan(const HybridPool& pool, std::size_t queries, std::size_t k)
      : pool_(pool), best_(queries, TopK(k)), term_scores_(pool.terms.rows_in(0)) {}

  /// `floor` is a score that k rows are known to reach. Threads raise it for each other.
  void visit(std::size_t block, std::size_t q, const HybridQuery& query,
             std::atomic<float>& floor) {
    pool_.terms.score(block, query.terms, term_scores_.data());
    const std::size_t block_start = block * TermIndexView::block_rows;
    const std::size_t rows = pool_.terms.rows_in(block);
    const float ceiling = pool_.vector_ceiling(query);
    for (std::size_t first = 0; first < rows; first += strip_rows) {
      const std::span<const float> scores =
          std::span(term_scores_).subspan(first, std::min(strip_rows, rows - first));
      const float known = floor.load(std::memory_order_relaxed);
      const std::size_t count =
          screen(block_start + first, scores, ceiling, std::max(known, best_[q].threshold()));
      for (std::size_t i = 0; i < count; ++i) {
        constexpr std::size_t ahead = 4;
        if (i + ahead < count && ceiling > 0)
          fetch_vector(block_start + first + survivors_[i + ahead]);
        const std::size_t row = block_start + first + survivors_[i];
        const float score = pool_.score(query, row, scores[survivors_[i]]);
        if (score != no_match && score >= known) best_[q].offer({row, score});
      }
      // A race may lose the higher of two floors, which costs only time.
      if (best_[q].threshold() > known)
        floor.store(best_[q].threshold(), std::memory_order_relaxed);
    }
  }

  std::span<const Hit> hits(std::size_t q) const { return best_[q].unsorted(); }

 private:
  static constexpr std::size_t strip_rows = 1024;

  /// Lists the rows of a strip that could reach `threshold`, and returns how many there are.
  std::size_t screen(std::size_t first_row, std::span<const float> scores, float ceiling,
                     float threshold) {
    static constexpr std::array<float, strip_rows> no_bias{};
    const float* bias = pool_.bias.empty() ? no_bias.data() : &pool_.bias[first_row];
    // Two loops, so that the first vectorises and the second skips eight rows at a time.
    std::array<std::uint8_t, strip_rows> alive{};
    for (std::size_t r = 0; r < scores.size(); ++r)
      alive[r] = scores[r] + bias[r] + ceiling >= threshold;
    std::size_t count = 0;
    for (std::size_t r = 0; r < scores.size(); r += 8) {
      std::uint64_t eight = 0;
      std::memcpy(&eight, &alive[r], sizeof eight);
      if (eight == 0) continue;
      for (std::size_t i = r; i < r + 8; ++i) {
        survivors_[count] = static_cast<std::uint32_t>(i);
        count += alive[i];
      }
    }
    return count;
  }

  void fetch_vector(std::size_t row) const {
    for (std::size_t c = 0; c < pool_.vectors.cols; c += 16)
      __builtin_prefetch(&pool_.vectors(row, c));
  }

  const HybridPool& pool_;
  std::array<std::uint32_t, strip_rows> survivors_{};
  std::vector<TopK> best_;
  std::vector<float> term_scores_;
};

/// For each query, the k best of `score_all`'s matches; ties go to the lower row. `floors`, if
/// given, has a score for each query below which no hit is wanted, such as another pool's k-th.
inline std::vector<std::vector<Hit>> hybrid_search(ThreadPool& threads, const HybridPool& pool,
                                                   std::span<const HybridQuery> queries,
                                                   std::size_t k,
                                                   std::span<const float> floors = {}) {
  std::vector<std::vector<Hit>> results(queries.size());
  if (k == 0 || pool.terms.rows == 0) return results;
  std::vector<std::atomic<float>> shared_floors(queries.size());
  for (std::atomic<float>& floor : shared_floors) floor = no_match;
  for (std::size_t q = 0; q < floors.size(); ++q) shared_floors[q] = floors[q];
  std::vector<HybridScan> scans(threads.threads(), HybridScan(pool, queries.size(), k));
  // All queries visit one block before the next, so its postings come from memory once.
  threads.for_tiles(pool.terms.blocks() * queries.size(), 1, [&](Tile tile) {
    const DenormalGuard as_score_all_does(Denormals::keep);
    const std::size_t q = tile.index % queries.size();
    scans[tile.worker].visit(tile.index / queries.size(), q, queries[q], shared_floors[q]);
  });
  for (std::size_t q = 0; q < queries.size(); ++q) {
    for (const HybridScan& scan : scans)
      results[q].insert(results[q].end(), scan.hits(q).begin(), scan.hits(q).end());
    keep_best(results[q], k);
  }
  return results;
}

}  // namespace topiccomment::detail
