#pragma once

// Plain C++: it needs no CUDA header and no nvcc. Link the target topiccomment::cuda.

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "topiccomment/core/device.hpp"
#include "topiccomment/core/score/search.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/cuda/codes.hpp"
#include "topiccomment/cuda/tuning.hpp"

struct CUstream_st;     // NOLINT(readability-identifier-naming): cudaStream_t points to this
struct CUgraphExec_st;  // NOLINT(readability-identifier-naming): and cudaGraphExec_t to this

namespace topiccomment {
namespace detail::cuda {

class Context;
class Gpu;
class ResidentPool;

/// The memory of one GPU, whichever thread asks. One made with no GPU takes the thread's current
/// one.
class Memory {
 public:
  Memory() = default;
  explicit Memory(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {}

  void* allocate(std::size_t bytes) const;
  void release(void* pointer) const;

 private:
  std::shared_ptr<Gpu> gpu_;
};

/// Exact top-k on the GPU. A pool that fits is copied there once; a larger one passes through in
/// parts at each search.
class Searcher {
 public:
  Searcher(std::shared_ptr<Context> context, MatrixView<const float> vectors);

  /// Takes checked arguments in host memory: finite queries, and k from 1 to the pool's size.
  void search(MatrixView<const float> queries, const SearchOptions& options,
              std::span<std::vector<Hit>> results) const;

 private:
  std::shared_ptr<Context> context_;
  std::optional<PoolCodes> codes_;  ///< Kept on the host only for a pool that does not fit.
  CodedPool pool_;
  std::shared_ptr<const ResidentPool> whole_;
};

}  // namespace detail::cuda

/// An NVIDIA GPU as a Device, in float: the one that is current when it is made. Work is queued on
/// one stream, and `download` waits for it. Safe to share between threads, and it leaves their
/// current GPU as it was. Whatever fails throws DeviceError.
class Cuda {
 public:
  using Scalar = float;
  using Memory = detail::cuda::Memory;
  using Searcher = detail::cuda::Searcher;

  /// Runs a step that queues the same work each time. The first call runs it, so that its memory
  /// is allocated; the second records it as a CUDA graph; from then on the graph is launched.
  class Replay {
   public:
    explicit Replay(const Cuda& device) : context_(device.context_) {}
    void operator()(const std::function<void()>& step);

   private:
    std::shared_ptr<detail::cuda::Context> context_;
    std::shared_ptr<CUgraphExec_st> graph_;
    bool warm_ = false;
  };

  /// `host_threads` serve the work that stays on the CPU, such as tokenising. Throws DeviceError
  /// if there is no driver or no GPU, or if the build has no code for the GPU or for a rung in
  /// `tuning`.
  explicit Cuda(std::size_t host_threads = 1, const CudaTuning& tuning = {});

  /// Makes a GPU this thread's current one, counting round again past the last, so that each rank
  /// on a machine can pass its number. Call it before making the device. Throws DeviceError if
  /// there is no driver or no GPU.
  static void choose_gpu(std::size_t number);

  /// Whether this GPU, with the code that the build has for it, can be held to those rungs.
  bool supports(const CudaTuning& tuning) const;
  /// Another device on the same GPU. Throws DeviceError for a tuning that it does not support.
  Cuda with_tuning(const CudaTuning& tuning) const;

  /// `from` may change as soon as this returns.
  template <Plain U, std::size_t N>
  void upload(std::remove_const_t<U>* to, std::span<U, N> from) const {
    upload_bytes(to, std::as_bytes(from));
  }
  template <Plain U, std::size_t N>
  void download(std::span<U, N> to, const U* from) const {
    download_bytes(std::as_writable_bytes(to), from);
  }
  template <Plain U>
  void zero(std::span<U> values) const {
    zero_bytes(std::as_writable_bytes(values));
  }

  /// These two are compiled for the library's operations. For one of your own, include
  /// <topiccomment/kernels/for_each.cuh> in a .cu file.
  template <Plain Body>
  void for_each(std::size_t count, const Body& body) const;
  template <Plain Body>
  void for_each_row(Shape shape, const Body& body) const;

  /// Internal: runs a task of core/tasks.hpp.
  template <Plain Task>
  void run(const Task& task) const;

  /// Internal: the logits, then each document's log normaliser and length.
  static std::size_t decoder_scratch(Shape input, std::size_t words) {
    return input.rows * (words + 2);
  }

  Searcher searcher(MatrixView<const float> vectors) const { return {context_, vectors}; }

  /// Internal: see search/score_search.hpp. It is exact at any effort. Segments and masks that fit
  /// stay on the card for as long as they live.
  detail::HitLists search_by_score(const detail::ScoreSearch& search) const;

  detail::ThreadPool& host_threads() const;
  /// Internal: where its buffers come from.
  Memory memory() const;

  /// Calls `queue_work` with the cudaStream_t that all work goes to, with its GPU current and other
  /// threads kept off it.
  void with_stream(const std::function<void(CUstream_st*)>& queue_work) const;
  /// Waits for all queued work.
  void synchronize() const;

 private:
  void upload_bytes(void* to, std::span<const std::byte> from) const;
  void download_bytes(std::span<std::byte> to, const void* from) const;
  void zero_bytes(std::span<std::byte> values) const;

  std::shared_ptr<detail::cuda::Context> context_;
};

}  // namespace topiccomment
