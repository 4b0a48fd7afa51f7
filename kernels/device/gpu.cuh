#pragma once

// Which GPU a device is on, and whose turn it is to use it.

#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

#include "../launch.cuh"

namespace topiccomment::detail::cuda {

/// What a device shares with its buffers, which may outlive it and may be dropped by any thread.
class Gpu {
 public:
  /// Every call of CUDA is made during a turn. It keeps other threads out, since a recording would
  /// take in their work, and makes this GPU the thread's current one until it ends.
  class [[nodiscard]] Turn {
   public:
    explicit Turn(Gpu& gpu) : lock_(gpu.mutex_), chosen_(gpu.number_), before_(current()) {
      if (before_ != chosen_) cudaSetDevice(chosen_);
    }
    ~Turn() {
      if (before_ != chosen_) cudaSetDevice(before_);
    }

   private:
    std::lock_guard<std::recursive_mutex> lock_;
    int chosen_;
    int before_;
  };

  int number() const { return number_; }

  /// These three are called during a turn.
  bool is_recording() const { return recording_; }
  void begin_recording() { recording_ = true; }
  void end_recording() {
    recording_ = false;
    for (void* pointer : std::exchange(dropped_, {})) cudaFree(pointer);
  }

  void* allocate(std::size_t bytes) {
    const Turn turn(*this);
    require(!recording_,
            "a replayed step cannot allocate: it must need no more than its first run");
    void* pointer = nullptr;
    const cudaError_t status = cudaMalloc(&pointer, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw DeviceError(compose("the GPU has too little memory for ", ceil_div(bytes, 1 << 20),
                                " MiB more; use a smaller batch or vocabulary, or the CPU (",
                                Option{"Cpu"}, ")"));
    }
    check(status, "allocate memory");
    return pointer;
  }

  /// Freeing waits for the whole GPU, which is illegal during a recording. So another thread waits
  /// for its turn, and the recording thread puts it off.
  void release(void* pointer) {
    const Turn turn(*this);
    if (recording_) return dropped_.push_back(pointer);
    cudaFree(pointer);
  }

 private:
  static int current() {
    int number = 0;
    cudaGetDevice(&number);
    return number;
  }

  int number_ = current();
  std::recursive_mutex mutex_;
  bool recording_ = false;
  std::vector<void*> dropped_;
};

}  // namespace topiccomment::detail::cuda
