#pragma once

// Exact top-k of vectors: which rung of search_score.cuh scores each round.

#include <algorithm>

#include "search_score.cuh"
#include "topiccomment/cuda/tuning.hpp"

namespace topiccomment::detail::cuda {

inline constexpr std::size_t most_queries = 1024;

inline void score(cudaStream_t stream, const SearchPass& pass, const Round& round,
                  SearchRung rung) {
  const std::size_t queries = pass.queries.rows;
  if (rung == SearchRung::best)
    rung = queries <= square ? SearchRung::screened : SearchRung::tensor;
  if (rung == SearchRung::scan) {
    launch(scan_kernel<SearchPass>, {round.count, queries, tile_rows}, stream, pass, round);
  } else if (rung == SearchRung::tensor && pass.queries.cols <= most_tensor_dimensions) {
    // A small round has too few tiles to fill the card, so its queries are split finely too.
    const unsigned queries_a_block = round.count < 1024 ? query_padding : 256;
    const std::size_t bytes = TensorSpace::bytes(ceil_div(pass.queries.cols, square));
    launch(tensor_kernel<SearchPass>,
           {round.count, ceil_div(queries, queries_a_block), tile_rows, bytes}, stream, pass, round,
           queries_a_block);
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
