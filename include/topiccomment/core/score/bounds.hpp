#pragma once

// A query as the screens read it. With a row's three integer sums,
//
//     sparse = posting sum x its unit + bitmap sum x the row's scale x its unit + bias
//     dense  = code sum x its unit + the row's error x its unit + base,   or the ceiling
//
// and (sparse + dense), added in this order in floats, is never below `exact_score`. The units
// carry a margin for the rounding of the products, and the rounding of a sum keeps order.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "topiccomment/core/score/screens.hpp"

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

  PostingBound(const ScreensView& screens, const MatchedQuery& query) {
    const auto first = static_cast<std::uint32_t>(screens.bitmaps.rows);
    double squares = 0;
    lists.reserve(query.terms().size());
    for (const auto [id, weight] : query.terms()) {
      if (id < first) continue;
      lists.push_back({id - first, weight});
      squares += static_cast<double>(weight) * weight;
    }
    if (lists.size() > most_lists) {
      lists.clear();
      unit = std::numeric_limits<float>::infinity();
      start = 1;
      return;
    }
    const double largest = std::sqrt(squares) * std::max(1.0F, screens.longest_postings);
    const double step = largest * bound_margin / static_cast<double>(0xffff - 2 * lists.size());
    for (ListFactor& list : lists)
      list.factor = static_cast<std::uint32_t>(list.factor * (256 / step)) + 1;
    unit = unit_above(step * posting_step * query.view().unit);
  }

  std::vector<ListFactor> lists;
  float unit = 0;
  /// Where each sum starts. It is 1, with an infinite unit, for a query too long to be screened.
  std::uint16_t start = 0;
};

/// Four bitmaps. A row's four bits pick the sum of those terms' weights from a table.
struct BitmapQuad {
  std::uint32_t terms[4];
  std::uint8_t sums[16];  ///< The first is 0 and, but for padding, no other.
};

struct BitmapBound {
  /// What so many quads in a row add, counted from the first, fits a byte.
  static constexpr std::size_t quads_a_byte = 8;

  BitmapBound(const ScreensView& screens, const MatchedQuery& query) {
    std::vector<double> weights;
    for (const auto [id, weight] : query.terms()) {
      if (id >= screens.bitmaps.rows) continue;
      if (weights.size() % 4 == 0) quads.push_back({{id, id, id, id}, {}});
      quads.back().terms[weights.size() % 4] = id;
      weights.push_back(static_cast<double>(weight) * screens.bitmap_weights[id]);
    }
    weights.resize(4 * quads.size());
    double largest = 0;
    double run = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      run = weights[i] + (i % (4 * quads_a_byte) == 0 ? 0 : run);
      largest = std::max(largest, run);
    }
    const double step = largest / (255 - quads_a_byte - 1);
    for (std::size_t q = 0; q < quads.size(); ++q) {
      std::array<double, 16> sums{};
      for (unsigned bits = 1; bits < 16; ++bits) {
        const auto lowest = static_cast<std::size_t>(std::countr_zero(bits));
        sums[bits] = sums[bits & (bits - 1)] + weights[4 * q + lowest] / step;
        quads[q].sums[bits] = static_cast<std::uint8_t>(sums[bits] + 1);
      }
    }
    unit = unit_above(step * query.view().unit);
  }

  std::vector<BitmapQuad> quads;
  float unit = 0;
};

/// The most that the query's dense part can add to any row, by Cauchy-Schwarz.
inline float dense_ceiling(const ScreensView& screens, const Query& query) {
  double squares = 0;
  for (const double value : query.dense) squares += value * value;
  return query.dense.empty() ? 0 : unit_above(std::sqrt(squares) * screens.longest_vector);
}

struct CodeBound {
  /// What so many subspaces in a row add, counted from the first, fits a byte.
  static constexpr std::size_t subspaces_a_byte = 4;

  CodeBound(const ScreensView& screens, const Query& query)
      : ceiling(dense_ceiling(screens, query)) {
    const std::size_t dimensions = query.dense.size();
    std::vector<std::array<double, centroids_a_subspace>> products(subspaces_for(dimensions));
    double squares = 0;
    double lowest = 0;
    double largest = std::numeric_limits<float>::min();
    double run = 0;
    for (std::size_t s = 0, d = 0; s < products.size(); ++s) {
      for (const std::size_t end = subspace_start(s + 1, dimensions); d < end; ++d) {
        const double value = query.dense[d];
        squares += value * value;
        for (std::size_t c = 0; c < centroids_a_subspace; ++c)
          products[s][c] += value * screens.centroids(d, c);
      }
      const auto [least, most] = std::ranges::minmax(products[s]);
      for (double& product : products[s]) product -= least;
      lowest += least;
      run = most - least + (s % subspaces_a_byte == 0 ? 0 : run);
      largest = std::max(largest, run);
    }
    const double step = largest / (255 - subspaces_a_byte);
    tables.reserve(products.size() * centroids_a_subspace);
    for (const auto& subspace : products) {
      for (const double product : subspace)
        tables.push_back(static_cast<std::uint8_t>(product * (1 / step) + 1));
    }
    unit = unit_above(step);
    error_unit = unit_above(std::sqrt(squares) * screens.error_step);
    base = static_cast<float>(lowest + (bound_margin - 1) * (std::abs(lowest) + ceiling));
  }

  std::vector<std::uint8_t> tables;  ///< 16 for each subspace; empty if the query has no vector.
  float ceiling;
  float unit = 0;
  float error_unit = 0;
  float base = 0;
};

}  // namespace topiccomment::detail
