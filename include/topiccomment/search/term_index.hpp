#pragma once

// An inverted index: for each term, the rows that hold it and its weight in each. A model keeps its
// sample of articles in one.
//
// Rows lie in blocks, each with term lists of its own. A block's scores then stay in the cache
// while they are added up, and a posting needs only 16 bits for the row and 16 for the weight.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/core/score/query.hpp"

namespace topiccomment::detail {

struct TermIndexView {
  static constexpr std::size_t block_rows = std::size_t{1} << 15;
  static constexpr std::uint32_t full_weight = 0xffff;
  static constexpr std::size_t group = 16;  ///< So many terms are looked up together.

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
    for (std::size_t first = 0; first < query.size(); first += group) {
      const auto terms = std::span(query).subspan(first, std::min(group, query.size() - first));
      const auto lists = find(block, terms);
      for (std::size_t t = 0; t < terms.size(); ++t) {
        const float factor = terms[t].weight / full_weight;
#pragma GCC unroll 4
        for (const std::uint32_t posting : lists[t])
          scores[posting >> 16] += factor * static_cast<float>(posting & full_weight);
      }
    }
  }

  /// Each term's postings in a block. The binary searches go in step and take no branch, so that
  /// their waits for memory overlap.
  std::array<std::span<const std::uint32_t>, group> find(
      std::size_t block, std::span<const WeightedTerm> terms) const {
    std::array<std::span<const std::uint32_t>, group> lists{};
    std::size_t left = block_starts[block + 1] - block_starts[block];
    if (left == 0) return lists;
    std::array<std::size_t, group> places{};
    places.fill(block_starts[block]);
    for (; left > 1; left -= left / 2) {
      for (std::size_t t = 0; t < terms.size(); ++t)
        places[t] += left / 2 * (keys[places[t] + left / 2] <= terms[t].key);
    }
    for (std::size_t t = 0; t < terms.size(); ++t) {
      if (keys[places[t]] != terms[t].key) continue;
      lists[t] = postings.subspan(key_starts[places[t]],
                                  key_starts[places[t] + 1] - key_starts[places[t]]);
      __builtin_prefetch(lists[t].data());
    }
    return lists;
  }

  /// The rows of a block, such that TermIndex::add stores the same weights again.
  std::vector<TermVector> rows_of(std::size_t block) const {
    std::vector<TermVector> all(rows_in(block));
    for (std::size_t k = block_starts[block]; k < block_starts[block + 1]; ++k) {
      for (std::size_t p = key_starts[k]; p < key_starts[k + 1]; ++p) {
        const auto weight = static_cast<float>(postings[p] & full_weight);
        all[postings[p] >> 16].push_back({keys[k], std::max(weight - 0.5F, 0.0F) / full_weight});
      }
    }
    return all;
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
