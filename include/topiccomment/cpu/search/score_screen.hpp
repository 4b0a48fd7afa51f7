#pragma once

// The inner loops of a search by the score: the three sums of core/score/bounds.hpp, and the test
// of their bound. Bitmaps and codes are both read by looking half-bytes up in tables of 16 bytes,
// which one shuffle does for a whole vector of rows.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

#include "topiccomment/core/score/bounds.hpp"
#include "topiccomment/cpu/prefetch.hpp"
#include "topiccomment/cpu/simd.hpp"

namespace topiccomment::detail::cpu {

/// Adds the lists' postings in a tile to the `sums` of its rows.
[[gnu::noinline]] inline void sum_postings(const ScreensView& screens,
                                           std::span<const ListFactor> lists, std::size_t tile,
                                           std::uint16_t* sums) {
  // Lists lie far apart, so the processor does not foresee where the next ones start.
  constexpr std::size_t ahead = 8;
  for (const ListFactor list : lists) {
    if (list.list < screens.tile_starts.rows)
      __builtin_prefetch(&screens.tile_starts(list.list, tile));
  }
  std::array<PostingRange, ahead> ranges{};
  for (std::size_t i = 0; i < lists.size() + ahead; ++i) {
    PostingRange& range = ranges[i % ahead];
    const auto* at = reinterpret_cast<const std::uint8_t*>(screens.postings.data + range.begin);
    const auto* const end =
        reinterpret_cast<const std::uint8_t*>(screens.postings.data + range.end);
    if (i < lists.size()) {
      range = screens.postings_in(lists[i].list, tile);
      prefetch(screens.postings.data + range.begin,
               std::min(4 * (range.end - range.begin) + 60, 1024U));
    }
    if (i < ahead) continue;
    const ListFactor list = lists[i - ahead];
#pragma GCC unroll 4
    for (; at != end; at += 4) {
      // Two narrow loads take fewer steps than one load and its shifts.
      std::uint16_t row = 0;
      std::memcpy(&row, at + 1, sizeof row);
      sums[row] = static_cast<std::uint16_t>(sums[row] + list.times(*at));
    }
  }
}

/// 16-bit sums for the rows of a group whose `code_byte` lies in one vector.
template <Simd S>
struct GroupSums {
  using Words = typename S::Words;

  Words even;  ///< Of each lane's bytes 0 and 2.
  Words odd;

  TOPICCOMMENT_INLINE void add(const Words& bytes) {
    even += bytes & 0x00ff00ff;
    odd += reinterpret_cast<Words>(reinterpret_cast<typename S::Shorts>(bytes) >> 8);
  }

