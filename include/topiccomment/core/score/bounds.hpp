#pragma once

// A query as the screens read it. With a row's three integer sums,
//
//     sparse = posting sum x its unit + bitmap sum x the row's scale x its unit + bias
//     dense  = code sum x its unit + base + the row's error x its unit,   or the ceiling
//
// and (sparse + dense), added in this order in floats, is never below its own score. The units
// carry a margin for the rounding of the products, and the rounding of a sum keeps order. Fine
// codes add their sum and base to the coarse ones', and their error replaces the coarse one.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "topiccomment/core/score/matched_query.hpp"

namespace topiccomment::detail {

inline constexpr double bound_margin = 1.0001;

/// A unit as a float that is no smaller, and not so small that it could be flushed to zero.
inline float unit_above(double unit) {
  return std::max(static_cast<float>(unit * bound_margin), std::numeric_limits<float>::min());
}

struct ListFactor {
  std::uint32_t list;
  std::uint32_t factor;

  /// What a posting adds to its row's sum: at least 1.
  TOPICCOMMENT_HOST_DEVICE std::uint32_t times(std::uint32_t posting) const {
    return (factor * (posting & 0xff) >> 8) + 1;
  }
};

/// No row's sum over `lists` passes 16 bits.
struct PostingBound {
  /// Rounding takes up to 2 of a sum's range for each list.
  static constexpr std::size_t most_lists = 16'000;

  PostingBound() = default;

  PostingBound(const ScreensView& screens, std::span<const QueryTerm> terms, double term_unit) {
    const auto first = static_cast<std::uint32_t>(screens.bitmaps.rows);
    double squares = 0;
    lists.reserve(terms.size());
    for (const auto [id, weight] : terms) {
      if (id < first) continue;
      lists.push_back({id - first, weight});
      squares += static_cast<double>(weight) * weight;
    }
    if (lists.size() > most_lists) {
      lists.clear();
      unit = std::numeric_limits<float>::infinity();
      term_sum_unit = std::uint64_t{1} << 63;
      start = 1;
      return;
    }
    const double largest = std::sqrt(squares) * std::max(1.0F, screens.longest_postings);
    const double step = largest * bound_margin / static_cast<double>(0xffff - 2 * lists.size());
    for (ListFactor& list : lists)
      list.factor = static_cast<std::uint32_t>(list.factor * (256 / step)) + 1;
    unit = unit_above(step * posting_step * term_unit);
    term_sum_unit = static_cast<std::uint64_t>(step * posting_step) + 1;
  }

  std::vector<ListFactor> lists;
  float unit = 0;
  std::uint64_t term_sum_unit = 0;  ///< The most that a sum of 1 stands for in a `term_sum`.
  /// Where each sum starts. It is 1, with an infinite unit, for a query too long to be screened.
  std::uint16_t start = 0;
};

/// Four bitmaps. A row's four bits pick the sum of those terms' weights from a table.
struct BitmapQuad {
  std::uint32_t starts[4];  ///< Their first words.
  std::uint8_t sums[16];    ///< The first is 0 and, but for padding, no other.
};

struct BitmapBound {
  /// What so many quads in a row add, counted from the first, fits a byte.
  static constexpr std::size_t quads_a_byte = 8;

  BitmapBound() = default;

  BitmapBound(const ScreensView& screens, std::span<const QueryTerm> terms, double term_unit) {
    std::vector<double> bounds;
    for (const auto [id, weight] : terms) {
      if (id >= screens.bitmaps.rows) continue;
      const auto start = static_cast<std::uint32_t>(id * screens.bitmaps.cols);
      if (bounds.size() % 4 == 0) quads.push_back({{start, start, start, start}, {}});
      quads.back().starts[bounds.size() % 4] = start;
      bounds.push_back(static_cast<double>(weight) * screens.bitmap_weights[id]);
    }
    bounds.resize(4 * quads.size());
    double largest = 0;
    double run = 0;
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      run = bounds[i] + (i % (4 * quads_a_byte) == 0 ? 0 : run);
      largest = std::max(largest, run);
    }
    const double step = largest / (255 - quads_a_byte - 1);
    for (std::size_t q = 0; q < quads.size(); ++q) {
      std::array<double, 16> sums{};
      for (unsigned bits = 1; bits < 16; ++bits) {
        const auto lowest = static_cast<std::size_t>(std::countr_zero(bits));
        sums[bits] = sums[bits & (bits - 1)] + bounds[4 * q + lowest] / step;
        quads[q].sums[bits] = static_cast<std::uint8_t>(sums[bits] + 1);
      }
    }
    unit = unit_above(step * term_unit);
  }

