#pragma once

// What kernels commonly use beyond the library's own, for variants on the emulator.

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names

// One block runs at a time, so all of its threads can share a static array.
#undef __shared__
#define __shared__ static
#define __host__
#define __forceinline__ inline

using std::max;
using std::min;

struct alignas(16) float4 {
  float x, y, z, w;
};

inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
inline float rsqrtf(float value) { return 1 / std::sqrt(value); }
inline float atomicAdd(float* address, float amount) {
  return std::exchange(*address, *address + amount);
}

template <std::copyable T>
T __ldg(const T* address) {
  return *address;
}

template <std::copyable T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, int line = __builtin_LINE()) {
  const unsigned lane = threadIdx.x % 32;
  return __shfl_sync(mask, value, static_cast<int>(lane + distance < 32 ? lane + distance : lane),
                     line);
}

// NOLINTEND(readability-identifier-naming)
