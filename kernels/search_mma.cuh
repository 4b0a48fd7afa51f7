#pragma once

// Rung 4 of vector search: the screen on tensor cores, through PTX's mma.sync and cp.async. Both
// came with sm_80.

#include <cuda_pipeline_primitives.h>
#include <mma.h>

#include <cstddef>
#include <cstdint>

#include "search_score.cuh"

namespace topiccomment::detail::cuda {

/// c += a b over a whole warp, for a of 16 x 32 unsigned bytes and b of 32 x 8 signed ones. Lane
/// 4 g + t brings rows g and g + 8 of a, as x and y, and column g of b. It gets columns 2 t and
/// 2 t + 1 of row g, then of row g + 8. Of the 32 terms it brings four low ones and four high ones.
__device__ inline void mma_16x8x32([[maybe_unused]] int (&c)[4], [[maybe_unused]] uint2 a_low,
                                   [[maybe_unused]] uint2 a_high, [[maybe_unused]] uint2 b) {
#ifndef __CUDACC__
  emulator::mma_m16n8k32(c, {a_low.x, a_low.y, a_high.x, a_high.y}, {b.x, b.y});
#elif __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a_low.x), "r"(a_low.y), "r"(a_high.x), "r"(a_high.y), "r"(b.x), "r"(b.y));
#else
  __trap();  // a device refuses this rung on such a card
#endif
}

inline constexpr unsigned mma_threads = 256;
inline constexpr unsigned mma_queries = 128;  ///< That a block multiplies at once.

/// 32 dimensions of a tile and of 128 queries. Each half is one 16-byte copy for each thread.
struct MmaStage {
  static constexpr unsigned groups = 2 * square_groups;

  /// With the 4 added, the 8-byte loads of half a warp fall in 32 different banks.
  alignas(16) unsigned rows[groups][tile_rows + 4];
  alignas(16) unsigned queries[mma_queries][groups];
};

struct MmaSpace {
  static constexpr unsigned depth = 4;

  MmaStage stages[depth];
  float scales[tile_rows];
  float biases[tile_rows];
  Survivors survivors;
};

/// Copies stages into a ring in shared memory, without waiting and without passing through
/// registers. It goes through all dimensions for 128 queries, then for the next 128.
class StageLoader {
 public:
  __device__ StageLoader(const SearchPass& pass, std::size_t first_row, unsigned first_query,
                         unsigned end_query)
      : pass_(pass), first_query_(first_query), end_query_(end_query) {
    // Products past the last row, group or query count for nothing, so any valid address will do.
    const std::size_t row =
        smaller(first_row + 4 * lane_in_warp(), (pass.pool.vectors.rows - 1) / 4 * 4);
    rows_ = pass.pool.codes + row / block_rows * pass.pool.block_bytes() +
            row % block_rows * group_dimensions;
  }

  __device__ unsigned steps() const {
    return static_cast<unsigned>(query_steps(pass_.queries.cols) / 2);
  }

  /// Takes the stages' numbers in order. It always commits one group of copies, even an empty one,
  /// so that waiting can count them.
  __device__ void load(MmaSpace& space, unsigned number) {
    if (first_query_ < end_query_) {
      MmaStage& stage = space.stages[number % MmaSpace::depth];
      // If whole rows go evenly into the ring, they are still there from its last time round.
      if (number < MmaSpace::depth || steps() > MmaSpace::depth || MmaSpace::depth % steps() != 0)
        copy_rows(stage);
      copy_queries(stage);
      step_ = step_ + 1 < steps() ? step_ + 1 : 0;
      if (step_ == 0) first_query_ += mma_queries;
    }
    __pipeline_commit();
  }

 private:
  /// A warp takes a group of dimensions, and a lane four rows.
  __device__ void copy_rows(MmaStage& stage) const {
    const unsigned group = smaller(step_ * MmaStage::groups + warp_in_block(),
                                   static_cast<unsigned>(pass_.pool.groups() - 1));
    __pipeline_memcpy_async(&stage.rows[warp_in_block()][4 * lane_in_warp()],
                            rows_ + group * group_bytes, 16);
  }

  /// Two threads take a query.
  __device__ void copy_queries(MmaStage& stage) const {
    const unsigned half = threadIdx.x % 2;
    const unsigned query = smaller(first_query_ + threadIdx.x / 2, end_query_ - 1);
    __pipeline_memcpy_async(
        &stage.queries[threadIdx.x / 2][half * square_groups],
        pass_.query_codes + code_place(query, 2 * step_ + half, pass_.queries.cols), 16);
  }

  const SearchPass& pass_;
  const std::uint8_t* rows_;
  unsigned first_query_;
  unsigned end_query_;
  unsigned step_ = 0;
};

/// A warp's 64 rows times 32 queries, in registers: 16 products of 16 rows by 8 queries.
///
/// Rows and terms may go into a product in any order. So lane 4 g + t brings the neighbouring rows
/// 2 g and 2 g + 1, and the neighbouring groups 2 t and 2 t + 1, which makes every load 8 bytes.
class WarpProducts {
 public:
  /// Both count from the start of the stage.
  __device__ static unsigned first_row() { return warp_in_block() % 2 * 64; }
  __device__ static unsigned first_query() { return warp_in_block() / 2 * query_padding; }

