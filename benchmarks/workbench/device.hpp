#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>

#include "tasks.hpp"
#include "topiccomment/core/buffer.hpp"
#include "topiccomment/core/thread_pool.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): cudaStream_t points to this

namespace bench {

using tc::detail::join;
using tc::detail::require;
using tc::detail::Tile;
using Threads = tc::detail::ThreadPool;
using Call = std::function<void()>;

/// What the workbench asks of the place where a kernel runs. As it stands it is the CPU, and a GPU
/// overrides it.
class Device {
 public:
  explicit Device(std::size_t thread_count) : threads(thread_count) {}
  virtual ~Device() = default;

  virtual std::shared_ptr<void> allocate(std::size_t bytes) {
    return {tc::detail::HostMemory::allocate(bytes), tc::detail::HostMemory::release};
  }
  /// Both have finished when they return.
  virtual void upload(void* to, const void* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
  }
  virtual void download(void* to, const void* from, std::size_t bytes) { upload(to, from, bytes); }

  virtual CUstream_st* stream() { return nullptr; }
  /// Waits for all queued work.
  virtual void wait() {}
  /// `call` in the form that is timed. A GPU records a graph, or launching would hide the kernels.
  virtual Call recorded(const Call& call) { return call; }
  /// Runs `check` once for each order in which the device can be made to run its threads.
  virtual void for_each_order(const Call& check) { check(); }

  Threads threads;
};

}  // namespace bench
