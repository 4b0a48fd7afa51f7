#pragma once

// Exact top-k of vectors: which rung of the ladder in search_score.cuh scores each round.

#include <algorithm>

#include "search_mma.cuh"
#include "search_score.cuh"
#include "search_wmma.cuh"
#include "topiccomment/cuda/tuning.hpp"

namespace topiccomment::detail::cuda {

inline constexpr std::size_t most_queries = 1024;

inline void score(cudaStream_t stream, const SearchPass& pass, const Round& round,
                  SearchRung rung) {
  const std::size_t queries = pass.queries.rows;
  // The mma rung is left out until it has passed on hardware.
  if (rung == SearchRung::best)
    rung = queries <= square ? SearchRung::screened : SearchRung::tensor;
  if (rung == SearchRung::scan) {
    launch(scan_kernel<SearchPass>, {round.count, queries, tile_rows}, stream, pass, round);
  } else if (rung == SearchRung::tensor && pass.queries.cols <= most_tensor_dimensions) {
    screen_by_wmma(stream, pass, round);
  } else if (rung == SearchRung::mma) {
    screen_by_mma(stream, pass, round);
  } else {
    const Geometry geometry{ceil_div(round.count, screen_warps), ceil_div(queries, square),
                            screen_warps * warp_size, sizeof(Survivors)};
    auto* kernel = queries <= 4 ? screen_kernel<4> : screen_kernel<square>;
    launch(queries == 1 ? screen_kernel<1> : kernel, geometry, stream, pass, round);
  }
}

/// The pool is not empty, and there are at most `most_queries`.
inline void search_vectors(cudaStream_t stream, const SearchPass& pass, SearchRung rung,
                           Start start) {
  const std::size_t tiles = ceil_div(pass.pool.vectors.rows, tile_rows);
  const std::size_t first_tiles = std::max<std::size_t>(ceil_div(2 * pass.selection.k(), tile_rows),
                                                        pass.selection.has_few_queries() ? 8 : 1);
  search_in_rounds(stream, pass.selection, start, tiles, first_tiles,
                   [&](std::size_t begin, std::size_t end, bool has_thresholds) {
                     score(stream, pass, Round(begin, end, tiles),
                           has_thresholds ? rung : SearchRung::scan);
                   });
}

}  // namespace topiccomment::detail::cuda
