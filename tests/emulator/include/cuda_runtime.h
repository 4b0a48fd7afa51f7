#pragma once

// Stands in for CUDA's header, so that the shipped .cu files compile as plain C++. It declares only
// what they use.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names

#define __global__
#define __device__
#define __shared__
#define __align__(bytes)

// A launch sees only a kernel's address, so the bound has to travel in the kernel's code: g++
// starts it with a NOP for each warp allowed, and the launch counts them. `static` and `used` keep
// the linker from discarding a copy of it, after which g++ 12's table of such functions does not
// link. clang takes no template parameter in this attribute.
#if defined(__x86_64__) && !defined(__clang__)
#define EMULATOR_SEES_LAUNCH_BOUNDS
#define EMULATOR_WARPS(threads, ...) ((threads) / 32)
#define __launch_bounds__(...) \
  static __attribute__((used, patchable_function_entry(EMULATOR_WARPS(__VA_ARGS__, 0))))
#else
#define __launch_bounds__(...)
#endif

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}
};
struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct alignas(16) int4 {
  int x, y, z, w;
};

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorInsufficientDriver,
  cudaErrorNoDevice,
  cudaErrorLaunchFailure,
  cudaErrorLaunchOutOfResources,
  cudaErrorInvalidResourceHandle,
  cudaErrorInvalidDeviceFunction,
  cudaErrorNoKernelImageForDevice,
  cudaErrorUnsupportedPtxVersion,
  cudaErrorStreamCaptureUnsupported,
  cudaErrorStreamCaptureInvalidated,
  cudaErrorStreamCaptureWrongThread
};
enum cudaDeviceAttr { cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaStreamCaptureMode { cudaStreamCaptureModeThreadLocal };
inline constexpr unsigned cudaStreamNonBlocking = 1;

using cudaStream_t = struct CUstream_st*;
using cudaGraph_t = struct CUgraph_st*;
using cudaGraphExec_t = struct CUgraphExec_st*;

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  std::size_t dynamicSmemBytes;
  cudaStream_t stream;
};

struct cudaFuncAttributes {
  int ptxVersion;
};

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel);
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMalloc(void** pointer, std::size_t bytes);
cudaError_t cudaFree(void* pointer);
cudaError_t cudaMallocHost(void** pointer, std::size_t bytes);
cudaError_t cudaFreeHost(void* pointer);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph,
                                 unsigned long long flags);
cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready);

inline dim3 threadIdx;
inline dim3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;

namespace emulator {

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel,
                   const std::vector<std::span<const std::byte>>& arguments,
                   std::function<void()> thread);

/// Waits for the whole block, or the whole warp, to reach the same line.
void meet_block(int line);
void meet_warp(unsigned mask, int line);
std::uint32_t exchange(unsigned mask, std::uint32_t value, unsigned source_lane, int line);
/// Fails the running kernel.
void kernel_fault(const char* cause);

}  // namespace emulator

/// Arguments are copied now, as CUDA copies them, so a graph replays the values that it recorded.
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  return emulator::launch(*config, reinterpret_cast<const void*>(kernel),
                          {std::as_bytes(std::span(&arguments, 1))...},
                          [=] { kernel(arguments...); });
}

inline void __syncthreads(int line = __builtin_LINE()) { emulator::meet_block(line); }
inline void __syncwarp(unsigned mask = ~0U, int line = __builtin_LINE()) {
  emulator::meet_warp(mask, line);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int line = __builtin_LINE()) {
  return std::bit_cast<T>(emulator::exchange(mask, std::bit_cast<std::uint32_t>(value),
                                             static_cast<unsigned>(lane) % 32, line));
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int distance, int line = __builtin_LINE()) {
  return __shfl_sync(mask, value, static_cast<int>(threadIdx.x) ^ distance, line);
}

/// One thread runs at a time, so a plain sum is atomic.
inline unsigned atomicAdd(unsigned* address, unsigned amount) {
  return (*address += amount) - amount;
}
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline int __dp4a(int a, int b, int sum) {
  for (int shift = 0; shift < 32; shift += 8)
    sum += static_cast<std::int8_t>(a >> shift) * static_cast<std::int8_t>(b >> shift);
  return sum;
}

// NOLINTEND(readability-identifier-naming)
