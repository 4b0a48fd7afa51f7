#pragma once

// Makes the dense screen of core/score/screens.hpp: k-means in each subspace, on a sample.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "topiccomment/core/score/search.hpp"
#include "topiccomment/core/thread_pool.hpp"

namespace topiccomment::detail {

inline void read_vector(const RowsView& rows, std::size_t row, float* vector) {
  for (std::size_t d = 0; d < rows.dense.cols; ++d)
    vector[d] = rows.dense_scales[row] * static_cast<float>(rows.dense(row, d));
}

/// One subspace's 16 centroids: a dimension a row.
using Codebook = MatrixView<float>;

inline std::size_t nearest_centroid(MatrixView<const float> codebook, const float* point) {
  std::array<float, centroids_a_subspace> distances{};
  for (std::size_t d = 0; d < codebook.rows; ++d) {
    for (std::size_t c = 0; c < distances.size(); ++c)
      distances[c] += (point[d] - codebook(d, c)) * (point[d] - codebook(d, c));
  }
  // Distances order as their bits do. With the centroid in the lowest bits, no branch is needed.
  std::int32_t best = std::numeric_limits<std::int32_t>::max();
  for (std::size_t c = 0; c < distances.size(); ++c) {
    best = std::min(
        best, (std::bit_cast<std::int32_t>(distances[c]) & ~15) | static_cast<std::int32_t>(c));
  }
  return static_cast<std::size_t>(best & 15);
}

/// Lloyd's algorithm on the columns of `sample` from `first`.
inline void fit_codebook(MatrixView<const float> sample, std::size_t first, Codebook codebook) {
  constexpr std::size_t iterations = 16;
  for (std::size_t d = 0; d < codebook.rows; ++d) {
    for (std::size_t c = 0; c < codebook.cols; ++c)
      codebook(d, c) = sample(c * sample.rows / codebook.cols, first + d);
  }
  for (std::size_t iteration = 0; iteration < iterations; ++iteration) {
    Matrix<float> sums(codebook.rows, codebook.cols);
    std::array<float, centroids_a_subspace> counts{};
    for (std::size_t r = 0; r < sample.rows; ++r) {
      const std::size_t c = nearest_centroid(codebook, sample.row(r) + first);
      ++counts[c];
      for (std::size_t d = 0; d < codebook.rows; ++d) sums(d, c) += sample(r, first + d);
    }
    for (std::size_t c = 0; c < codebook.cols; ++c) {
      // One that no point chose starts again from some point.
      const float* other = sample.row((iteration * 16 + c) * 7919 % sample.rows) + first;
      for (std::size_t d = 0; d < codebook.rows; ++d)
        codebook(d, c) = counts[c] > 0 ? sums(d, c) / counts[c] : other[d];
    }
  }
}

/// Of at least one row.
inline void add_product_codes(ThreadPool& threads, ScoredRows& stored) {
  const RowsView& rows = stored.rows;
  const std::size_t dimensions = rows.dense.cols;
  const std::size_t subspaces = subspaces_for(dimensions);
  // Few rows are all but scored anyway, so their codes need not be good.
  Matrix<float> sample(std::min<std::size_t>(ceil_div(rows.size(), 8), 4096), dimensions);
  for (std::size_t r = 0; r < sample.rows(); ++r)
    read_vector(rows, r * rows.size() / sample.rows(), sample.view().row(r));
  std::vector<float> centroids(dimensions * centroids_a_subspace);
  std::vector<Codebook> codebooks;
  for (std::size_t s = 0; s < subspaces; ++s) {
    const std::size_t first = subspace_start(s, dimensions);
    codebooks.push_back({centroids.data() + first * centroids_a_subspace,
                         subspace_start(s + 1, dimensions) - first, centroids_a_subspace});
  }
  threads.for_tiles(subspaces, 1, [&](Tile tile) {
    fit_codebook(sample.view(), subspace_start(tile.index, dimensions), codebooks[tile.index]);
  });

  const std::size_t groups = ceil_div(rows.size(), group_rows);
  const std::size_t group_bytes = subspaces / 2 * group_rows;
  std::vector<std::uint8_t> codes(groups * group_bytes);
  std::vector<double> errors(rows.size());
  std::vector<double> lengths(rows.size());
  threads.for_tiles(rows.size(), 16 * group_rows, [&](Tile tile) {
    std::vector<float> vector(dimensions);
    for (std::size_t row = tile.begin; row < tile.end; ++row) {
      read_vector(rows, row, vector.data());
      double error = 0;
      double length = 0;
      for (std::size_t s = 0, d = 0; s < subspaces; ++s) {
        const std::size_t c = nearest_centroid(codebooks[s], vector.data() + d);
        codes[row / group_rows * group_bytes + s / 2 * group_rows + code_byte(row)] |=
            static_cast<std::uint8_t>(c << s % 2 * 4);
        for (std::size_t i = 0; i < codebooks[s].rows; ++i, ++d) {
          const double value = static_cast<double>(rows.dense_scales[row]) * rows.dense(row, d);
          error += (value - codebooks[s](i, c)) * (value - codebooks[s](i, c));
          length += value * value;
        }
      }
      errors[row] = std::sqrt(error);
      lengths[row] = std::sqrt(length);
    }
  });

  ScreensView& screens = stored.screens;
  screens.longest_vector = static_cast<float>(std::ranges::max(lengths));
  screens.error_step = std::max(static_cast<float>(std::ranges::max(errors) / 254),
                                std::numeric_limits<float>::min());
  std::vector<std::uint8_t> rounded(groups * group_rows);
  for (std::size_t row = 0; row < rows.size(); ++row)
    rounded[row] = static_cast<std::uint8_t>(std::ceil(errors[row] / screens.error_step));
  screens.centroids = stored.keep(std::move(centroids), centroids_a_subspace);
  screens.codes = {stored.keep(std::move(codes)).data, groups, group_bytes};
  screens.code_errors = stored.keep(std::move(rounded));
}

}  // namespace topiccomment::detail
