#pragma once

// The selecting half of search. No score is written to memory unless it beats its query's k-th
// best so far; those few go to a short list, which `select_kernel` cuts back to k between rounds.

#include <cstdint>
#include <cstring>

#include "launch.cuh"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/cuda/codes.hpp"

namespace topiccomment::detail::cuda {

/// A hit as one number that sorts as hits rank: the score's bits, turned so that they rise with
/// it, then the row's, turned so that they fall. No two keys are equal, and 0 is below them all.
using Key = std::uint64_t;

inline constexpr std::uint32_t sign_bit = 0x80000000U;

__device__ inline Key make_key(float score, std::uint32_t row) {
  const std::uint32_t bits = __float_as_uint(score == 0 ? 0.0F : score);  // -0 ties with +0
  return Key{(bits & sign_bit) != 0 ? ~bits : bits | sign_bit} << 32 | ~row;
}

TOPICCOMMENT_HOST_DEVICE inline Hit key_hit(Key key) {
  const auto turned = static_cast<std::uint32_t>(key >> 32);
  const std::uint32_t bits = (turned & sign_bit) != 0 ? turned & ~sign_bit : ~turned;
  Hit hit{~static_cast<std::uint32_t>(key), 0};
  memcpy(&hit.score, &bits, sizeof bits);
  return hit;
}

/// What a screening kernel needs of a query, in one 16-byte load.
struct alignas(16) Screen {
  float scale;
  std::int32_t slack;
  float threshold;  ///< The score of QueryState::floor.

  /// The bound of cuda/codes.hpp. Written so that a NaN passes.
  __device__ bool passes(std::int32_t coded_product, float row_scale, float bias) const {
    return !(static_cast<float>(coded_product + slack) * (row_scale * scale) + bias < threshold);
  }
};

struct QueryState {
  Screen screen;
  Key floor;    ///< A candidate's key must be above this,
  Key ceiling;  ///< and below this, which is how a k past `most_hits` is served in pages.
  unsigned candidates;
  unsigned overflowed;
};

inline constexpr unsigned most_hits = 1024;
inline constexpr unsigned most_candidates = 4096;

/// One batch of queries against one pool of under 2^32 rows, all in device memory.
struct SearchPass {
  CodedPool pool;

  MatrixView<const float> queries;
  const std::int8_t* query_codes;  ///< See `code_place`.
  QueryState* states;              ///< Padded to `query_padding` with states that nothing passes.
  Key* candidates;                 ///< queries x most_candidates
  /// queries x (k + 1): the best keys, 0 where there are too few, then whether the list overflowed.
  MatrixView<Key> results;
};

/// Scores one pair exactly, and lists it if it is among the best so far.
__device__ inline void consider(const SearchPass& pass, unsigned query, std::uint32_t row) {
  if (row >= pass.pool.vectors.rows || (pass.pool.mask != nullptr && pass.pool.mask[row] == 0))
    return;
  const float dot =
      exact_dot(pass.queries.row(query), pass.pool.vectors.row(row), pass.queries.cols);
  const Key key = make_key(pass.pool.bias != nullptr ? dot + pass.pool.bias[row] : dot, row);
  QueryState& state = pass.states[query];
  if (key <= state.floor || key >= state.ceiling) return;
  const unsigned slot = atomicAdd(&state.candidates, 1U);
  if (slot < most_candidates) pass.candidates[std::size_t{query} * most_candidates + slot] = key;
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

/// A bitonic sort of a power of two of keys, highest first, by the whole block.
__device__ inline void sort_keys(Key* keys, unsigned size) {
  for (unsigned run = 2; run <= size; run *= 2) {
    for (unsigned distance = run / 2; distance > 0; distance /= 2) {
      for (unsigned pair = threadIdx.x; pair < size / 2; pair += blockDim.x) {
        const unsigned low = 2 * pair - (pair & (distance - 1));
        const Key a = keys[low];
        const Key b = keys[low + distance];
        if ((a < b) == ((low & run) == 0)) {
          keys[low] = b;
          keys[low + distance] = a;
        }
      }
      __syncthreads();
    }
  }
}

struct SortSpace {
  Key keys[most_candidates];
};

/// One block a query: keeps its best k candidates, and raises its floor to the last of them.
template <std::same_as<SearchPass> Pass>
__global__ void __launch_bounds__(512) select_kernel(Pass pass) {
  Key* keys = shared<SortSpace>().keys;
  QueryState& state = pass.states[blockIdx.x];
  Key* candidates = pass.candidates + std::size_t{blockIdx.x} * most_candidates;
  const unsigned offered = state.candidates;
  const unsigned count = smaller(offered, unsigned{most_candidates});
  unsigned size = 1;
  while (size < count) size *= 2;
  for (unsigned i = threadIdx.x; i < size; i += blockDim.x) keys[i] = i < count ? candidates[i] : 0;
  __syncthreads();
  sort_keys(keys, size);

  const auto k = static_cast<unsigned>(pass.results.cols - 1);
  for (unsigned i = threadIdx.x; i < k; i += blockDim.x) {
    pass.results(blockIdx.x, i) = candidates[i] = i < count ? keys[i] : 0;
  }
  if (threadIdx.x != 0) return;
  state.candidates = smaller(count, k);
  if (offered > count) state.overflowed = 1;
  pass.results(blockIdx.x, k) = state.overflowed;
  if (count >= k) {
    state.floor = keys[k - 1];
    state.screen.threshold = key_hit(state.floor).score;
  }
}

inline void select(cudaStream_t stream, const SearchPass& pass) {
  // A few queries wait on one sort, so it is spread wide; many fill the card as they are.
  const unsigned threads = pass.queries.rows <= 16 ? 512 : 64;
  launch(select_kernel<SearchPass>, {pass.queries.rows, 1, threads, sizeof(SortSpace)}, stream,
         pass);
}

}  // namespace topiccomment::detail::cuda
