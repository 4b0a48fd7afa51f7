#pragma once

// What every index of vectors asks of a search's arguments, and does with its hits.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include "topiccomment/core/matrix.hpp"
#include "topiccomment/core/top_k.hpp"

namespace topiccomment::detail {

inline void check_search(Shape pool, MatrixView<const float> queries,
                         const SearchOptions& options) {
  require_fit(queries.cols == pool.cols, "search", queries.shape(), pool);
  for (const std::size_t size : {options.bias.size(), options.mask.size()}) {
    require(size == 0 || size == pool.rows, "search: a bias or mask of ", size,
            " values does not fit ", pool.rows, " rows");
  }
  const std::span<const float> least = options.min_scores;
  require(least.empty() || least.size() == queries.rows, "search: ", least.size(),
          " least scores do not fit ", queries.rows, " queries");
  for (const float score : least) require(!std::isnan(score), "search: a least score is a NaN");
  require<InputError>(all_finite(options.bias), "the bias holds a NaN or an infinite value");
  for (std::size_t q = 0; q < queries.rows; ++q) {
    require<InputError>(all_finite(queries.slice(q, 1).elements()), "query ", q,
                        " holds a NaN or an infinite value");
  }
}

/// Drops the hits below the least scores, which a device need not heed, and refuses an overflow.
inline void check_hits(std::span<std::vector<Hit>> results, const SearchOptions& options) {
  for (std::size_t q = 0; q < results.size(); ++q) {
    if (!options.min_scores.empty())
      std::erase_if(results[q], [&](Hit hit) { return hit.score < options.min_scores[q]; });
    for (const Hit& hit : results[q]) {
      require<InputError>(std::isfinite(hit.score), "the score of query ", q, " and row ", hit.row,
                          " overflows a float; scale the vectors down");
    }
  }
}

/// Calls `search` with options whose k fits the pool, and a list to fill for each query, unless
/// there is nothing to find.
template <std::invocable<const SearchOptions&, std::span<std::vector<Hit>>> Search>
std::vector<std::vector<Hit>> checked_search(Shape pool, MatrixView<const float> queries,
                                             SearchOptions options, const Search& search) {
  check_search(pool, queries, options);
  std::vector<std::vector<Hit>> results(queries.rows);
  options.k = std::min(options.k, pool.rows);
  if (options.k > 0 && queries.rows > 0) search(options, results);
  check_hits(results, options);
  return results;
}

}  // namespace topiccomment::detail
