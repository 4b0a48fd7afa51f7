#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <vector>

#include "topiccomment/distributed/gather_results.hpp"
#include "topiccomment/search/vector_index.hpp"

namespace topiccomment {
namespace detail {

/// The best k for each query among what `search` finds in each rank's `rows` rows. Rows are
/// numbered on through the ranks, so ties fall as they would in one pool.
template <std::invocable Search>
std::vector<std::vector<Hit>> best_over(const Team& team, std::size_t rows, std::size_t queries,
                                        std::size_t k, const Search& search) {
  const auto messages = gather_results(team, [&](MessageWriter& message) {
    message.value(queries);
    message.value(rows);
    for (const std::vector<Hit>& hits : search()) message.values<Hit>(hits);
  });
  std::vector<std::vector<Hit>> best(queries);
  std::size_t first_row = 0;
  for (const std::string& bytes : messages) {
    MessageReader message(bytes);
    require(message.value<std::size_t>() == queries, "the ranks were given different queries");
    const auto their_rows = message.value<std::size_t>();
    for (std::vector<Hit>& hits : best) {
      for (const Hit& hit : message.values<Hit>()) hits.push_back({first_row + hit.row, hit.score});
    }
    first_row += their_rows;
  }
  for (std::vector<Hit>& hits : best) keep_best(hits, k);
  return best;
}

}  // namespace detail

/// Searches a pool of which each rank holds one run of rows, in the order of the ranks; a run may
/// be empty. Every rank passes the same queries and k, and gets the hits that one VectorIndex over
/// the whole pool would give. A bias or mask covers this rank's rows only.
///
/// Throws as VectorIndex::search does, on every rank.
template <Device D>
std::vector<std::vector<Hit>> search_shards(const Team& team, const VectorIndex<D>& shard,
                                            MatrixView<const float> queries,
                                            const SearchOptions& options = {}) {
  return detail::best_over(team, shard.shape().rows, queries.rows, options.k, [&] {
    try {
      return shard.search(queries, options);
    } catch (const InputError& error) {
      if (team.leads()) throw;
      throw InputError(
          detail::join("counting from rank ", team.rank(), "'s first row, ", error.what()));
    }
  });
}

}  // namespace topiccomment
