// Stands in for the runtime's devices, errors and launches.

#include <algorithm>
#include <cstring>
#include <utility>

#include "internal.hpp"

namespace emulator {
namespace {

/// The limits of compute capability 7.5 to 9.0.
bool is_legal(const cudaLaunchConfig_t& config, std::size_t argument_bytes) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  return grid.x >= 1 && grid.x <= 0x7fffffff && grid.y >= 1 && grid.y <= 65'535 && block.x >= 1 &&
         block.x <= 1024 && config.dynamicSmemBytes <= std::size_t{48} * 1024 &&
         argument_bytes <= 4096;
}

/// Reads what cuda_runtime.h makes of `__launch_bounds__`.
unsigned most_threads([[maybe_unused]] const void* kernel) {
  unsigned warps = 0;
#ifdef EMULATOR_SEES_LAUNCH_BOUNDS
  constexpr unsigned char nop = 0x90;
  const auto* code = static_cast<const unsigned char*>(kernel);
  if (std::memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0) code += 4;  // -fcf-protection's endbr64
  while (code[warps] == nop) ++warps;
#endif
  return warps > 0 ? 32 * warps : 1024;
}

/// Whether any word of a kernel's argument is an address on a GPU other than the current one.
bool points_elsewhere(std::span<const std::byte> argument) {
  for (; argument.size() >= sizeof(void*); argument = argument.subspan(sizeof(void*))) {
    const void* word = nullptr;
    std::memcpy(&word, argument.data(), sizeof word);
    if (gpu_of(word, 1).value_or(current_gpu) != current_gpu) return true;
  }
  return false;
}

}  // namespace

Scope::Scope(const Settings& chosen) {
  settings = chosen;
  counts = {};
}

Scope::~Scope() {
  settings = {};
  current_gpu = 0;
  fault.clear();
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel,
                   const std::vector<std::span<const std::byte>>& arguments,
                   std::function<void()> thread) {
  const std::lock_guard lock(mutex);
  std::size_t argument_bytes = 0;
  for (const auto argument : arguments) argument_bytes += argument.size();
  const dim3 block = config.blockDim;
  const bool emulated = block.x % 32 == 0 && block.y == 1 && block.z == 1 && config.gridDim.z == 1;
  if (!is_legal(config, argument_bytes) || !emulated) return cudaErrorInvalidConfiguration;
  if (block.x > most_threads(kernel)) return cudaErrorLaunchOutOfResources;
  if (settings.compiled_for == 0) return cudaErrorNoKernelImageForDevice;
  if (gpu_of(config.stream).value_or(current_gpu) != current_gpu)
    return cudaErrorInvalidResourceHandle;
  if (settings.devices > 1 && std::ranges::any_of(arguments, points_elsewhere))
    kernel_fault("a kernel was given another GPU's memory");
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
    case cudaErrorStreamCaptureInvalidated:
      return "the capture was invalidated";
    case cudaErrorStreamCaptureWrongThread:
      return "another thread began the capture";
    case cudaErrorLaunchOutOfResources:
      return "more threads than the kernel's launch bounds";
    case cudaErrorInvalidResourceHandle:
      return "the stream is not on the current GPU";
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      return "no code for this GPU";
    case cudaErrorLaunchFailure:
      break;
  }
  return fault.c_str();
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDevice(int* device) {
  *device = current_gpu;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= settings.devices) return cudaErrorInvalidValue;
  current_gpu = device;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (!settings.has_driver) return cudaErrorInsufficientDriver;
  *count = settings.devices;
  return settings.devices > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  *value = attribute == cudaDevAttrComputeCapabilityMajor ? settings.architecture / 10
                                                          : settings.architecture % 10;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  if (settings.compiled_for == 0) return cudaErrorNoKernelImageForDevice;
  attributes->ptxVersion = settings.compiled_for;
  return cudaSuccess;
}
