#pragma once

// The command `search`. Each rank takes one run of the pool's rows.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "approximate.hpp"
#include "messages.hpp"
#include "output.hpp"
#include "ranks.hpp"
#include "topiccomment/io/npy.hpp"
#include "topiccomment/search/search_shards.hpp"

namespace cli {

namespace tc = topiccomment;

using Vectors = tc::MatrixView<const float>;

inline bool is_finite_row(Vectors vectors, std::size_t row) {
  return std::ranges::all_of(vectors.slice(row, 1).elements(),
                             [](float value) { return std::isfinite(value); });
}

inline void require_searchable(const Arguments& arguments, Vectors pool, Vectors queries) {
  require<tc::InputError>(queries.cols == pool.cols, arguments.queries, " has ", queries.cols,
                          " dimensions, but ", arguments.pool, " has ", pool.cols);
  for (std::size_t q = 0; q < queries.rows; ++q) {
    require<tc::InputError>(is_finite_row(queries, q), arguments.queries, ": row ", q,
                            " holds a NaN or an infinite value");
  }
  if (arguments.team.alone()) return;
  // Machines may each have a copy of the files.
  const std::string_view bytes(reinterpret_cast<const char*>(queries.data),
                               queries.elements().size_bytes());
  const auto seen = tc::all_gather_one(
      arguments.team, std::array{pool.rows, pool.cols, std::hash<std::string_view>()(bytes)});
  for (std::size_t rank = 0; rank < seen.size(); ++rank) {
    require<tc::InputError>(seen[rank] == seen[0], "rank ", rank, " finds other vectors in ",
                            arguments.pool, " or ", arguments.queries, " than rank 0");
  }
}

inline void write_hits(const Arguments& arguments, Vectors queries,
                       const std::function<std::vector<std::vector<tc::Hit>>(Vectors)>& search) {
  const Output output(arguments.format);
  for (std::size_t first = 0; first < queries.rows; first += arguments.batch) {
    const auto found =
        search(queries.slice(first, std::min(arguments.batch, queries.rows - first)));
    for (std::size_t q = 0; arguments.team.leads() && q < found.size(); ++q)
      output.hits(first + q, found[q]);
    std::cout.flush();  // the next batch may take long
  }
}

/// Indexes this rank's rows. An error names a row by its number in the whole pool.
template <tc::FloatDevice D>
tc::VectorIndex<D> index_own_rows(const D& device, const tc::Team& team, Vectors pool) {
  const OwnRun mine(team, pool.rows);
  std::optional<tc::VectorIndex<D>> shard;
  tc::all_or_none(team, [&] {
    try {
      shard.emplace(device, pool.slice(mine.first, mine.end - mine.first));
    } catch (const tc::InputError&) {
      for (std::size_t row = mine.first; mine.holds(row); ++row)
        require<tc::InputError>(is_finite_row(pool, row), "row ", row,
                                " holds a NaN or an infinite value");
      throw;
    }
  });
  return std::move(*shard);
}

template <tc::FloatDevice D>
void search(const D& device, const Arguments& arguments, Terminal& terminal) {
  const tc::NpyFile pool_file(arguments.pool);
  const tc::NpyFile query_file(arguments.queries);
  const Vectors pool = pool_file.view();
  const Vectors queries = query_file.view();
  require_searchable(arguments, pool, queries);
  const tc::SearchOptions options{.k = arguments.k};
  try {
    if (searches_approximately(arguments, pool.rows, queries.rows, terminal)) {
      const tc::ApproximateIndex index = approximate_index(arguments, pool, queries, terminal);
      return write_hits(arguments, queries,
                        [&](Vectors batch) { return index.search(batch, options); });
    }
    const tc::VectorIndex<D> shard = index_own_rows(device, arguments.team, pool);
    write_hits(arguments, queries, [&](Vectors batch) {
      return arguments.team.alone() ? shard.search(batch, options)
                                    : tc::search_shards(arguments.team, shard, batch, options);
    });
  } catch (const tc::InputError& error) {
    throw tc::InputError(arguments.pool + ": " + with_flags(error.diagnostic()));
  }
}

}  // namespace cli
