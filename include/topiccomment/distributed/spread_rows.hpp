#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/distributed/spread.hpp"

namespace topiccomment::detail {

/// A sparse matrix of which each rank holds some rows. Whatever reads a corpus through this works
/// on any number of ranks, provided that all make the same calls.
template <std::floating_point T>
class SpreadRows {
 public:
  /// Some rows, and a matrix in which to find them.
  struct Fetched {
    const SparseMatrix<T>* matrix;
    std::span<const std::size_t> rows;
  };

  /// With no `spread`, `mine` is the whole. It must outlive this.
  SpreadRows(const SparseMatrix<T>& mine, Spread spread = {})
      : mine_(&mine), spread_(std::move(spread)) {}

  const SparseMatrix<T>& mine() const { return *mine_; }
  const Spread& spread() const { return spread_; }
  std::size_t rows() const { return spread_.is_local() ? mine_->rows() : spread_.size(); }
  std::size_t cols() const { return mine_->cols(); }

  /// Valid until the next call. One process copies and allocates nothing.
  Fetched fetch(std::span<const std::size_t> rows) {
    if (spread_.is_local()) return {mine_, rows};
    fetched_ = SparseMatrix<T>(cols());
    spread_.fetch(
        rows, [&](std::size_t row, MessageWriter& message) { message.values(mine_->row(row)); },
        [&](MessageReader& message) { fetched_.add_row(message.values<Entry>()); });
    fetched_rows_.resize(rows.size());
    std::iota(fetched_rows_.begin(), fetched_rows_.end(), std::size_t{0});
    return {&fetched_, fetched_rows_};
  }

  /// The number of entries in each row of the whole.
  std::vector<std::uint32_t> row_lengths() const {
    std::vector<std::uint32_t> lengths;
    for (std::size_t r = 0; r < mine_->rows(); ++r)
      lengths.push_back(static_cast<std::uint32_t>(mine_->row(r).size()));
    return spread_.is_local() ? lengths : spread_.all_gather(lengths);
  }

  /// For each column, how many rows have an entry in it.
  std::vector<double> document_frequencies() const {
    std::vector<double> counts(cols());
    for (const Entry& entry : mine_->entries()) ++counts[entry.column];
    spread_.sum(counts);
    return counts;
  }

  /// One row: the sum of all.
  SparseMatrix<T> column_sums() const {
    std::vector<double> totals(cols());
    for (const Entry& entry : mine_->entries()) totals[entry.column] += entry.value;
    spread_.sum(totals);
    std::vector<Entry> row;
    for (std::uint32_t column = 0; column < totals.size(); ++column)
      row.push_back({column, static_cast<T>(totals[column])});
    SparseMatrix<T> sums(cols());
    sums.add_row(row);
    return sums;
  }

 private:
  using Entry = typename SparseMatrix<T>::Entry;

  const SparseMatrix<T>* mine_;
  Spread spread_;
  SparseMatrix<T> fetched_{0};
  std::vector<std::size_t> fetched_rows_;
};

}  // namespace topiccomment::detail
