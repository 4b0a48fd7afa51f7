#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "topiccomment/cpu/search/coded_query.hpp"
#include "topiccomment/cpu/simd.hpp"

// Which rows of a block could still be hits? A row is a 16-bit lane, and a block's totals stay in
// registers while a query's terms are added. Then one comparison nearly always rules out them all.
namespace topiccomment::detail::cpu {

template <Simd S>
class BlockTotals {
 public:
  /// Of terms `first` to `end`, of which there must be one. `block` is its first dimension's codes.
  TOPICCOMMENT_INLINE void sum(const std::uint8_t* block, const CodedQuery& query,
                               std::size_t first, std::size_t end) {
    // The first slice stands apart, so that the usual case keeps no totals beside its sums.
    first = sum_slice(block, query, first, end);
    while (first != end) {
      BlockTotals more;
      first = more.sum_slice(block, query, first, end);
      add(more);
    }
  }

  TOPICCOMMENT_INLINE void add(const BlockTotals& more) {
#pragma GCC unroll 16
    for (std::size_t v = 0; v < vectors; ++v) totals_[v] += more.totals_[v];
  }

  TOPICCOMMENT_INLINE bool any_above(std::int16_t floor) const {
    auto best = reinterpret_cast<SignedShorts>(totals_[0]);
#pragma GCC unroll 16
    for (std::size_t v = 1; v < vectors; ++v) {
      const auto other = reinterpret_cast<SignedShorts>(totals_[v]);
      best = best > other ? best : other;
    }
    return S::above(best, best, floor) != 0;
  }

  /// Calls `take` with each row whose total is above `floor`, and that total.
  template <std::invocable<std::size_t, int> Take>
  TOPICCOMMENT_INLINE void for_each_above(std::int16_t floor, const Take& take) const {
    std::int16_t stored[rows];
    std::uint64_t above[rows / 64] = {};
#pragma GCC unroll 16
    for (std::size_t v = 0, row = 0; v < vectors; v += 2, row += bytes) {
      S::store(stored + row, totals_[v]);
      S::store(stored + row + bytes / 2, totals_[v + 1]);
      above[row / 64] |= S::above(reinterpret_cast<SignedShorts>(totals_[v]),
                                  reinterpret_cast<SignedShorts>(totals_[v + 1]), floor)
                         << row % 64;
    }
    for (std::size_t word = 0; word < std::size(above); ++word) {
      for (std::uint64_t bits = above[word]; bits != 0; bits &= bits - 1) {
        const std::size_t row = 64 * word + static_cast<std::size_t>(std::countr_zero(bits));
        const std::size_t i = row % bytes;  // see add_weighted for where its total lies
        take(row, stored[row - i + i / 8 % 2 * (bytes / 2) + i / 16 * 8 + i % 8]);
      }
    }
  }

 private:
  using SignedShorts = typename S::SignedShorts;
  static constexpr std::size_t rows = SketchView::block_rows;
  static constexpr std::size_t bytes = sizeof(typename S::Words);
  static constexpr std::size_t vectors = 2 * rows / bytes;

  /// Returns the end of the slice. Four loads, two adds and one multiply-add weigh four dimensions.
  TOPICCOMMENT_INLINE std::size_t sum_slice(const std::uint8_t* block, const CodedQuery& query,
                                            std::size_t first, std::size_t end) {
    end = std::min(end, (first / slice_terms + 1) * slice_terms);
    const QueryTerm* term = &query.terms[first];
#pragma GCC unroll 16
    for (auto& total : totals_) total = typename S::Shorts{};
    do {
      const std::uint8_t* codes[4];
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) codes[i] = block + term->offsets[i];
#pragma GCC unroll 8
      for (std::size_t v = 0; v < vectors; v += 2) {
        typename S::Words four[4];
#pragma GCC unroll 4
        for (std::size_t i = 0; i < 4; ++i) S::load(four[i], codes[i] + v / 2 * bytes);
        S::add_weighted(totals_[v], totals_[v + 1], four[0] + four[1], four[2] + four[3],
                        term->weights.data());
      }
    } while (++term != query.terms.data() + end);
#pragma GCC unroll 16
    for (auto& total : totals_) S::multiply_high(total, query.shares[first / slice_terms]);
    return end;
  }

  typename S::Shorts totals_[vectors];
};

}  // namespace topiccomment::detail::cpu