  std::vector<BitmapQuad> quads;
  float unit = 0;
};

/// The most that the query's dense part can add to any row, by Cauchy-Schwarz.
inline float dense_ceiling(const ScreensView& screens, std::span<const float> query) {
  double squares = 0;
  for (const double value : query) squares += value * value;
  return query.empty() ? 0 : unit_above(std::sqrt(squares) * screens.longest_vector);
}

/// The query's products with the centroids of four subspaces, less each subspace's lowest. Any four
/// of them fit a byte together, and their sum counts `factor` times: a query that leans on a few
/// dimensions would otherwise leave the others to be rounded up coarsely.
struct CodeQuad {
  std::uint8_t products[4][centroids_a_subspace];
  std::uint16_t factor;
};

/// No row's sum passes 16 bits.
struct CodeBound {
  CodeBound() = default;

  /// `ceiling` is the query's `dense_ceiling`.
  CodeBound(const CodesView& codes, std::span<const float> query, float ceiling) {
    const std::size_t dimensions = codes.centroids.rows;
    // The codes of later dense parts than the query's are not read.
    while (!query.empty() && subspace_start(4 * quads.size(), dimensions) < query.size())
      quads.emplace_back();
    std::vector<std::array<double, centroids_a_subspace>> products(4 * quads.size());
    std::vector<double> ranges(quads.size());
    double squares = 0;
    double lowest = 0;
    double whole_range = std::numeric_limits<float>::min();
    for (std::size_t s = 0, d = 0; s < products.size(); ++s) {
      for (const std::size_t end = std::min(subspace_start(s + 1, dimensions), query.size());
           d < end; ++d) {
        const double value = query[d];
        squares += value * value;
        for (std::size_t c = 0; c < centroids_a_subspace; ++c)
          products[s][c] += value * codes.centroids(d, c);
      }
      const auto [least, most] = std::ranges::minmax(products[s]);
      for (double& product : products[s]) product -= least;
      lowest += least;
      ranges[s / 4] += most - least;
      whole_range += most - least;
    }
    // The factors, each rounded up, come to at most 256.
    constexpr double byte_range = 255 - 4;
    const double step = whole_range / byte_range / static_cast<double>(256 - quads.size());
    for (std::size_t s = 0; s < products.size(); ++s) {
      CodeQuad& quad = quads[s / 4];
      quad.factor = static_cast<std::uint16_t>(ranges[s / 4] / byte_range / step + 1);
      const double scale = 1 / (step * quad.factor);
      for (std::size_t c = 0; c < centroids_a_subspace; ++c)
        quad.products[s % 4][c] = static_cast<std::uint8_t>(products[s][c] * scale + 1);
    }
    unit = unit_above(step);
    error_unit = unit_above(std::sqrt(squares) * codes.error_step);
    base = static_cast<float>(lowest + (bound_margin - 1) * (std::abs(lowest) + ceiling));
  }

  std::vector<CodeQuad> quads;  ///< Empty if the query has no vector.
  float unit = 0;
  float error_unit = 0;
  float base = 0;
};

/// A query, ready for the screens of one segment, but for the fine codes.
struct QueryBounds {
  QueryBounds() = default;

  /// The bounds cover `terms`, which are some of those of `matched`.
  QueryBounds(const ScreensView& screens, const MatchedQuery& matched,
              std::span<const QueryTerm> terms)
      : postings(screens, terms, matched.view().unit),
        bitmaps(screens, terms, matched.view().unit),
        ceiling(dense_ceiling(screens, matched.dense())),
        coarse(screens.coarse, matched.dense(), ceiling) {}

  PostingBound postings;
  BitmapBound bitmaps;
  float ceiling = 0;
  CodeBound coarse;
};

}  // namespace topiccomment::detail
