#pragma once

// The selecting half of both searches. No score is written to memory unless it beats its query's
// k-th best so far; those few go to a short list, which `select_kernel` cuts back to k between
// rounds.

#include <cstdint>
#include <cstring>

#include "launch.cuh"
#include "topiccomment/core/top_k.hpp"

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

/// What a kernel that screens int8 codes needs of a query, in one 16-byte load. A search by the
/// score reads only the threshold.
struct alignas(16) Screen {
  float scale;
  std::int32_t slack;
  float threshold;                  ///< The score of QueryState::floor.
  std::int32_t offset_product = 0;  ///< What the offset of stored row codes adds to a product.

  /// For products that were taken without removing that offset.
  __device__ Screen for_stored_codes() const { return {scale, slack - offset_product, threshold}; }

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

inline constexpr std::size_t most_pass_rows = std::size_t{1} << 31;  ///< A key's row has 32 bits.
inline constexpr unsigned most_hits = 1024;
inline constexpr unsigned most_candidates = 4096;

/// The best keys so far of one batch of queries, in device memory.
struct Selection {
  QueryState* states;
  Key* candidates;  ///< queries x most_candidates
  /// queries x (k + 1): the best keys, 0 where there are too few, then whether the list overflowed.
  MatrixView<Key> results;

  TOPICCOMMENT_HOST_DEVICE unsigned k() const { return static_cast<unsigned>(results.cols - 1); }
  /// Few queries pay mostly for launches and waits; many fill the card, and pay for their work.
  bool has_few_queries() const { return results.rows <= 16; }

  __device__ bool wants(unsigned query, Key key) const {
    return key > states[query].floor && key < states[query].ceiling;
  }
  /// Lists the key if it is among the best so far.
  __device__ void offer(unsigned query, Key key) const {
    if (!wants(query, key)) return;
    const unsigned slot = atomicAdd(&states[query].candidates, 1U);
    if (slot < most_candidates) candidates[std::size_t{query} * most_candidates + slot] = key;
  }
};

/// A bitonic sort, highest first, by the whole block. There must be room to pad the keys to a power
/// of two. It begins and ends with a barrier.
__device__ inline void sort_keys(Key* keys, unsigned count) {
  unsigned size = 1;
  while (size < count) size *= 2;
  for (unsigned i = count + threadIdx.x; i < size; i += blockDim.x) keys[i] = 0;
  __syncthreads();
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
template <std::same_as<Selection> Lists>
__global__ void __launch_bounds__(512) select_kernel(Lists selection) {
  Key* keys = shared<SortSpace>().keys;
  QueryState& state = selection.states[blockIdx.x];
  Key* candidates = selection.candidates + std::size_t{blockIdx.x} * most_candidates;
  const unsigned offered = state.candidates;
  const unsigned count = smaller(offered, unsigned{most_candidates});
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) keys[i] = candidates[i];
  sort_keys(keys, count);

  const unsigned k = selection.k();
  for (unsigned i = threadIdx.x; i < k; i += blockDim.x) {
    selection.results(blockIdx.x, i) = candidates[i] = i < count ? keys[i] : 0;
  }
  if (threadIdx.x != 0) return;
  state.candidates = smaller(count, k);
  if (offered > count) state.overflowed = 1;
  selection.results(blockIdx.x, k) = state.overflowed;
  if (count >= k) {
    state.floor = keys[k - 1];
    state.screen.threshold = key_hit(state.floor).score;
  }
}

inline void select(cudaStream_t stream, const Selection& selection) {
  // A few queries wait on one sort, so it is spread wide.
  const unsigned threads = selection.has_few_queries() ? 512 : 64;
  launch(select_kernel<Selection>, {selection.results.rows, 1, threads, sizeof(SortSpace)}, stream,
         selection);
}

}  // namespace topiccomment::detail::cuda
