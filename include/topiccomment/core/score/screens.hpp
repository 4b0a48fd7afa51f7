#pragma once

// Small stand-ins for the rows, from which a search gets an upper bound on every score. Each rounds
// up, so a row whose bound is below the k-th best score so far is safely passed over.
//
// - Frequent terms hold most postings and little weight. Each has a bitmap of its rows. A row's
//   weight for one is at most the term's usual weight times one scale that the row keeps.
// - The other terms have postings, with weights of one byte.
// - Dense vectors are product-quantised (Jegou et al., 2011) to four bits a subspace, and a row
//   keeps the length of its error, which Cauchy-Schwarz turns into a bound. Fine codes quantise
//   that error in turn, for the rows that the coarse ones leave in doubt.
// - Every query reads every row's bias, so that is rounded to one byte.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "topiccomment/core/score/rows.hpp"

namespace topiccomment::detail {

/// Rows are screened in nested runs. A group fills a cache line with a byte a row, a strip does so
/// with a bit a row, and a tile's 16-bit sums stay in the second-level cache.
inline constexpr std::size_t group_rows = 64;
inline constexpr std::size_t strip_rows = 512;
inline constexpr std::size_t posting_tile_rows = 65'536;

inline constexpr std::size_t strip_words = strip_rows / 32;
inline constexpr std::size_t most_segment_rows = std::size_t{1} << 24;
inline constexpr std::size_t most_bitmaps = 512;
/// A bitmap is read about as quickly as a posting for one row in this many.
inline constexpr std::size_t bitmap_sparsity = 128;
inline constexpr std::size_t centroids_a_subspace = 16;
/// A byte's weight of 1 stands for this many of the forward index's.
inline constexpr std::uint32_t posting_step = full_weight / 255;

/// A row's byte in a line of its group's codes. Byte j of each 32-bit lane then holds 16 rows in
/// order, which one shift spreads over a vector of floats.
TOPICCOMMENT_HOST_DEVICE constexpr std::size_t code_byte(std::size_t row) {
  return row % 16 * 4 + row / 16 % 4;
}

/// A row's word in a bitmap, and its bit there: its group's number picks a bit of its `code_byte`.
TOPICCOMMENT_HOST_DEVICE constexpr std::size_t bitmap_word(std::size_t row) {
  return row / strip_rows * strip_words + row % 16;
}
TOPICCOMMENT_HOST_DEVICE constexpr std::size_t bitmap_bit(std::size_t row) {
  return row / 16 % 4 * 8 + row / group_rows % 8;
}

/// An odd number of cache lines, so that the bitmaps do not all fall in one set of the cache.
inline std::size_t bitmap_words(std::size_t rows) {
  return (ceil_div(rows, strip_rows) | 1) * strip_words;
}

/// About two and a half dimensions each, and a multiple of four.
inline std::size_t subspaces_for(std::size_t dimensions) {
  return std::min<std::size_t>(4 * ceil_div(dimensions, 10), 512);
}

/// The first dimension of a subspace.
inline std::size_t subspace_start(std::size_t subspace, std::size_t dimensions) {
  return subspace * dimensions / subspaces_for(dimensions);
}

struct PostingRange {
  std::uint32_t begin;
  std::uint32_t end;
};

struct CodesView {
  /// dimensions x 16: column c joins each subspace's centroid c.
  MatrixView<const float> centroids;
  /// A group a row, and a line for each two subspaces: the even one's code is the low half-byte.
  MatrixView<const std::uint8_t> codes;
  Column<std::uint8_t> errors;  ///< What these codes and any before them leave, in `error_step`s.
  float error_step = 0;
};

/// A row's bias is below `top - step * depth`. It is quick to make, so no file holds it.
struct BiasScreen {
  /// `bias` is finite.
  explicit BiasScreen(std::span<const float> bias) : depths(bias.size()) {
    float lowest = 0;
    float highest = 1e-30F;
    for (const float value : bias) {
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
    }
    // With a power of two for the step and a multiple of it for the top, nothing rounds.
    step = std::ldexp(2.0F, std::ilogb(highest / 254 - lowest / 254));
    const auto level = [per_step = 1 / step](float value) {
      const int whole = static_cast<int>(value * per_step);
      return whole + (static_cast<float>(whole) <= value * per_step);
    };
    const int top_level = level(highest);
    top = step * static_cast<float>(top_level);
    std::ranges::transform(bias, depths.begin(), [&](float value) {
      return static_cast<std::uint8_t>(top_level - level(value));
    });
  }

  std::vector<std::uint8_t> depths;
  float top = 0;
  float step = 0;
};

/// The columns of bytes are padded to whole groups.
struct ScreensView {
  MatrixView<const std::uint32_t> bitmaps;  ///< One for each of the first term ids.
  Column<float> bitmap_weights;             ///< For each of those terms.
  Column<std::uint8_t> bitmap_scales;       ///< For each row.

  /// The other terms have lists, numbered from 0. A posting is a row above its weight, by rising
  /// row.
  Column<std::uint32_t> postings;
  Column<std::uint32_t> list_starts;            ///< With the end as a last entry.
  MatrixView<const std::uint32_t> tile_starts;  ///< The same by tile, for the first and long lists.

  CodesView coarse;
  CodesView fine;

  /// The first row of its thread that differs from it only in terms that have postings. Rows of a
  /// family that no posting reaches have one score, so a flood of near copies is scored once.
  Column<std::uint32_t> families;

  float longest_postings = 0;  ///< The greatest length of one row's posting weights.
  float longest_vector = 0;

  TOPICCOMMENT_HOST_DEVICE PostingRange postings_in(std::uint32_t list, std::size_t tile) const {
    if (list < tile_starts.rows) return {tile_starts(list, tile), tile_starts(list, tile + 1)};
    PostingRange range{list_starts[list], list_starts[list]};
    for (std::uint32_t i = list_starts[list]; i < list_starts[list + 1]; ++i) {
      const std::size_t its_tile = (postings[i] >> 8) / posting_tile_rows;
      range.begin += its_tile < tile;
      range.end += its_tile <= tile;
    }
    return range;
  }
};

}  // namespace topiccomment::detail
