// The CUDA runtime's stand-in. It is as unkind as hardware may be: work runs only when the host
// waits for it, fresh memory is poisoned, and under ASan the host cannot touch device memory.

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "internal.hpp"

using Work = std::vector<std::function<void()>>;

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names
struct CUgraph_st {
  Work work;
};
struct CUgraphExec_st {
  Work work;
};
struct CUstream_st {
  Work queued;
  std::optional<Work> captured;
  std::thread::id capturer;
};
// NOLINTEND(readability-identifier-naming)

namespace emulator {
namespace {

std::recursive_mutex mutex;
std::map<const unsigned char*, std::size_t> allocations;
std::set<cudaStream_t> streams;

std::size_t allocated_bytes() {
  std::size_t total = 0;
  for (const auto& allocation : allocations) total += allocation.second;
  return total;
}

bool this_thread_captures() {
  for (cudaStream_t stream : streams) {
    if (stream->captured && stream->capturer == std::this_thread::get_id()) return true;
  }
  return false;
}

void drain(cudaStream_t stream) {
  if (stream->queued.empty()) return;
  for (const auto& [start, bytes] : allocations) allow(start, bytes);
  for (const auto& work : std::exchange(stream->queued, {})) {
    if (fault.empty()) work();
  }
  for (const auto& [start, bytes] : allocations) {
    forbid(start, bytes);
    check_guard(start - guard_bytes);
    check_guard(start + bytes);
  }
}

/// The limits of compute capability 8.0 and 9.0.
bool is_legal(const cudaLaunchConfig_t& config, std::size_t argument_bytes) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  return grid.x >= 1 && grid.x <= 0x7fffffff && grid.y >= 1 && grid.y <= 65'535 && block.x >= 1 &&
         block.x <= 1024 && config.dynamicSmemBytes <= std::size_t{48} * 1024 &&
         argument_bytes <= 4096;
}

}  // namespace

Scope::Scope(const Settings& chosen) {
  settings = chosen;
  counts = {};
}

Scope::~Scope() {
  settings = {};
  fault.clear();
}

bool is_device_memory(const void* start, std::size_t bytes) {
  const std::lock_guard lock(mutex);
  const auto* first = static_cast<const unsigned char*>(start);
  auto after = allocations.upper_bound(first);
  if (after == allocations.begin()) return false;
  --after;
  return static_cast<std::size_t>(first - after->first) + bytes <= after->second;
}

bool is_capturing(cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  return streams.contains(stream) && stream->captured;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  const std::lock_guard lock(mutex);
  if (!streams.contains(stream))
    return cudaErrorInvalidValue;  // the default stream is not emulated
  (stream->captured ? *stream->captured : stream->queued).push_back(std::move(work));
  return cudaSuccess;
}

cudaError_t launch(const cudaLaunchConfig_t& config, std::size_t argument_bytes,
                   std::function<void()> thread) {
  const std::lock_guard lock(mutex);
  const dim3 block = config.blockDim;
  const bool emulated = block.x % 32 == 0 && block.y == 1 && block.z == 1 && config.gridDim.z == 1;
  if (!is_legal(config, argument_bytes) || !emulated) return cudaErrorInvalidConfiguration;
  ++counts.launches;
  counts.blocks += std::size_t{config.gridDim.x} * config.gridDim.y;
  if (!settings.run_kernels) return cudaSuccess;
  return enqueue(config.stream, [config, thread = std::move(thread)] { run_grid(config, thread); });
}

}  // namespace emulator

using namespace emulator;

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return "no error";
    case cudaErrorInvalidValue:
      return "invalid argument";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorInsufficientDriver:
      return "insufficient driver";
    case cudaErrorNoDevice:
      return "no device";
    case cudaErrorStreamCaptureUnsupported:
      return "not permitted while a stream is captured";
    case cudaErrorLaunchFailure:
      break;
  }
  return fault.c_str();
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : cudaErrorInvalidValue; }

cudaError_t cudaGetDeviceCount(int* count) {
  if (!settings.has_driver) return cudaErrorInsufficientDriver;
  *count = settings.devices;
  return settings.devices > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const std::lock_guard lock(mutex);
  *total = settings.memory_bytes;
  *free = *total - std::min(*total, allocated_bytes());
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  const std::lock_guard lock(mutex);
  if (this_thread_captures()) return cudaErrorStreamCaptureUnsupported;
  if (allocated_bytes() + bytes > settings.memory_bytes) return cudaErrorMemoryAllocation;
  const std::size_t whole = (bytes / guard_bytes + 3) * guard_bytes;
  auto* block = static_cast<unsigned char*>(std::aligned_alloc(guard_bytes, whole));
  std::memset(block, poison, whole);
  forbid(block, whole);
  allocations[block + guard_bytes] = bytes;
  ++counts.allocations;
  *pointer = block + guard_bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) {
  const std::lock_guard lock(mutex);
  if (this_thread_captures()) kernel_fault("memory was freed while a stream was captured");
  for (cudaStream_t stream : streams) drain(stream);
  auto* start = static_cast<unsigned char*>(pointer);
  if (allocations.erase(start) == 0) return cudaErrorInvalidValue;
  allow(start - guard_bytes, guard_bytes);
  std::free(start - guard_bytes);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  *pointer = std::malloc(bytes);
  return *pointer != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void* pointer) {
  std::free(pointer);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const bool upward = kind == cudaMemcpyHostToDevice;
  if (!is_device_memory(upward ? to : from, bytes) || is_device_memory(upward ? from : to, 1))
    return cudaErrorInvalidValue;
  const std::lock_guard lock(mutex);
  ++counts.copies;
  if (upward) counts.uploaded_bytes += bytes;
  return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  if (!is_device_memory(to, bytes)) return cudaErrorInvalidValue;
  return enqueue(stream, [=] { std::memset(to, value, bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const std::lock_guard lock(mutex);
  *stream = *streams.insert(new CUstream_st).first;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  if (streams.erase(stream) == 0) return cudaErrorInvalidValue;
  drain(stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  if (!streams.contains(stream)) return cudaErrorInvalidValue;
  if (stream->captured) return cudaErrorStreamCaptureUnsupported;
  ++counts.synchronizations;
  drain(stream);
  return fault.empty() ? cudaSuccess : cudaErrorLaunchFailure;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  const std::lock_guard lock(mutex);
  if (!streams.contains(stream) || stream->captured) return cudaErrorInvalidValue;
  stream->captured.emplace();
  stream->capturer = std::this_thread::get_id();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const std::lock_guard lock(mutex);
  if (!is_capturing(stream)) return cudaErrorInvalidValue;
  *graph = new CUgraph_st{*std::exchange(stream->captured, std::nullopt)};
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  *ready = new CUgraphExec_st{graph->work};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  ++counts.graph_launches;
  for (const auto& work : ready->work) {
    if (const cudaError_t status = enqueue(stream, work); status != cudaSuccess) return status;
  }
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
  delete ready;
  return cudaSuccess;
}
