#pragma once

// The two kernels that carry an operation's own formula. Reparameterisation, the KL, softmax and
// the rest each become one fused kernel, from the source that the CPU runs.

#include <cmath>

#include "launch.cuh"
#include "topiccomment/cuda/cuda.hpp"

namespace topiccomment {
namespace detail::cuda {

/// One thread an element, so that neighbours read neighbouring addresses.
template <Plain Body>
__global__ void for_each_kernel(std::size_t count, Body body) {
  if (thread_in_grid() < count) body(thread_in_grid());
}

/// A block's threads as the Lanes of one row.
struct BlockLanes {
  struct Shared {
    float of_warp[warp_size];
  };

  unsigned index;
  unsigned count;

  __device__ float sum(float value) const {
    return reduce(value, [](float a, float b) { return a + b; });
  }
  __device__ float max(float value) const {
    return reduce(value, [](float a, float b) { return fmaxf(a, b); });
  }
  __device__ static void wait() { __syncthreads(); }

  /// Shuffles within each warp, then across warps in a fixed order: the same bits on every run.
  template <Plain T, Plain Combine>
  requires(sizeof(T) == sizeof(float)) __device__ T reduce(T value, Combine combine)
  const {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      value = combine(value, __shfl_xor_sync(whole_warp, value, distance));
    }
    if (count == warp_size) return value;
    T* of_warp = shared<T[warp_size]>();
    if (lane_in_warp() == 0) of_warp[warp_in_block()] = value;
    __syncthreads();
    value = of_warp[0];
    for (unsigned warp = 1; warp < count / warp_size; ++warp) value = combine(value, of_warp[warp]);
    __syncthreads();  // the next reduction writes the same slots
    return value;
  }
};

/// How many full blocks a multiprocessor must have room for; 0 leaves it to the compiler.
template <Plain Body>
inline constexpr unsigned least_row_blocks = 0;

/// One block a row, so that a sum over the row never leaves the multiprocessor.
template <Plain Body>
__global__ void __launch_bounds__(1024, least_row_blocks<Body>) for_each_row_kernel(Body body) {
  body(std::size_t{blockIdx.x}, BlockLanes{threadIdx.x, blockDim.x});
}

template <Plain Body>
void for_each(cudaStream_t stream, std::size_t count, const Body& body) {
  constexpr unsigned threads = 256;
  launch(for_each_kernel<Body>, {ceil_div(count, threads), 1, threads}, stream, count, body);
}

template <Plain Body>
void for_each_row(cudaStream_t stream, Shape shape, const Body& body) {
  // A row of topics suits one warp, which needs no barrier; a vocabulary wants a full block.
  unsigned threads = shape.cols <= 128 ? warp_size : 256;
  if (shape.cols > 1024) threads = 1024;
  launch(for_each_row_kernel<Body>, {shape.rows, 1, threads, sizeof(BlockLanes::Shared)}, stream,
         body);
}

}  // namespace detail::cuda

template <Plain Body>
void Cuda::for_each(std::size_t count, const Body& body) const {
  with_stream([&](cudaStream_t queue) { detail::cuda::for_each(queue, count, body); });
}

template <Plain Body>
void Cuda::for_each_row(Shape shape, const Body& body) const {
  with_stream([&](cudaStream_t queue) { detail::cuda::for_each_row(queue, shape, body); });
}

}  // namespace topiccomment
