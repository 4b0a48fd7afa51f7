#pragma once

// A sparse matrix of which each rank holds some rows.

#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/distributed/spread.hpp"

namespace topiccomment::detail {

template <std::floating_point T>
std::size_t total_rows(const SparseMatrix<T>& mine, const Spread& spread) {
  return spread.team().alone() ? mine.rows() : spread.size();
}

template <std::floating_point T>
SparseMatrix<T> fetch_rows(const SparseMatrix<T>& mine, const Spread& spread,
                           std::span<const std::size_t> rows) {
  using Entry = typename SparseMatrix<T>::Entry;
  SparseMatrix<T> fetched(mine.cols());
  spread.fetch(
      rows, [&](std::size_t row, MessageWriter& message) { message.values(mine.row(row)); },
      [&](MessageReader& message) { fetched.add_row(message.values<Entry>()); });
  return fetched;
}

/// One row: the sum of all the team's.
inline SparseMatrix<float> summed_rows(const SparseMatrix<float>& mine, const Team& team) {
  std::vector<double> totals(mine.cols());
  for (const auto& entry : mine.entries()) totals[entry.column] += entry.value;
  sum_over(team, std::span(totals));
  std::vector<SparseMatrix<float>::Entry> row;
  for (std::uint32_t column = 0; column < totals.size(); ++column)
    row.push_back({column, static_cast<float>(totals[column])});
  SparseMatrix<float> summed(mine.cols());
  summed.add_row(row);
  return summed;
}

}  // namespace topiccomment::detail
