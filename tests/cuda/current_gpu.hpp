#pragma once

#include <cuda_runtime.h>

#include <concepts>
#include <cstddef>
#include <future>

/// Of the current GPU.
inline std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  return free;
}

/// A new thread's current GPU is the first.
template <std::invocable Action>
auto on_another_thread(const Action& action) {
  return std::async(std::launch::async, action).get();
}
