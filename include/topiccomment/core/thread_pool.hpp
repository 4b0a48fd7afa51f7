#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "topiccomment/core/denormal_guard.hpp"
#include "topiccomment/core/device_options.hpp"
#include "topiccomment/core/error.hpp"
#include "topiccomment/core/matrix.hpp"

namespace topiccomment::detail {

/// One fixed piece of a loop.
struct Tile {
  std::size_t begin;
  std::size_t end;
  std::size_t index;   ///< Which piece: the same on any number of threads.
  std::size_t worker;  ///< Who runs it, for scratch space only.

  std::size_t size() const { return end - begin; }
};

/// Runs loops in tiles whose edges do not depend on the thread count, so neither do the results.
/// Any thread may call it: while the helpers are taken, a caller runs its own loop alone.
class ThreadPool {
 public:
  /// The caller counts as one thread, so `threads` = 1 starts none.
  explicit ThreadPool(std::size_t threads) {
    require(threads >= 1 && threads <= max_threads, "threads must be from 1 to ", max_threads);
    try {
      for (std::size_t worker = 1; worker < threads; ++worker) {
        helpers_.emplace_back([this, worker] { help(worker); });
      }
    } catch (...) {
      stop();
      throw;
    }
  }
  ~ThreadPool() { stop(); }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  std::size_t threads() const { return helpers_.size() + 1; }

  /// Ends the helpers, so that each later caller runs its own loop. No loop may be running.
  void stop() {
    stopping_ = true;
    post(nullptr);
    for (std::thread& helper : helpers_) helper.join();
    helpers_.clear();
  }

  /// Calls `body` on each tile of [0, count), without allocating. Rethrows the first exception.
  template <std::invocable<Tile> Body>
  void for_tiles(std::size_t count, std::size_t tile_size, const Body& body) {
    run([](const void* erased, Tile tile) { (*static_cast<const Body*>(erased))(tile); }, &body,
        count, tile_size);
  }

 private:
  using Call = void (*)(const void* body, Tile);

  struct Job {
    Call call;
    const void* body;
    std::size_t count;
    std::size_t tile_size;
    std::atomic<std::size_t> next{0};
    std::atomic<bool> failed{false};
    std::exception_ptr error{};

    void work(std::size_t worker) {
      const DenormalGuard guard;
      try {
        for (std::size_t index = next++; index * tile_size < count && !failed; index = next++) {
          const std::size_t begin = index * tile_size;
          call(body, {begin, std::min(count, begin + tile_size), index, worker});
        }
      } catch (...) {
        if (!failed.exchange(true)) error = std::current_exception();
      }
    }
  };

  /// One copy serves every loop.
  [[gnu::noinline]] void run(Call call, const void* body, std::size_t count,
                             std::size_t tile_size) {
    Job job{call, body, count, tile_size};
    if (helpers_.empty() || count <= tile_size || taken_.exchange(true)) {
      job.work(0);
    } else {
      post(&job);
      job.work(0);
      withdraw();
    }
    if (job.error) std::rethrow_exception(job.error);
  }

  void post(Job* job) {
    {
      const std::lock_guard lock(mutex_);
      job_ = job;
      ++posted_;
    }
    wake_.notify_all();
  }

  void withdraw() {
    {
      const std::lock_guard lock(mutex_);
      job_ = nullptr;
    }
    while (helping_ > 0) std::this_thread::yield();
    taken_ = false;
  }

  void help(std::size_t worker) {
    using Clock = std::chrono::steady_clock;
    for (std::size_t seen = 0; !stopping_;) {
      // A training step posts loops microseconds apart, far sooner than a sleeper wakes.
      const auto bedtime = Clock::now() + std::chrono::microseconds(200);
      while (posted_ == seen && Clock::now() < bedtime) std::this_thread::yield();

      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return posted_ != seen; });
      seen = posted_;
      if (Job* job = job_) {
        ++helping_;
        lock.unlock();
        job->work(worker);
        --helping_;
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  Job* job_ = nullptr;
  std::atomic<std::size_t> posted_{0};
  std::atomic<std::size_t> helping_{0};
  std::atomic<bool> taken_{false};
  std::atomic<bool> stopping_{false};
  std::vector<std::thread> helpers_;
};

}  // namespace topiccomment::detail
