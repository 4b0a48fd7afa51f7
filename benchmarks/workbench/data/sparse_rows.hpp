#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "arrays.hpp"

namespace bench {

/// A `Sparse` that owns its arrays, on the host.
struct SparseRows {
  std::size_t cols = 0;
  std::vector<std::uint32_t> offsets{0};
  std::vector<std::uint32_t> indices{};
  std::vector<float> values{};

  std::size_t rows() const { return offsets.size() - 1; }
  std::size_t entries() const { return indices.size(); }
  double bytes() const { return 4 * static_cast<double>(offsets.size() + 2 * entries()); }

  /// Adds to the open row, by rising index. Values for one index are summed.
  void add(std::uint32_t index, float value) {
    if (entries() == offsets.back() || indices.back() != index) {
      indices.push_back(index);
      values.push_back(0);
    }
    values.back() += value;
  }
  void end_row() {
    require(entries() <= INT32_MAX, "a sparse matrix may have at most ", INT32_MAX, " entries");
    offsets.push_back(static_cast<std::uint32_t>(entries()));
  }
  void add_rows(const SparseRows& from, std::size_t first, std::size_t count) {
    for (std::size_t r = first; r < first + count; ++r) {
      for (std::size_t i = from.offsets[r]; i < from.offsets[r + 1]; ++i)
        add(from.indices[i], from.values[i]);
      end_row();
    }
  }
  SparseRows slice(std::size_t first, std::size_t count) const {
    SparseRows part{cols};
    part.add_rows(*this, first, count);
    return part;
  }

  /// How many rows hold each column.
  std::vector<std::uint32_t> frequencies() const {
    std::vector<std::uint32_t> counts(cols);
    for (const std::uint32_t index : indices) ++counts[index];
    return counts;
  }

  Sparse place(Arrays& arrays) const {
    return {
        {arrays.copy(offsets), arrays.copy(indices), arrays.copy(values)}, rows(), cols, entries()};
  }
};

/// A batch of documents in both of the library's layouts.
struct Batch {
  explicit Batch(SparseRows documents) : by_document(std::move(documents)) {
    std::vector<std::uint32_t> next = by_document.frequencies();
    for (std::uint32_t word = 0; word < next.size(); ++word) {
      if (next[word] == 0) continue;
      words.push_back(word);
      const std::uint32_t start = by_word.offsets.back();
      by_word.offsets.push_back(start + std::exchange(next[word], start));
    }
    by_word.cols = by_document.rows();
    by_word.indices.resize(by_document.entries());
    by_word.values.resize(by_document.entries());
    for (std::uint32_t d = 0; d < by_document.rows(); ++d) {
      for (std::size_t i = by_document.offsets[d]; i < by_document.offsets[d + 1]; ++i) {
        const std::uint32_t at = next[by_document.indices[i]]++;
        by_word.indices[at] = d;
        by_word.values[at] = by_document.values[i];
      }
    }
  }

  tc::SparseBatchView<float> place(Arrays& arrays) const {
    const std::vector count{static_cast<std::uint32_t>(words.size())};
    return {by_document.rows(),
            by_document.cols,
            by_document.place(arrays),
            by_word.place(arrays),
            {arrays.copy(words), arrays.copy(count), words.size()}};
  }

  SparseRows by_document;
  SparseRows by_word;                ///< Row i is for words[i].
  std::vector<std::uint32_t> words;  ///< Those that occur, rising.
};

}  // namespace bench
