#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include "topiccomment/cpu/search/searcher.hpp"

namespace topiccomment::detail::cpu {

/// A pool's rows, grouped by direction with spherical k-means.
struct Clusters {
  /// `vectors` must be finite.
  Clusters(const std::shared_ptr<Context>& context, MatrixView<const float> vectors,
           std::size_t count) {
    constexpr int rounds = 8;
    constexpr std::size_t samples_a_cluster = 48;
    const Matrix<float> sample = evenly_spaced_rows(vectors, samples_a_cluster * count);
    means = evenly_spaced_rows(sample.view(), count);
    for (int round = 0; round < rounds; ++round)
      average(sample.view(), nearest(context, sample.view()));
    const std::vector<std::uint32_t> labels = nearest(context, vectors);
    arrange(labels, average(vectors, labels));
    radii.resize(count);
    context->threads.for_tiles(count, 16, [&](Tile tile) {
      for (std::size_t c = tile.begin; c < tile.end; ++c) radii[c] = radius(vectors, c);
    });
  }

  Matrix<float> means;
  std::vector<float> radii;  ///< The root mean square distance of each one's rows from its mean.
  std::vector<std::uint32_t> order;  ///< The rows, cluster by cluster, each padded to whole blocks.
  std::vector<std::size_t> first_blocks{0};  ///< And the end of the last.

 private:
  static constexpr std::size_t block_rows = SketchView::block_rows;

  /// For each row, the mean at the smallest angle: itself an exact search.
  std::vector<std::uint32_t> nearest(const std::shared_ptr<Context>& context,
                                     MatrixView<const float> vectors) const {
    constexpr std::size_t chunk = 1 << 16;
    Matrix<float> directions = means;
    for (std::size_t c = 0; c < means.rows(); ++c) {
      const std::span<float> row = directions.view().slice(c, 1).elements();
      const double length = length_of(row);
      for (float& value : row) value = length > 0 ? static_cast<float>(value / length) : 0;
    }
    const Searcher searcher(context, {directions.view()});
    std::vector<std::uint32_t> labels;
    for (std::size_t first = 0; first < vectors.rows; first += chunk) {
      std::vector<std::vector<Hit>> hits(std::min(chunk, vectors.rows - first));
      searcher.search(vectors.slice(first, hits.size()), {.k = 1}, hits);
      for (const auto& best : hits) labels.push_back(static_cast<std::uint32_t>(best[0].row));
    }
    return labels;
  }

  /// Moves each mean that has rows, and returns how many each has.
  std::vector<std::size_t> average(MatrixView<const float> vectors,
                                   const std::vector<std::uint32_t>& labels) {
    std::vector<std::size_t> sizes(means.rows());
    Matrix<double> sums(means.rows(), means.cols());
    for (std::size_t r = 0; r < vectors.rows; ++r) {
      ++sizes[labels[r]];
      for (std::size_t d = 0; d < vectors.cols; ++d) sums(labels[r], d) += vectors(r, d);
    }
    for (std::size_t c = 0; c < sizes.size(); ++c) {
      for (std::size_t d = 0; d < vectors.cols && sizes[c] > 0; ++d)
        means(c, d) = static_cast<float>(sums(c, d) / static_cast<double>(sizes[c]));
    }
    return sizes;
  }

  void arrange(const std::vector<std::uint32_t>& labels, const std::vector<std::size_t>& sizes) {
    std::vector<std::size_t> next;
    for (const std::size_t size : sizes) {
      next.push_back(first_blocks.back() * block_rows);
      first_blocks.push_back(first_blocks.back() + ceil_div(size, block_rows));
    }
    order.assign(first_blocks.back() * block_rows, no_row);
    for (std::uint32_t r = 0; r < labels.size(); ++r) order[next[labels[r]]++] = r;
  }

  /// From its first rows, which are enough.
  float radius(MatrixView<const float> vectors, std::size_t cluster) const {
    const std::size_t first = first_blocks[cluster] * block_rows;
    const std::size_t end = std::min(first + 256, first_blocks[cluster + 1] * block_rows);
    double squares = 0;
    std::size_t place = first;
    for (; place < end && order[place] != no_row; ++place) {
      for (std::size_t d = 0; d < vectors.cols; ++d)
        squares += std::pow(static_cast<double>(vectors(order[place], d)) - means(cluster, d), 2);
    }
    return static_cast<float>(
        std::sqrt(squares / static_cast<double>(std::max<std::size_t>(place - first, 1))));
  }
};

}  // namespace topiccomment::detail::cpu
