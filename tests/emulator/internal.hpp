#pragma once

// What the parts of the emulator share.

#include <cuda_runtime.h>

#include <array>
#include <cstddef>
#include <emulator.hpp>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#if defined(__SANITIZE_ADDRESS__)
#define EMULATOR_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define EMULATOR_ASAN
#endif
#endif

#ifdef EMULATOR_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace emulator {

/// Every call of the runtime holds this.
inline std::recursive_mutex mutex;

/// As in CUDA, each thread has its own, and starts on the first.
inline thread_local int current_gpu = 0;

/// The first thing that went wrong on the device. As on hardware, it fails every later wait.
inline std::string fault;

/// Fresh memory holds this: NaN as a float, and a huge index as an integer.
inline constexpr unsigned char poison = 0xff;
inline constexpr std::size_t guard_bytes = 256;

/// Under ASan, makes any access to these bytes an error, or allows it again.
inline void forbid([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef EMULATOR_ASAN
  __asan_poison_memory_region(start, bytes);
#endif
}
inline void allow([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef EMULATOR_ASAN
  __asan_unpoison_memory_region(start, bytes);
#endif
}

/// Sets `fault` if a guard was written to. ASan, where it runs, has caught that sooner.
inline void check_guard([[maybe_unused]] const unsigned char* guard) {
#ifndef EMULATOR_ASAN
  unsigned char all = poison;
  for (std::size_t i = 0; i < guard_bytes; ++i) all &= guard[i];
  if (all != poison) kernel_fault("a kernel wrote out of bounds");
#endif
}

/// What each lane of a warp brings to a warp operation.
using Registers = std::array<std::uint32_t, 6>;
using WarpRegisters = std::array<Registers, 32>;
/// Waits for the whole warp. The result is valid until the calling lane's next warp operation.
const WarpRegisters& share_with_warp(unsigned mask, const Registers& own, int line);

/// One thread's cp.async operations that it has not waited for.
struct AsyncCopies {
  struct Copy {
    void* to;
    const void* from;
    std::size_t bytes;
    std::size_t group;
  };
  std::vector<Copy> pending;
  std::size_t committed_groups = 0;
};
AsyncCopies& own_async_copies();

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

/// The GPU that holds all of these bytes, if one does.
std::optional<int> gpu_of(const void* start, std::size_t bytes);
/// Runs work with device memory open to it, and then checks the guards.
void with_device_memory(const std::function<void()>& work);

/// None for the default stream, which is not emulated.
std::optional<int> gpu_of(cudaStream_t stream);
bool is_capturing(cudaStream_t stream);
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);
/// For a call that a capture cannot record: whether this thread is capturing. If so, the call must
/// fail, and the capture is invalidated.
bool breaks_own_capture();
/// Runs all that is queued on a GPU. A capture cannot be waited for, so it is invalidated.
void wait_for_gpu(int gpu);

}  // namespace emulator
