#pragma once

// Rung 3 of vector search: the screen on tensor cores, through WMMA.

#include <mma.h>

#include <cstddef>
#include <cstdint>

#include "search_score.cuh"

namespace topiccomment::detail::cuda {

inline constexpr std::size_t most_tensor_dimensions = 1024;

struct TensorSpace {
  /// The 8 spreads stores over the banks, and keeps columns 32-byte aligned.
  static constexpr unsigned stride = warp_size + 8;

  alignas(32) int products[screen_warps][square][stride];  ///< [warp][query][row]
  Survivors survivors;
  /// [step][row][group]. Last, so that a launch asks only for the steps that it has.
  alignas(32) int codes[most_tensor_dimensions / square * warp_size][square_groups];

  /// How many whole rows fit: a tile up to 256 dimensions, half of one up to 512, then a quarter.
  static unsigned rows(std::size_t dimensions) {
    unsigned count = tile_rows;
    while (count * dimensions > sizeof codes) count /= 2;
    return count;
  }
  static std::size_t bytes(std::size_t dimensions) {
    return offsetof(TensorSpace, codes) + rows(dimensions) * round_up(dimensions, square);
  }
};

/// A block's threads form teams, each with a thread for each of the block's `Rows` rows. The teams
/// share out the steps as they stage the rows, and then the queries.
template <unsigned Rows>
struct Teams {
  static constexpr unsigned count = tile_rows / Rows;

  __device__ static unsigned own_team() { return threadIdx.x / Rows; }
  __device__ static unsigned own_row() { return threadIdx.x % Rows; }
};

/// Copies the block's codes to shared memory, in squares of signed bytes.
template <unsigned Rows>
__device__ void stage_codes(const CodedPool& pool, std::size_t row, std::size_t steps,
                            TensorSpace& space) {
  const auto* words = reinterpret_cast<const unsigned*>(pool.codes);
  const std::size_t first = row / block_rows * pool.groups() * block_rows + row % block_rows;
  for (std::size_t step = Teams<Rows>::own_team(); step < steps; step += Teams<Rows>::count) {
#pragma unroll
    for (unsigned g = 0; g < square_groups; ++g) {
      const std::size_t group = step * square_groups + g;
      const bool real = row < pool.vectors.rows && group < pool.groups();
      space.codes[step * Rows + Teams<Rows>::own_row()][g] =
          real ? signed_codes(words[first + group * block_rows]) : 0;
    }
  }
}

namespace wmma = nvcuda::wmma;
using ProductSquare = wmma::fragment<wmma::accumulator, square, square, square, int>;

/// A warp's 32 staged rows times 32 queries: four products for four loads.
template <unsigned Rows>
__device__ void multiply_squares(const SearchPass& pass, const TensorSpace& space,
                                 unsigned first_query, std::size_t steps,
                                 ProductSquare (&products)[2][2]) {
  const unsigned first_row = Teams<Rows>::own_row() - lane_in_warp();
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) wmma::fill_fragment(products[i / 2][i % 2], 0);
  for (std::size_t step = 0; step < steps; ++step) {
    wmma::fragment<wmma::matrix_a, square, square, square, signed char, wmma::row_major> rows[2];
    wmma::fragment<wmma::matrix_b, square, square, square, signed char, wmma::col_major> queries[2];
#pragma unroll
    for (unsigned i = 0; i < 2; ++i) {
      const int* staged = space.codes[step * Rows + first_row + i * square];
      wmma::load_matrix_sync(rows[i], reinterpret_cast<const signed char*>(staged), square);
      wmma::load_matrix_sync(
          queries[i],
          pass.query_codes + code_place(first_query + i * square, step, pass.queries.cols), square);
    }
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      wmma::mma_sync(products[i / 2][i % 2], rows[i % 2], queries[i / 2], products[i / 2][i % 2]);
    }
  }
}

/// Rung 3: with many queries, rung 2 is bound by arithmetic, so the products move to tensor cores.
/// A block stages `Rows` whole rows and runs `queries_a_block` past them, so wider rows mean fewer
/// of them and more teams. Fragments are opaque, so each square of products passes through shared
/// memory to the thread that owns its row.
template <unsigned Rows>
__global__ void __launch_bounds__(tile_rows)
    tensor_kernel(SearchPass pass, Round round, unsigned queries_a_block) {
  auto& space = shared<TensorSpace>();
  constexpr unsigned teams = Teams<Rows>::count;  // and so many blocks make a tile
  const std::size_t row = round.tile(blockIdx.x / teams) * tile_rows + blockIdx.x % teams * Rows +
                          Teams<Rows>::own_row();
  const std::size_t steps = ceil_div(pass.pool.groups(), square_groups);
  const bool real = row < pass.pool.vectors.rows;
  const float scale = scale_of(pass, row);
  const float bias = bias_of(pass, row);
  stage_codes<Rows>(pass.pool, row, steps, space);
  space.survivors.open();  // its barrier also publishes the codes

  auto& mine = space.products[warp_in_block()];
  const unsigned end =
      smaller((blockIdx.y + 1) * queries_a_block, static_cast<unsigned>(pass.queries.rows));
  for (unsigned first = blockIdx.y * queries_a_block + Teams<Rows>::own_team() * query_padding;
       first < end; first += teams * query_padding) {
    ProductSquare products[2][2];
    multiply_squares<Rows>(pass, space, first, steps, products);
    unsigned alive = 0;
#pragma unroll
    for (unsigned half = 0; half < 2; ++half) {
      wmma::store_matrix_sync(&mine[0][0], products[half][0], TensorSpace::stride,
                              wmma::mem_col_major);
      wmma::store_matrix_sync(&mine[0][square], products[half][1], TensorSpace::stride,
                              wmma::mem_col_major);
      __syncwarp();
#pragma unroll
      for (unsigned q = 0; q < square; ++q) {
        const Screen screen = pass.selection.states[first + half * square + q].screen;
        if (screen.passes(mine[q][lane_in_warp()], scale, bias)) alive |= 1U << (half * square + q);
      }
      __syncwarp();  // the next store overwrites what was just read
    }
    for (unsigned q = first; alive != 0 && real; ++q, alive >>= 1) {
      if ((alive & 1) != 0) space.survivors.add(pass, q, static_cast<std::uint32_t>(row));
    }
    __syncwarp();  // tensor operations need the lanes together again
  }
  space.survivors.close(pass);
}

inline void screen_by_wmma(cudaStream_t stream, const SearchPass& pass, const Round& round) {
  const unsigned rows = TensorSpace::rows(pass.queries.cols);
  const unsigned teams = tile_rows / rows;
  // A small round has too few tiles to fill the card, so its queries are split finely too.
  const unsigned queries_a_block = teams * (round.count < 1024 ? query_padding : 256);
  auto* wide = teams == 2 ? tensor_kernel<tile_rows / 2> : tensor_kernel<tile_rows / 4>;
  launch(teams == 1 ? tensor_kernel<tile_rows> : wide,
         {round.count * teams, ceil_div(pass.queries.rows, queries_a_block), tile_rows,
          TensorSpace::bytes(pass.queries.cols)},
         stream, pass, round, queries_a_block);
}

}  // namespace topiccomment::detail::cuda
