#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "topiccomment/core/lanes.hpp"
#include "topiccomment/core/thread_pool.hpp"
#include "topiccomment/core/vector_limits.hpp"
#include "topiccomment/cpu/search/sketch_axes.hpp"
#include "topiccomment/cpu/search/sketch_view.hpp"
#include "topiccomment/cpu/simd.hpp"

// Rows that are alike leave less to code once their group's centre is taken off, and most groups
// lie far from a query. Clustering would cost hundreds of searches' time. Sorting rows by the
// dimension of their largest element does much of its good in one reading.
namespace topiccomment::detail::cpu {

/// As SketchView has them.
struct RowGroups {
  std::vector<std::uint32_t> order;
  std::vector<std::size_t> first_blocks{0};
};

struct RowKey {
  std::uint16_t largest;  ///< Twice the dimension of the largest element, plus its sign bit.
  std::uint16_t rest;     ///< The upper bits of the squared length of the others.
};

/// A kernel for run_floats.
struct WriteRowKeys {
  static constexpr std::size_t most_dimensions = 2048;

  MatrixView<const float> vectors;
  const float* centre;
  RowKey* keys;

  TOPICCOMMENT_INLINE void operator()(Simd auto /*set*/) const {
    constexpr std::uint32_t tag_bits = 2 * most_dimensions - 1;
    const auto size = static_cast<std::uint32_t>(std::min(vectors.cols, most_dimensions));
    for (std::size_t r = 0; r < vectors.rows; ++r) {
      const auto element = [x = vectors.row(r), c = centre](std::size_t d) { return x[d] - c[d]; };
      // An element's size has its tag in its lowest bits, so that one maximum finds both.
      std::uint32_t best = 0;
      for (std::uint32_t d = 0; d < size; ++d) {
        const auto bits = std::bit_cast<std::uint32_t>(element(d));
        best = std::max(best, (bits & 0x7fffffff & ~tag_bits) | d << 1 | bits >> 31);
      }
      const float rest =
          sum_columns(OneLane{}, size, [=](auto d) { return element(d) * element(d); }) -
          std::bit_cast<float>(best) * std::bit_cast<float>(best);
      keys[r] = {static_cast<std::uint16_t>(best & tag_bits),
                 static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(rest) >> 18)};
    }
  }
};

/// A stable counting sort of `rows` by one part of their keys.
inline void sort_rows(std::vector<std::uint32_t>& rows, std::span<const RowKey> keys,
                      std::uint16_t RowKey::*part) {
  std::vector<std::uint32_t> starts(1 + (1 << 14));
  for (const RowKey& key : keys) ++starts[key.*part + 1U];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> sorted(rows.size());
  for (const std::uint32_t row : rows) sorted[starts[keys[row].*part]++] = row;
  rows.swap(sorted);
}

/// A pool that is too small for its groups to have much in common keeps its order.
inline RowGroups group_by_largest(ThreadPool& threads, InstructionSet instructions,
                                  MatrixView<const float> vectors) {
  constexpr std::size_t group_blocks = 16;
  constexpr std::size_t least_rows = 100'000;
  require_dimensions(vectors.cols);
  const std::size_t blocks = ceil_div(vectors.rows, SketchView::block_rows);
  RowGroups groups;
  while (groups.first_blocks.back() < blocks)
    groups.first_blocks.push_back(std::min(blocks, groups.first_blocks.back() + group_blocks));
  if (vectors.rows < least_rows || vectors.rows >= no_row) return groups;

  Matrix<float> sample = evenly_spaced_rows(vectors, 1024);
  const std::vector<float> centre = take_off_mean(sample);
  std::vector<RowKey> keys(vectors.rows);
  threads.for_tiles(keys.size(), 4096, [&](Tile tile) {
    run_floats(instructions, WriteRowKeys{vectors.slice(tile.begin, tile.size()), centre.data(),
                                          &keys[tile.begin]});
  });
  groups.order.resize(vectors.rows);
  std::iota(groups.order.begin(), groups.order.end(), 0U);
  sort_rows(groups.order, keys, &RowKey::rest);  // which keeps a block's radius near its rows'
  sort_rows(groups.order, keys, &RowKey::largest);
  groups.order.reserve(blocks * SketchView::block_rows);  // or it would double
  groups.order.resize(blocks * SketchView::block_rows, no_row);
  return groups;
}

}  // namespace topiccomment::detail::cpu