  TOPICCOMMENT_INLINE void add(const Words& bytes, std::uint16_t factor) {
    const auto pairs = reinterpret_cast<typename S::Shorts>(bytes);
    even += reinterpret_cast<Words>((pairs & 0xff) * factor);
    odd += reinterpret_cast<Words>((pairs >> 8) * factor);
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
  const Words raised = high << shift;
  const Words new_low = raised ^ ((raised ^ low) & mask);
  high ^= (high ^ low >> shift) & mask;
  low = new_low;
}

inline constexpr std::size_t strip_groups = strip_rows / group_rows;

/// For a vector of the bitmaps' words, from `word`: the sums of each of the strip's groups.
template <Simd S>
TOPICCOMMENT_INLINE void sum_bitmaps(const ScreensView& screens, std::span<const BitmapQuad> quads,
                                     std::size_t word, GroupSums<S>* sums) {
  using Words = typename S::Words;
  constexpr std::size_t ahead = 4 * strip_words;
  const std::uint32_t* const words = screens.bitmaps.data + word;
  for (std::size_t g = 0; g < strip_groups; ++g) sums[g] = GroupSums<S>{};
  for (std::size_t first = 0; first < quads.size(); first += BitmapBound::quads_a_byte) {
    Words bytes[strip_groups] = {};
    const std::size_t count = std::min(BitmapBound::quads_a_byte, quads.size() - first);
    for (const BitmapQuad& quad : quads.subspan(first, count)) {
      Words bits[4];
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        const std::uint32_t* from = words + quad.starts[i];
        S::load(bits[i], from);
        prefetch(from + ahead);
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
TOPICCOMMENT_INLINE void sum_codes(const std::uint8_t* codes, const std::uint8_t* later,
                                   std::span<const CodeQuad> quads, GroupSums<S>& sums) {
  using Words = typename S::Words;
  for (const CodeQuad& quad : quads) {
    Words bytes{};
#pragma GCC unroll 2
    for (std::size_t s = 0; s < 4; s += 2, codes += group_rows, later += group_rows) {
      prefetch(later);
      Words pair;
      S::load(pair, codes);
      S::add_entries(bytes, quad.products[s], pair & 0x0f0f0f0f);
      S::add_entries(bytes, quad.products[s + 1], pair >> 4 & 0x0f0f0f0f);
    }
    sums.add(bytes, quad.factor);
  }
}

template <Simd S, std::unsigned_integral T>
TOPICCOMMENT_INLINE void load_floats(typename S::Floats& to, const T* from) {
  typename S::Ints numbers;
  S::load_widened(numbers, from);
  to = __builtin_convertvector(numbers, typename S::Floats);
}

/// A group that has rows left, with the bounds of the two parts of each score.
struct alignas(64) GroupBounds {
  std::array<float, group_rows> sparse;
  std::array<float, group_rows> dense;
  std::array<float, group_rows> estimate;  ///< The dense bound, but for the codes' error.
  std::size_t row;                         ///< Its first.
  std::uint64_t alive;
};

/// What the sparse bounds of a strip are made from.
template <Simd S>
struct StripSums {
  GroupSums<S> bitmaps[strip_words / S::lanes][strip_groups];
  const std::uint16_t* postings;
  const std::uint8_t* scales;
  const std::uint8_t* bias_depths;
};

/// Copies of a query's numbers, which stay in registers.
struct SparseUnits {
  float posting;
  float bitmap;
  float bias_top;
  float bias_step;
  float ceiling;
};

/// The sparse bounds of a strip's `group`, and a bit for each row that the dense ceiling could lift
/// to `threshold`. With `NeedsTerm`, a row that shares none with the query is no match.
template <Simd S, bool NeedsTerm>
TOPICCOMMENT_INLINE std::uint64_t screen_sparse(const StripSums<S>& sums, std::size_t group,
                                                const SparseUnits& units, float threshold,
                                                float* bounds) {
  using Floats = typename S::Floats;
  const std::uint16_t* const postings = sums.postings + group * group_rows;
  const std::uint8_t* const scales = sums.scales + group * group_rows;
  const std::uint8_t* const depths = sums.bias_depths + group * group_rows;
  std::uint64_t alive = 0;
#pragma GCC unroll 16
  for (std::size_t r = 0; r < group_rows; r += S::lanes) {
    Floats rare;
    Floats frequent;
    Floats scale;
    Floats depth;
    load_floats<S>(rare, postings + r);
    sums.bitmaps[r % 16 / S::lanes][group].read(r / 16, frequent);
    load_floats<S>(scale, scales + r);
    load_floats<S>(depth, depths + r);
    Floats own = Floats{} + units.bias_top;
    S::multiply_add(own, -units.bias_step, depth);
    Floats terms;
    S::multiply(terms, units.posting, rare);
    S::multiply_add(terms, units.bitmap, frequent * scale);
    const Floats sparse = terms + own;
    S::store(bounds + r, sparse);
    unsigned bits = S::reaching(sparse + units.ceiling, threshold);
    if constexpr (NeedsTerm) bits &= S::reaching(terms, std::numeric_limits<float>::min());
    alive |= std::uint64_t{bits} << r;
  }
  return alive;
}

/// Tightens the group's dense bounds by one more stage of codes, and drops the rows that then fall
/// short of `threshold`. It sends for the codes of the group from `later_row`.
template <Simd S, bool Fine>
TOPICCOMMENT_INLINE void screen_dense(const CodeBound& bound, const CodesView& codes,
                                      float threshold, std::size_t later_row, GroupBounds& found) {
  using Floats = typename S::Floats;
  // Copies, which no store can be thought to change.
  const float base = bound.base;
  const float unit = bound.unit;
  const float error_unit = bound.error_unit;
  const std::uint8_t* const errors = &codes.errors[found.row];
  prefetch(&codes.errors[later_row]);
  std::uint64_t alive = 0;
  for (std::size_t lane = 0; lane < 16; lane += S::lanes) {
    GroupSums<S> sums{};
    sum_codes<S>(codes.codes.row(found.row / group_rows) + 4 * lane,
                 codes.codes.row(later_row / group_rows), bound.quads, sums);
#pragma GCC unroll 4
    for (std::size_t j = 0; j < 4; ++j) {
      const std::size_t r = 16 * j + lane;
      Floats sum;
      Floats error;
      Floats sparse;
      sums.read(j, sum);
      load_floats<S>(error, errors + r);
      S::load(sparse, &found.sparse[r]);
      Floats dense{};
      if constexpr (Fine) S::load(dense, &found.estimate[r]);
      dense += base;
      S::multiply_add(dense, unit, sum);
      if constexpr (!Fine) S::store(&found.estimate[r], dense);
      S::multiply_add(dense, error_unit, error);
      S::store(&found.dense[r], dense);
      alive |= std::uint64_t{S::reaching(sparse + dense, threshold)} << r;
    }
  }
  found.alive &= alive;
}

}  // namespace topiccomment::detail::cpu