  __device__ void add(const MmaStage& stage) {
    uint2 queries[4];
#pragma unroll
    for (unsigned n = 0; n < 4; ++n)
      queries[n] = pair_at(stage.queries[first_query() + 8 * n + g()][2 * t()]);
#pragma unroll
    for (unsigned m = 0; m < 4; ++m) {
      const uint2 low = pair_at(stage.rows[2 * t()][row_of(2 * m)]);
      const uint2 high = pair_at(stage.rows[2 * t() + 1][row_of(2 * m)]);
#pragma unroll
      for (unsigned n = 0; n < 4; ++n) mma_16x8x32(sums_[m][n], low, high, queries[n]);
    }
  }

  /// The lane holds the products of eight rows and eight queries.
  __device__ static unsigned row_of(unsigned r) {
    return first_row() + r / 2 * 16 + 2 * g() + r % 2;
  }
  __device__ static unsigned query_of(unsigned q) {
    return first_query() + q / 2 * 8 + 2 * t() + q % 2;
  }

  /// Bit 8 q + r says whether the lane's row r could be a hit for its query q.
  __device__ std::uint64_t screen(const MmaSpace& space, const QueryState* states) const {
    std::uint64_t alive = 0;
#pragma unroll
    for (unsigned q = 0; q < 8; ++q) {
      const Screen screen = states[query_of(q)].screen.for_stored_codes();
#pragma unroll
      for (unsigned r = 0; r < 8; ++r) {
        if (screen.passes(sums_[r / 2][q / 2][r % 2 * 2 + q % 2], space.scales[row_of(r)],
                          space.biases[row_of(r)]))
          alive |= std::uint64_t{1} << (8 * q + r);
      }
    }
    return alive;
  }

 private:
  __device__ static unsigned g() { return lane_in_warp() / 4; }
  __device__ static unsigned t() { return lane_in_warp() % 4; }
  __device__ static uint2 pair_at(const unsigned& first) {
    return *reinterpret_cast<const uint2*>(&first);
  }

  int sums_[4][4][4] = {};
};

/// Rung 4: rung 3 waits for each load, and sends every product through shared memory. Here a block
/// takes a tile and 128 queries at a time, in eight warps. The next three stages are on their way
/// while one is multiplied, and since the layout of these fragments is known, each lane screens the
/// products in its own registers. Rows pass through in stages, so they may have any width.
template <std::same_as<SearchPass> Pass>
__global__ void __launch_bounds__(mma_threads, 2)
    mma_kernel(Pass pass, Round round, unsigned queries_a_block) {
  auto& space = shared<MmaSpace>();
  const auto first_row = static_cast<std::uint32_t>(round.tile(blockIdx.x) * tile_rows);
  const unsigned begin = blockIdx.y * queries_a_block;
  const unsigned end = smaller(begin + queries_a_block, static_cast<unsigned>(pass.queries.rows));
  StageLoader loader(pass, first_row, begin, end);
  for (unsigned i = 0; i + 1 < MmaSpace::depth; ++i) loader.load(space, i);
  if (threadIdx.x < tile_rows) {
    space.scales[threadIdx.x] = scale_of(pass, first_row + threadIdx.x);
    space.biases[threadIdx.x] = bias_of(pass, first_row + threadIdx.x);
  }
  space.survivors.open();

  for (unsigned first = begin, used = 0; first < end; first += mma_queries) {
    const bool has_queries = first + WarpProducts::first_query() < end;
    WarpProducts products;
    for (unsigned step = 0; step < loader.steps(); ++step, ++used) {
      __pipeline_wait_prior(MmaSpace::depth - 2);
      __syncthreads();  // all threads' copies have landed, and all are done with the last stage
      loader.load(space, used + MmaSpace::depth - 1);
      if (has_queries) products.add(space.stages[used % MmaSpace::depth]);
    }
    std::uint64_t alive = has_queries ? products.screen(space, pass.selection.states + first) : 0;
    for (unsigned bit = 0; alive != 0; ++bit, alive >>= 1) {
      if ((alive & 1) == 0) continue;
      space.survivors.add(pass, first + WarpProducts::query_of(bit / 8),
                          first_row + WarpProducts::row_of(bit % 8));
    }
  }
  space.survivors.close(pass);
}

inline void screen_by_mma(cudaStream_t stream, const SearchPass& pass, const Round& round) {
  // A small round has too few tiles to fill the card, so its queries are split too.
  const unsigned queries_a_block = (round.count < 1024 ? 2 : 8) * mma_queries;
  launch(mma_kernel<SearchPass>,
         {round.count, ceil_div(pass.queries.rows, queries_a_block), mma_threads, sizeof(MmaSpace)},
         stream, pass, round, queries_a_block);
}

}  // namespace topiccomment::detail::cuda
