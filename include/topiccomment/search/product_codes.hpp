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

inline float length_of(std::span<const float> vector) {
  double squares = 0;
  for (const double value : vector) squares += value * value;
  return static_cast<float>(std::sqrt(squares));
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

/// One stage of codes as it is made.
class ProductQuantizer {
 public:
  /// Fits the centroids to `sample`, and leaves their errors in it.
  ProductQuantizer(ThreadPool& threads, MatrixView<float> sample, std::size_t rows)
      : centroids_(sample.cols * centroids_a_subspace),
        group_bytes_(subspaces_for(sample.cols) / 2 * group_rows),
        codes_(ceil_div(rows, group_rows) * group_bytes_),
        errors_(rows) {
    for (std::size_t s = 0; s < subspaces_for(sample.cols); ++s) {
      const std::size_t first = subspace_start(s, sample.cols);
      codebooks_.push_back({centroids_.data() + first * centroids_a_subspace,
                            subspace_start(s + 1, sample.cols) - first, centroids_a_subspace});
    }
    threads.for_tiles(codebooks_.size(), 1, [&](Tile tile) {
      const std::size_t first = subspace_start(tile.index, sample.cols);
      fit_codebook(sample, first, codebooks_[tile.index]);
      for (std::size_t r = 0; r < sample.rows; ++r)
        subtract_nearest(codebooks_[tile.index], sample.row(r) + first);
    });
  }

  /// Leaves the error in `vector`. Threads may add rows of different groups.
  void add(std::size_t row, std::span<float> vector) {
    std::uint8_t* codes = codes_.data() + row / group_rows * group_bytes_;
    for (std::size_t s = 0, d = 0; s < codebooks_.size(); d += codebooks_[s++].rows) {
      const std::size_t code = subtract_nearest(codebooks_[s], vector.data() + d);
      codes[s / 2 * group_rows + code_byte(row)] |= static_cast<std::uint8_t>(code << s % 2 * 4);
    }
    errors_[row] = length_of(vector);
  }

  CodesView finish(ScoredRows& owner) && {
    const std::size_t groups = ceil_div(errors_.size(), group_rows);
    const float step = std::max(std::ranges::max(errors_) / 254, std::numeric_limits<float>::min());
    std::vector<std::uint8_t> rounded(groups * group_rows);
    for (std::size_t row = 0; row < errors_.size(); ++row)
      rounded[row] = static_cast<std::uint8_t>(fixed_weight(std::ceil(errors_[row] / step), 255));
    return {owner.keep(std::move(centroids_), centroids_a_subspace),
            {owner.keep(std::move(codes_)).data, groups, group_bytes_},
            owner.keep(std::move(rounded)),
            step};
  }

 private:
  static std::size_t subtract_nearest(Codebook codebook, float* point) {
    const std::size_t code = nearest_centroid(codebook, point);
    for (std::size_t d = 0; d < codebook.rows; ++d) point[d] -= codebook(d, code);
    return code;
  }

  std::vector<float> centroids_;
  std::vector<Codebook> codebooks_;
  std::size_t group_bytes_;
  std::vector<std::uint8_t> codes_;
  std::vector<float> errors_;
};

/// Of at least one row.
inline void add_product_codes(ThreadPool& threads, ScoredRows& stored) {
  const RowsView& rows = stored.rows;
  // Few rows are all but scored anyway, so their codes need not be good.
  Matrix<float> sample(std::min<std::size_t>(ceil_div(rows.size(), 8), 4096), rows.dense.cols);
  for (std::size_t r = 0; r < sample.rows(); ++r)
    read_vector(rows, r * rows.size() / sample.rows(), sample.view().row(r));
  ProductQuantizer coarse(threads, sample.view(), rows.size());
  ProductQuantizer fine(threads, sample.view(), rows.size());
  std::vector<float> lengths(rows.size());
  threads.for_tiles(rows.size(), 16 * group_rows, [&](Tile tile) {
    const DenormalGuard as_search_does(Denormals::keep);
    std::vector<float> vector(rows.dense.cols);
    for (std::size_t row = tile.begin; row < tile.end; ++row) {
      read_vector(rows, row, vector.data());
      lengths[row] = length_of(vector);
      coarse.add(row, vector);
      fine.add(row, vector);
    }
  });
  stored.screens.longest_vector = std::ranges::max(lengths);
  stored.screens.coarse = std::move(coarse).finish(stored);
  stored.screens.fine = std::move(fine).finish(stored);
}

}  // namespace topiccomment::detail
