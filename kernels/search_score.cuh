#pragma once

// The scoring half of vector search, as a ladder of four kernels: two here, and two on tensor cores
// in search_wmma.cuh and search_mma.cuh. All end in `consider`, so all give the same bits; the
// higher rungs only reach it for fewer pairs.

#include <cstdint>

#include "search_rounds.cuh"
#include "topiccomment/cuda/codes.hpp"

namespace topiccomment::detail::cuda {

inline constexpr unsigned tile_rows = 128;
inline constexpr unsigned tile_blocks = tile_rows / block_rows;

/// One batch of queries against at most `most_pass_rows` vectors, all in device memory.
struct SearchPass {
  CodedPool pool;
  MatrixView<const float> queries;
  const std::int8_t* query_codes;  ///< See `code_place`.
  Selection selection;  ///< Its states are padded to `query_padding` with some that nothing passes.
};

/// Scores one pair exactly, and lists it if it is among the best so far.
__device__ inline void consider(const SearchPass& pass, unsigned query, std::uint32_t row) {
  if (row >= pass.pool.vectors.rows || (pass.pool.mask != nullptr && pass.pool.mask[row] == 0))
    return;
  const float dot =
      exact_dot(pass.queries.row(query), pass.pool.vectors.row(row), pass.queries.cols);
  pass.selection.offer(query,
                       make_key(pass.pool.bias != nullptr ? dot + pass.pool.bias[row] : dot, row));
}

/// A block's pairs that passed the screen. They are rare and scattered, so scoring each on the
/// spot would stall a warp for one lane; gathered here, they are scored one a thread.
struct Survivors {
  static constexpr unsigned capacity = 512;

  unsigned count;
  unsigned queries[capacity];
  std::uint32_t rows[capacity];

  __device__ void open() {
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
  }
  __device__ void add(const SearchPass& pass, unsigned query, std::uint32_t row) {
    const unsigned slot = atomicAdd(&count, 1U);
    if (slot >= capacity) return consider(pass, query, row);  // then they are not rare
    queries[slot] = query;
    rows[slot] = row;
  }
  __device__ void close(const SearchPass& pass) const {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < smaller(count, unsigned{capacity}); i += blockDim.x)
      consider(pass, queries[i], rows[i]);
  }
};

/// Query codes lie in squares of 16 queries x 16 dimensions, as a tensor core takes them.
inline constexpr unsigned square = 16;
inline constexpr unsigned square_groups = square / group_dimensions;
inline constexpr unsigned query_padding = 2 * square;

/// A query's codes are padded with zeros to an even number of squares, since rung 4 takes two at
/// once.
TOPICCOMMENT_HOST_DEVICE inline std::size_t query_steps(std::size_t dimensions) {
  return 2 * ceil_div(dimensions, 2 * square);
}

TOPICCOMMENT_HOST_DEVICE inline std::size_t code_place(std::size_t query, std::size_t step,
                                                       std::size_t dimensions) {
  return ((query / square * query_steps(dimensions) + step) * square + query % square) * square;
}

/// Takes the offset off four row codes at once.
__device__ inline int signed_codes(unsigned stored) {
  return static_cast<int>(stored ^ 0x80808080U);
}

__device__ inline float scale_of(const SearchPass& pass, std::size_t row) {
  return row < pass.pool.vectors.rows ? pass.pool.scales[row] : 0;
}

__device__ inline float bias_of(const SearchPass& pass, std::size_t row) {
  return pass.pool.bias != nullptr && row < pass.pool.vectors.rows ? pass.pool.bias[row] : 0;
}

/// Rung 1: one thread for each row and query, in float. It reads the whole pool for every query,
/// and neighbouring threads read a row apart. It also serves every search's first round, where
/// there is no threshold yet to screen by.
template <std::same_as<SearchPass> Pass>
__global__ void scan_kernel(Pass pass, Round round) {
  consider(pass, blockIdx.y,
           static_cast<std::uint32_t>(round.tile(blockIdx.x) * tile_rows + threadIdx.x));
}

inline constexpr unsigned screen_warps = 4;

/// Bit 4 q + r says whether row r of four neighbours could be a hit for query q.
template <unsigned Queries>
__device__ std::uint64_t screen_four_rows(const SearchPass& pass, std::size_t row,
                                          unsigned first_query) {
  const CodedPool& pool = pass.pool;
  const std::uint8_t* codes =
      pool.codes + row / block_rows * pool.block_bytes() + row % block_rows * group_dimensions;
  const std::size_t steps = ceil_div(pool.groups(), square_groups);
  int sums[Queries][4] = {};
  for (std::size_t step = 0; step < steps; ++step) {
    uint4 rows[square_groups];
#pragma unroll
    for (unsigned g = 0; g < square_groups; ++g) {
      // Past the last group the queries hold zeros, so any valid address will do.
      const std::size_t group = smaller(step * square_groups + g, pool.groups() - 1);
      rows[g] = *reinterpret_cast<const uint4*>(codes + group * group_bytes);
    }
    const auto* queries = reinterpret_cast<const int4*>(
        pass.query_codes + code_place(first_query, step, pass.queries.cols));
#pragma unroll
    for (unsigned q = 0; q < Queries; ++q) {
      const int4 loaded = queries[q];  // one address for the whole warp: a broadcast
      const int query[square_groups] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
      for (unsigned g = 0; g < square_groups; ++g) {
        sums[q][0] = __dp4a(signed_codes(rows[g].x), query[g], sums[q][0]);
        sums[q][1] = __dp4a(signed_codes(rows[g].y), query[g], sums[q][1]);
        sums[q][2] = __dp4a(signed_codes(rows[g].z), query[g], sums[q][2]);
        sums[q][3] = __dp4a(signed_codes(rows[g].w), query[g], sums[q][3]);
      }
    }
  }
  float scales[4];
  float biases[4];
#pragma unroll
  for (unsigned r = 0; r < 4; ++r) {
    scales[r] = pool.scales[row + r];
    biases[r] = bias_of(pass, row + r);
  }
  std::uint64_t alive = 0;
#pragma unroll
  for (unsigned q = 0; q < Queries; ++q) {
    const Screen screen = pass.selection.states[first_query + q].screen;
#pragma unroll
    for (unsigned r = 0; r < 4; ++r) {
      if (screen.passes(sums[q][r], scales[r], biases[r])) alive |= std::uint64_t{1} << (4 * q + r);
    }
  }
  return alive;
}

/// Rung 2: screens on the int8 codes, a quarter of the bytes, for up to 16 queries at one reading.
/// A warp takes a tile and a thread four rows, which makes every load 16 bytes. The pool is spread
/// over all multiprocessors, so that even one query draws the whole bandwidth.
template <unsigned Queries>
__global__ void __launch_bounds__(screen_warps* warp_size)
    screen_kernel(SearchPass pass, Round round) {
  auto& survivors = shared<Survivors>();
  survivors.open();
  const std::size_t position = thread_in_grid() / warp_size;
  const std::size_t row = round.tile(position) * tile_rows + std::size_t{4} * lane_in_warp();
  if (position < round.count && row < pass.pool.vectors.rows) {
    const unsigned first_query = blockIdx.y * Queries;
    std::uint64_t alive = screen_four_rows<Queries>(pass, row, first_query);
    for (unsigned bit = 0; alive != 0; ++bit, alive >>= 1) {
      if ((alive & 1) != 0)
        survivors.add(pass, first_query + bit / 4, static_cast<std::uint32_t>(row + bit % 4));
    }
  }
  survivors.close(pass);
}

}  // namespace topiccomment::detail::cuda
