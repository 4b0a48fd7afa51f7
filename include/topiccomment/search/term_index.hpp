#pragma once

// An inverted index: for each term, the rows that hold it and its weight in each.
//
// Rows lie in blocks, each with term lists of its own. A block's scores then stay in the cache
// while they are added up, and a posting needs only 16 bits for the row and 16 for the weight.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/core/matrix.hpp"

namespace topiccomment::detail {

struct WeightedTerm {
  std::uint64_t key;
  float weight;
};

/// Its keys rise.
using TermVector = std::vector<WeightedTerm>;

struct TermIndexView {
  static constexpr std::size_t block_rows = std::size_t{1} << 15;
  static constexpr std::uint32_t full_weight = 0xffff;

  std::size_t rows = 0;
  std::span<const std::uint64_t> block_starts;  ///< Into `keys`, with the end as a last entry.
  std::span<const std::uint64_t> keys;          ///< Rising within each block.
  std::span<const std::uint64_t> key_starts;    ///< Into `postings`, likewise.
  std::span<const std::uint32_t> postings;      ///< The row in its block, above its weight.

  std::size_t blocks() const { return ceil_div(rows, block_rows); }
  std::size_t rows_in(std::size_t block) const {
    return std::min(block_rows, rows - block * block_rows);
  }

  /// Sets scores[r] to the dot product of `query` and row r of the block.
  void score(std::size_t block, const TermVector& query, float* scores) const {
    std::fill_n(scores, rows_in(block), 0.0F);
    const std::uint64_t* key = keys.data() + block_starts[block];
    const std::uint64_t* const end = keys.data() + block_starts[block + 1];
    for (const WeightedTerm& term : query) {
      key = std::lower_bound(key, end, term.key);
      if (key == end || *key != term.key) continue;
      const std::uint64_t* range = key_starts.data() + (key - keys.data());
      const float factor = term.weight / full_weight;
      for (const std::uint32_t posting : postings.subspan(range[0], range[1] - range[0])) {
        scores[posting >> 16] += factor * static_cast<float>(posting & full_weight);
      }
    }
  }

  /// Whether `score` stays in bounds, for arrays that came from a file.
  bool is_consistent() const {
    const auto divides = [](std::span<const std::uint64_t> starts, std::size_t parts,
                            std::size_t whole) {
      return starts.size() == parts + 1 && std::ranges::is_sorted(starts) && starts.back() == whole;
    };
    if (!divides(block_starts, blocks(), keys.size()) ||
        !divides(key_starts, keys.size(), postings.size()))
      return false;
    for (std::size_t block = 0; block < blocks(); ++block) {
      std::uint32_t highest = 0;
      for (auto i = key_starts[block_starts[block]]; i < key_starts[block_starts[block + 1]]; ++i)
        highest = std::max(highest, postings[i]);
      if (highest >> 16 >= rows_in(block)) return false;
    }
    return true;
  }
};

/// Builds and owns an index. Add every row, then `finish`.
class TermIndex {
 public:
  TermIndex() = default;
  explicit TermIndex(const TermIndexView& source)
      : rows_(source.rows),
        block_starts_(source.block_starts.begin(), source.block_starts.end()),
        keys_(source.keys.begin(), source.keys.end()),
        key_starts_(source.key_starts.begin(), source.key_starts.end()),
        postings_(source.postings.begin(), source.postings.end()) {}

  /// Weights are in (0, 1]. They are rounded up, so that a shared term always counts.
  void add(const TermVector& row) {
    constexpr std::uint32_t full = TermIndexView::full_weight;
    const auto place = static_cast<std::uint32_t>(rows_ % TermIndexView::block_rows) << 16;
    for (const WeightedTerm& term : row) {
      const auto weight = static_cast<std::uint32_t>(std::ceil(term.weight * full));
      open_block_.emplace_back(term.key, place | std::min(weight, full));
    }
    if (++rows_ % TermIndexView::block_rows == 0) finish();
  }

  void finish() {
    if (block_starts_.size() > view().blocks()) return;
    std::sort(open_block_.begin(), open_block_.end());
    for (const auto& [key, posting] : open_block_) {
      if (keys_.size() == block_starts_.back() || keys_.back() != key) {
        keys_.push_back(key);
        key_starts_.push_back(postings_.size());
      }
      postings_.push_back(posting);
      ++key_starts_.back();
    }
    block_starts_.push_back(keys_.size());
    open_block_.clear();
  }

  TermIndexView view() const { return {rows_, block_starts_, keys_, key_starts_, postings_}; }

 private:
  std::size_t rows_ = 0;
  std::vector<std::uint64_t> block_starts_{0};
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> key_starts_{0};
  std::vector<std::uint32_t> postings_;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> open_block_;
};

}  // namespace topiccomment::detail
