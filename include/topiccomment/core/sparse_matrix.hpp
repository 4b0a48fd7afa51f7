#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/matrix.hpp"

namespace topiccomment {

/// Compressed sparse rows on the host: a document a row, a word a column.
/// Memory follows the number of entries, never rows x columns.
template <std::floating_point T>
class SparseMatrix {
 public:
  struct Entry {
    std::uint32_t column = 0;
    T value = 0;
  };

  explicit SparseMatrix(std::size_t cols) : cols_(cols) {}

  /// Throws ArgumentError unless the columns rise and lie inside the matrix.
  void add_row(std::span<const Entry> entries) {
    std::size_t least = 0;
    for (const Entry& entry : entries) {
      detail::require(entry.column >= least && entry.column < cols_, "SparseMatrix: column ",
                      entry.column, " is out of order or not below ", cols_);
      least = std::size_t{entry.column} + 1;
    }
    entries_.insert(entries_.end(), entries.begin(), entries.end());
    offsets_.push_back(entries_.size());
  }

  void add_rows(const SparseMatrix& other) {
    for (std::size_t r = 0; r < other.rows(); ++r) add_row(other.row(r));
  }

  std::size_t rows() const { return offsets_.size() - 1; }
  std::size_t cols() const { return cols_; }
  std::span<const Entry> entries() const { return entries_; }
  std::span<const Entry> row(std::size_t r) const {
    return entries().subspan(offsets_[r], offsets_[r + 1] - offsets_[r]);
  }

 private:
  std::size_t cols_;
  std::vector<std::size_t> offsets_{0};
  std::vector<Entry> entries_;
};

namespace detail {

template <std::floating_point T>
std::vector<std::size_t> all_rows(const SparseMatrix<T>& matrix) {
  std::vector<std::size_t> rows(matrix.rows());
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  return rows;
}

}  // namespace detail

/// Compressed sparse rows on a device: row r owns entries offsets[r] to offsets[r + 1].
template <std::floating_point T>
struct CsrView {
  const std::uint32_t* offsets = nullptr;
  const std::uint32_t* indices = nullptr;
  const T* values = nullptr;
};

/// The words that occur in a batch, rising. Their count stays in device memory, so that a
/// recorded step can be replayed on another batch.
struct TouchedRows {
  const std::uint32_t* ids = nullptr;
  const std::uint32_t* count = nullptr;
  std::size_t capacity = 0;
};

/// A batch of bags of words on a device, laid out both ways so that neither the forward nor the
/// backward pass needs atomics.
template <std::floating_point T>
struct SparseBatchView {
  std::size_t documents = 0;
  std::size_t words = 0;
  CsrView<T> by_document;  ///< Row d lists the words of document d.
  CsrView<T> by_word;      ///< Row i lists the documents that hold word touched.ids[i].
  TouchedRows touched;

  Shape shape() const { return {documents, words}; }
};

}  // namespace topiccomment
