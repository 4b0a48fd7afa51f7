#pragma once

// What a real GPU and the emulator share: the library's CUDA device, and its rungs.

#include <concepts>
#include <memory>
#include <string>

#include "machine.hpp"
#include "ours.hpp"
#include "topiccomment/cuda/cuda.hpp"

namespace bench {

class Gpu : public Device {
 public:
  Gpu(std::size_t thread_count, const tc::CudaTuning& tuning)
      : Device(thread_count), cuda(thread_count, tuning) {}

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const tc::Cuda::Memory memory = cuda.memory();
    return {memory.allocate(bytes), [memory](void* pointer) { memory.release(pointer); }};
  }
  void upload(void* to, const void* from, std::size_t bytes) override {
    cuda.upload(static_cast<std::byte*>(to), std::span(static_cast<const std::byte*>(from), bytes));
    cuda.synchronize();  // each rung has a stream of its own
  }
  void download(void* to, const void* from, std::size_t bytes) override {
    cuda.download(std::span(static_cast<std::byte*>(to), bytes),
                  static_cast<const std::byte*>(from));
  }
  CUstream_st* stream() override {
    CUstream_st* found = nullptr;
    cuda.with_stream([&](CUstream_st* queue) { found = queue; });
    return found;
  }
  void wait() override { cuda.synchronize(); }
  Call recorded(const Call& call) override {
    tc::Cuda::Replay replay(cuda);
    replay(call);  // the first call only warms it
    return [replay, call]() mutable { replay(call); };
  }

  tc::Cuda cuda;
};

inline Call decline(const AnyTask& /*task*/, Device& /*gpu*/, Arrays& /*scratch*/) {
  throw Declined("this card, or the code that the build has for it, is too old for this rung");
}

template <std::derived_from<Gpu> G>
Machine gpu_machine(std::size_t threads) {
  const auto usual = std::make_shared<G>(threads, tc::CudaTuning{});
  Machine machine{std::string(gpu_name), "", usual};
  const auto add = [&]<Task... Tasks>(const char* name, const tc::CudaTuning& tuning, Codes codes,
                                      const Tasks&... /*kernels*/) {
    const bool is_supported = usual->cuda.supports(tuning);
    const auto gpu = is_supported ? std::make_shared<G>(threads, tuning) : usual;
    for (Implementation rung : {our_rung<Tasks>(name, gpu->cuda, codes)...}) {
      rung.device = gpu;
      if (!is_supported) rung.prepare = decline;
      machine.implementations.push_back(rung);
    }
  };
  using enum Codes;
  add("plain", {.sparse = tc::SparseRung::plain}, none, SparseProduct{}, SparseGradient{});
  add("warp", {.sparse = tc::SparseRung::warp}, none, SparseProduct{}, SparseGradient{});
  add("split", {.sparse = tc::SparseRung::split}, none, SparseProduct{}, SparseGradient{});
  add("scan", {.search = tc::SearchRung::scan, .score = tc::ScoreRung::scan}, none, TopK{},
      ScoreSearch{});
  add("screened", {.search = tc::SearchRung::screened}, bytes, TopK{});
  add("tensor", {.search = tc::SearchRung::tensor}, bytes, TopK{});

  add("terms", {.score = tc::ScoreRung::terms}, bytes, ScoreSearch{});
  add("coded", {.score = tc::ScoreRung::coded}, bytes, ScoreSearch{});
  add("best", {}, bytes, SparseProduct{}, SparseGradient{}, TopK{}, ScoreSearch{}, Softmax{},
      LstmStep{});
  // Last of ours, since a fault on a real card fails whatever runs after it.
  add("mma", {.search = tc::SearchRung::mma}, bytes, TopK{});
  std::ranges::copy(registry().gpu, std::back_inserter(machine.implementations));
  return machine;
}

}  // namespace bench
