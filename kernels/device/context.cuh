#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>

#include "../search_select.cuh"
#include "architecture.cuh"
#include "gpu.cuh"
#include "topiccomment/core/tasks.hpp"
#include "topiccomment/cuda/cuda.hpp"

namespace topiccomment::detail::cuda {

/// Owns a CUDA handle.
template <class Handle, auto Destroy>
requires std::is_pointer_v<Handle>
struct Destroyer {
  void operator()(Handle handle) const { Destroy(handle); }
};
template <Plain Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle, Destroy>>;

/// Device memory that is kept between calls, since allocating it costs more than a small search.
template <Plain T>
class Scratch {
 public:
  T* reserve(const Memory& memory, std::size_t count) {
    if (count > buffer_.size()) {
      buffer_ = {};  // first, so that the two never need room together
      buffer_ = Buffer<T, Memory>(count, memory);
    }
    return buffer_.data();
  }

 private:
  Buffer<T, Memory> buffer_;
};

struct SearchScratch {
  Scratch<float> bias;
  Scratch<std::uint8_t> mask;
  Scratch<float> queries;
  Scratch<std::int8_t> query_codes;
  Scratch<std::byte> plans;
  Scratch<QueryState> states;
  Scratch<Key> candidates;
  Scratch<Key> results;
};

/// What the copies of one Cuda share. Take a turn before using it.
class Context {
 public:
  Context(std::size_t thread_count, const CudaTuning& chosen);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Gpu::Turn take_turn() const { return Gpu::Turn(*gpu_); }
  Memory memory() const { return Memory(gpu_); }
  bool supports(const CudaTuning& other) const {
    return Architecture(gpu_->number()).supports(other);
  }
  cudaStream_t stream() const { return stream_.get(); }
  void synchronize();
  void upload(void* to, std::span<const std::byte> from);
  void download(std::span<std::byte> to, const void* from);
  void multiply(const MatrixProduct<float>& product);
  /// The step as a graph, or null if the recording was invalidated. Nothing has run either way.
  std::shared_ptr<CUgraphExec_st> record(const std::function<void()>& step);

  ThreadPool threads;
  CudaTuning tuning;
  SearchScratch search;

 private:
  cublasHandle_t cublas();

  std::shared_ptr<Gpu> gpu_;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<std::byte*, cudaFreeHost> staging_;
  std::size_t staged_ = 0;
  Buffer<std::byte, Memory> cublas_workspace_;
  Owned<cublasHandle_t, cublasDestroy> cublas_;
};

template <Plain T>
T* send(Context& context, Scratch<T>& scratch, std::span<const T> host) {
  T* sent = scratch.reserve(context.memory(), host.size());
  context.upload(sent, std::as_bytes(host));
  return sent;
}

/// How much of a pool may stay on the card. It leaves room for scratch, a model, and the parts of
/// pools that come later.
std::size_t bytes_to_keep();
/// How much of a pool that does not fit may pass through at a time.
std::size_t bytes_for_a_part();

}  // namespace topiccomment::detail::cuda
