#pragma once

// The inner loops of a search by the score: the three sums of core/score/bounds.hpp, and the test
// of their bound. Bitmaps and codes are both read by looking half-bytes up in tables of 16 bytes,
// which one shuffle does for a whole vector of rows.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "topiccomment/core/score/bounds.hpp"
#include "topiccomment/cpu/simd.hpp"

namespace topiccomment::detail::cpu {

/// Adds the lists' postings in a tile to the `sums` of its rows.
inline void sum_postings(const ScreensView& screens, std::span<const ListFactor> lists,
                         std::size_t tile, std::uint16_t* sums) {
  // The lists lie far apart, so all are sent for before any is read.
  constexpr std::size_t together = 64;
  std::array<PostingRange, together> ranges;
  for (std::size_t first = 0; first < lists.size(); first += together) {
    const std::size_t count = std::min(together, lists.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      ranges[i] = screens.postings_in(lists[first + i].list, tile);
      __builtin_prefetch(screens.postings.data + ranges[i].begin);
      __builtin_prefetch(screens.postings.data + (ranges[i].begin + ranges[i].end) / 2);
      __builtin_prefetch(screens.postings.data + ranges[i].end);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const ListFactor list = lists[first + i];
      const std::uint32_t* end = screens.postings.data + ranges[i].end;
      for (const std::uint32_t* at = screens.postings.data + ranges[i].begin; at != end; ++at) {
        const std::size_t row = (*at >> 8) % posting_tile_rows;
        sums[row] = static_cast<std::uint16_t>(sums[row] + list.times(*at));
      }
    }
  }
}

/// 16-bit sums for the rows of a group whose `code_byte` lies in one vector.
template <Simd S>
struct GroupSums {
  using Words = typename S::Words;

  Words even{};  ///< Of each lane's bytes 0 and 2.
  Words odd{};

  TOPICCOMMENT_INLINE void add(const Words& bytes) {
    even += bytes & 0x00ff00ff;
    odd += reinterpret_cast<Words>(reinterpret_cast<typename S::Shorts>(bytes) >> 8);
  }

  /// The sums of each lane's byte `j`.
  TOPICCOMMENT_INLINE void read(std::size_t j, typename S::Floats& to) const {
    const Words& pair = j % 2 == 0 ? even : odd;
    const Words sums = j < 2 ? pair & 0xffff : pair >> 16;
    to = __builtin_convertvector(reinterpret_cast<typename S::Ints>(sums), typename S::Floats);
  }
};

/// Swaps the bits of `high` under `mask` with the bits of `low` that lie `shift` above those.
template <class Words>
requires(sizeof(Words) >= 16) TOPICCOMMENT_INLINE
    void swap_bits(Words& low, Words& high, unsigned shift, std::uint32_t mask) {
  const Words new_low = (low & mask) | (high << shift & ~mask);
  high = (low >> shift & mask) | (high & ~mask);
  low = new_low;
}

inline constexpr std::size_t strip_groups = strip_rows / group_rows;

/// For a vector of the bitmaps' words, from `word`: the sums of each of the strip's groups.
template <Simd S>
TOPICCOMMENT_INLINE void sum_bitmaps(const ScreensView& screens, std::span<const BitmapQuad> quads,
                                     std::size_t word, GroupSums<S>* sums) {
  using Words = typename S::Words;
  constexpr std::size_t ahead = 2 * strip_words;
  for (std::size_t g = 0; g < strip_groups; ++g) sums[g] = {};
  for (std::size_t first = 0; first < quads.size(); first += BitmapBound::quads_a_byte) {
    Words bytes[strip_groups] = {};
    const std::size_t count = std::min(BitmapBound::quads_a_byte, quads.size() - first);
    for (const BitmapQuad& quad : quads.subspan(first, count)) {
      Words bits[4];
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        const std::uint32_t* from = screens.bitmaps.row(quad.terms[i]) + word;
        S::load(bits[i], from);
        __builtin_prefetch(from + ahead);
      }
      // A 4 x 4 transpose: each half-byte then holds one row's bits from the four bitmaps.
      swap_bits(bits[0], bits[1], 1, 0x55555555);
      swap_bits(bits[2], bits[3], 1, 0x55555555);
      swap_bits(bits[0], bits[2], 2, 0x33333333);
      swap_bits(bits[1], bits[3], 2, 0x33333333);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        S::add_entries(bytes[i], quad.sums, bits[i] & 0x0f0f0f0f);
        S::add_entries(bytes[i + 4], quad.sums, bits[i] >> 4 & 0x0f0f0f0f);
      }
    }
#pragma GCC unroll 8
    for (std::size_t g = 0; g < strip_groups; ++g) sums[g].add(bytes[g]);
  }
}

