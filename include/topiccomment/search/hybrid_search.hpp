#pragma once

// Exact top-k of  terms . terms + bias + vector . vector,  on the host.
//
// The inverted index gives the first part for every row, and by Cauchy-Schwarz the last is at most
// |query| x the longest row. Few rows come that close to the k-th best score, so few vectors are
// read.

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

/// The score of a row that has nothing in common with the query, or is masked.
inline constexpr float no_match = -std::numeric_limits<float>::infinity();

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

  void visit(std::size_t block, std::size_t q, const HybridQuery& query) {
    pool_.terms.score(block, query.terms, term_scores_.data());
    const std::size_t first = block * TermIndexView::block_rows;
    const std::size_t rows = pool_.terms.rows_in(block);
    const float ceiling = pool_.vector_ceiling(query);
    float threshold = best_[q].threshold();
    for (std::size_t r = 0; r < rows; ++r) {
      if (pool_.biased(first + r, term_scores_[r]) + ceiling < threshold) [[likely]]
        continue;
      const float score = pool_.score(query, first + r, term_scores_[r]);
      if (score == no_match) continue;
      best_[q].offer({first + r, score});
      threshold = best_[q].threshold();
    }
  }

  std::span<const Hit> hits(std::size_t q) const { return best_[q].unsorted(); }

 private:
  const HybridPool& pool_;
  std::vector<TopK> best_;
  std::vector<float> term_scores_;
};

/// For each query, the k best of `score_all`'s matches; ties go to the lower row.
inline std::vector<std::vector<Hit>> hybrid_search(ThreadPool& threads, const HybridPool& pool,
                                                   std::span<const HybridQuery> queries,
                                                   std::size_t k) {
  std::vector<std::vector<Hit>> results(queries.size());
  if (k == 0 || pool.terms.rows == 0) return results;
  std::vector<HybridScan> scans(threads.threads(), HybridScan(pool, queries.size(), k));
  // All queries visit one block before the next, so its postings come from memory once.
  threads.for_tiles(pool.terms.blocks() * queries.size(), 1, [&](Tile tile) {
    const DenormalGuard as_score_all_does(Denormals::keep);
    const std::size_t q = tile.index % queries.size();
    scans[tile.worker].visit(tile.index / queries.size(), q, queries[q]);
  });
  for (std::size_t q = 0; q < queries.size(); ++q) {
    for (const HybridScan& scan : scans)
      results[q].insert(results[q].end(), scan.hits(q).begin(), scan.hits(q).end());
    keep_best(results[q], k);
  }
  return results;
}

}  // namespace topiccomment::detail
