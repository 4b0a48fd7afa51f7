#pragma once

// What every kernel here shares. A launcher takes views and a stream; it never allocates or waits.
//
// Each kernel is a template, even one that takes a single type: a __global__ function cannot be
// inline, so that is how several files can include it.

#include <cuda_runtime.h>

#include <cstddef>
#include <limits>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/matrix.hpp"

namespace topiccomment::detail::cuda {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffffU;

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next caller would be blamed for it
  throw DeviceError(join("CUDA could not ", action, ": ", cudaGetErrorString(status)));
}

struct Geometry {
  std::size_t blocks_x;
  std::size_t blocks_y;
  unsigned threads;
  std::size_t shared_bytes = 0;
};

/// Queues kernel(arguments...). A grid with no blocks, which CUDA refuses, is simply no work.
template <Plain... Arguments>
void launch(void (*kernel)(Arguments...), Geometry geometry, cudaStream_t stream,
            const Arguments&... arguments) {
  if (geometry.blocks_x == 0 || geometry.blocks_y == 0) return;
  require<DeviceError>(
      geometry.blocks_x <= std::numeric_limits<int>::max() && geometry.blocks_y <= 65'535,
      "a grid of ", geometry.blocks_x, " x ", geometry.blocks_y, " blocks is past CUDA's limit");
  cudaLaunchConfig_t config{};
  config.gridDim =
      dim3(static_cast<unsigned>(geometry.blocks_x), static_cast<unsigned>(geometry.blocks_y));
  config.blockDim = dim3(geometry.threads);
  config.dynamicSmemBytes = geometry.shared_bytes;
  config.stream = stream;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

/// The block's shared memory, uninitialised. Launch with shared_bytes = sizeof(Layout).
template <Plain Layout>
__device__ Layout& shared() {
  static_assert(sizeof(Layout) <= 48 * 1024, "more would need an opt-in for each kernel");
  extern __shared__ __align__(128) unsigned char shared_memory[];
  return *reinterpret_cast<Layout*>(shared_memory);
}

/// In 64 bits: batch x pool overflows 32.
__device__ inline std::size_t thread_in_grid() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline unsigned lane_in_warp() { return threadIdx.x % warp_size; }
__device__ inline unsigned warp_in_block() { return threadIdx.x / warp_size; }

template <std::integral T>
TOPICCOMMENT_HOST_DEVICE constexpr T smaller(T a, T b) {
  return a < b ? a : b;
}

}  // namespace topiccomment::detail::cuda