/// For a vector of a group's codes.
template <Simd S>
TOPICCOMMENT_INLINE void sum_codes(const std::uint8_t* codes, std::span<const std::uint8_t> tables,
                                   GroupSums<S>& sums) {
  using Words = typename S::Words;
  constexpr std::size_t lines = CodeBound::subspaces_a_byte / 2;
  const std::uint8_t* end = tables.data() + tables.size();
  for (const std::uint8_t* table = tables.data(); table != end;) {
    Words bytes{};
#pragma GCC unroll 4
    for (std::size_t line = 0; line < lines; ++line) {
      Words pair;
      S::load(pair, codes);
      S::add_entries(bytes, table, pair & 0x0f0f0f0f);
      S::add_entries(bytes, table + centroids_a_subspace, pair >> 4 & 0x0f0f0f0f);
      codes += group_rows;
      table += 2 * centroids_a_subspace;
    }
    sums.add(bytes);
  }
}

template <Simd S, std::unsigned_integral T>
TOPICCOMMENT_INLINE void load_floats(typename S::Floats& to, const T* from) {
  typename S::Ints numbers;
  S::load_widened(numbers, from);
  to = __builtin_convertvector(numbers, typename S::Floats);
}

/// A query, ready for the screens of one segment.
struct QueryBounds {
  PostingBound postings;
  BitmapBound bitmaps;
  CodeBound codes;
};

/// The bounds of the two parts of each score in a group.
struct alignas(64) GroupBounds {
  std::array<float, group_rows> sparse;
  std::array<float, group_rows> dense;
};

/// Fills `found.sparse`, and returns a bit for each row that the dense ceiling could lift to
/// `threshold`. `bitmap_sums` has one for each vector of lanes, `strip_groups` apart.
template <Simd S>
TOPICCOMMENT_INLINE std::uint64_t screen_sparse(const QueryBounds& bounds,
                                                const std::uint16_t* posting_sums,
                                                const GroupSums<S>* bitmap_sums,
                                                const std::uint8_t* scales, const float* bias,
                                                float threshold, GroupBounds& found) {
  using Floats = typename S::Floats;
  std::uint64_t alive = 0;
#pragma GCC unroll 16
  for (std::size_t r = 0; r < group_rows; r += S::lanes) {
    Floats rare;
    Floats frequent;
    Floats scale;
    load_floats<S>(rare, posting_sums + r);
    bitmap_sums[r % 16 / S::lanes * strip_groups].read(r / 16, frequent);
    load_floats<S>(scale, scales + r);
    Floats sparse;
    S::multiply(sparse, bounds.postings.unit, rare);
    S::multiply_add(sparse, bounds.bitmaps.unit, frequent * scale);
    // Without a vector, a row that shares no term is no match.
    const unsigned matches =
        bounds.codes.tables.empty() ? S::reaching(sparse, std::numeric_limits<float>::min()) : ~0U;
    if (bias != nullptr) {
      Floats own;
      S::load(own, bias + r);
      sparse += own;
    }
    S::store(&found.sparse[r], sparse);
    alive |= std::uint64_t{matches & S::reaching(sparse + bounds.codes.ceiling, threshold)} << r;
  }
  return alive;
}

/// Fills `found.dense`, and returns a bit for each row whose whole bound reaches `threshold`.
template <Simd S>
TOPICCOMMENT_INLINE std::uint64_t screen_dense(const CodeBound& bound, const std::uint8_t* codes,
                                               const std::uint8_t* errors, float threshold,
                                               GroupBounds& found) {
  using Floats = typename S::Floats;
  std::uint64_t alive = 0;
  for (std::size_t lane = 0; lane < 16; lane += S::lanes) {
    GroupSums<S> sums;
    sum_codes<S>(codes + 4 * lane, bound.tables, sums);
#pragma GCC unroll 4
    for (std::size_t j = 0; j < 4; ++j) {
      const std::size_t r = 16 * j + lane;
      Floats sum;
      Floats error;
      Floats sparse;
      sums.read(j, sum);
      load_floats<S>(error, errors + r);
      S::load(sparse, &found.sparse[r]);
      Floats dense = Floats{} + bound.base;
      S::multiply_add(dense, bound.unit, sum);
      S::multiply_add(dense, bound.error_unit, error);
      S::store(&found.dense[r], dense);
      alive |= std::uint64_t{S::reaching(sparse + dense, threshold)} << r;
    }
  }
  return alive;
}

}  // namespace topiccomment::detail::cpu
