// Stands in for the runtime's memory. Fresh memory is poisoned, and under ASan the host cannot
// touch device memory.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include "internal.hpp"

namespace emulator {
namespace {

struct Allocation {
  std::size_t bytes;
  int gpu;
};

std::map<const unsigned char*, Allocation> allocations;

std::size_t free_bytes() {
  std::size_t used = 0;
  for (const auto& [start, allocation] : allocations)
    used += allocation.gpu == current_gpu ? allocation.bytes : 0;
  return settings.memory_bytes - std::min(settings.memory_bytes, used);
}

bool is_on_gpu_of(cudaStream_t stream, const void* start, std::size_t bytes) {
  const std::optional<int> gpu = gpu_of(start, bytes);
  return gpu && gpu == gpu_of(stream);
}

}  // namespace

std::optional<int> gpu_of(const void* start, std::size_t bytes) {
  const std::lock_guard lock(mutex);
  const auto* first = static_cast<const unsigned char*>(start);
  auto found = allocations.upper_bound(first);
  if (found == allocations.begin()) return std::nullopt;
  --found;
  const std::uintptr_t offset =
      reinterpret_cast<std::uintptr_t>(first) - reinterpret_cast<std::uintptr_t>(found->first);
  if (offset > found->second.bytes || bytes > found->second.bytes - offset) return std::nullopt;
  return found->second.gpu;
}

void with_device_memory(const std::function<void()>& work) {
  for (const auto& [start, allocation] : allocations) allow(start, allocation.bytes);
  work();
  for (const auto& [start, allocation] : allocations) {
    forbid(start, allocation.bytes);
    check_guard(start - guard_bytes);
    check_guard(start + allocation.bytes);
  }
}

}  // namespace emulator

using namespace emulator;

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const std::lock_guard lock(mutex);
  *total = settings.memory_bytes;
  *free = free_bytes();
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  const std::lock_guard lock(mutex);
  if (breaks_own_capture()) return cudaErrorStreamCaptureUnsupported;
  if (bytes > free_bytes()) return cudaErrorMemoryAllocation;
  const std::size_t whole = (bytes / guard_bytes + 3) * guard_bytes;
  auto* block = static_cast<unsigned char*>(std::aligned_alloc(guard_bytes, whole));
  std::memset(block, poison, whole);
  forbid(block, whole);
  allocations[block + guard_bytes] = {bytes, current_gpu};
  ++counts.allocations;
  *pointer = block + guard_bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) {
  const std::lock_guard lock(mutex);
  if (breaks_own_capture()) return cudaErrorStreamCaptureUnsupported;
  auto* start = static_cast<unsigned char*>(pointer);
  if (!allocations.contains(start)) return start == nullptr ? cudaSuccess : cudaErrorInvalidValue;
  // Stricter than CUDA, which would first start a context on the wrong GPU.
  if (allocations[start].gpu != current_gpu) kernel_fault("memory was freed from another GPU");
  wait_for_gpu(allocations[start].gpu);
  allocations.erase(start);
  allow(start - guard_bytes, guard_bytes);
  std::free(start - guard_bytes);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  if (breaks_own_capture()) return cudaErrorStreamCaptureUnsupported;
  *pointer = std::malloc(bytes);
  return *pointer != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void* pointer) {
  if (breaks_own_capture()) return cudaErrorStreamCaptureUnsupported;
  wait_for_gpu(current_gpu);
  std::free(pointer);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  const bool upward = kind == cudaMemcpyHostToDevice;
  if (!is_on_gpu_of(stream, upward ? to : from, bytes) || gpu_of(upward ? from : to, 1))
    return cudaErrorInvalidValue;
  ++counts.copies;
  (upward ? counts.uploaded_bytes : counts.downloaded_bytes) += bytes;
  return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  if (!is_on_gpu_of(stream, to, bytes)) return cudaErrorInvalidValue;
  return enqueue(stream, [=] { std::memset(to, value, bytes); });
}
