#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>

#include "topiccomment/core/device.hpp"
#include "topiccomment/cpu/adam.hpp"
#include "topiccomment/cpu/batch_norm.hpp"
#include "topiccomment/cpu/context.hpp"
#include "topiccomment/cpu/decoder.hpp"
#include "topiccomment/cpu/matrix_product.hpp"
#include "topiccomment/cpu/search/score_search.hpp"
#include "topiccomment/cpu/search/searcher.hpp"
#include "topiccomment/cpu/sparse_product.hpp"
#include "topiccomment/cpu/word_screen.hpp"

namespace topiccomment {
namespace detail::cpu {

template <class Task>
concept Computable = requires(Context& context, const Task& task) {
  compute(context, task);
};

}  // namespace detail::cpu

/// The CPU as a Device: `float` for work, `double` for checking gradients. One build gives the
/// same bytes on any number of threads. Safe to share between threads.
template <std::floating_point T = float>
class Cpu {
 public:
  using Scalar = T;
  using Memory = detail::HostMemory;
  using Searcher = detail::cpu::Searcher;

  /// Runs a training step again and again. A GPU records it once; the CPU just calls it.
  struct Replay {
    explicit Replay(const Cpu& /*device*/) {}
    void operator()(const std::invocable auto& step) const { step(); }
  };

  /// Starts `threads` - 1 helpers. Throws ArgumentError if the processor lacks `instructions`.
  explicit Cpu(std::size_t threads = 1, InstructionSet instructions = best_instruction_set())
      : context_(std::make_shared<detail::cpu::Context>(threads, instructions)) {
    detail::require(is_supported(instructions),
                    "this processor lacks the instruction set asked for");
  }

  template <Plain U, std::size_t N>
  void upload(std::remove_const_t<U>* to, std::span<U, N> from) const {
    std::copy(from.begin(), from.end(), to);
  }
  template <Plain U, std::size_t N>
  void download(std::span<U, N> to, const U* from) const {
    std::copy_n(from, to.size(), to.begin());
  }
  template <Plain U>
  void zero(std::span<U> values) const {
    std::fill(values.begin(), values.end(), U{});
  }

  template <std::invocable<std::size_t> Body>
  void for_each(std::size_t count, const Body& body) const {
    host_threads().for_tiles(count, tile_elements, [&](detail::Tile tile) {
      const Body copy = body;  // which no store can be thought to change
      for (std::size_t i = tile.begin; i < tile.end; ++i) copy(i);
    });
  }

  template <std::invocable<std::size_t, detail::OneLane> Body>
  void for_each_row(Shape shape, const Body& body) const {
    host_threads().for_tiles(shape.rows, 1 + tile_elements / (1 + shape.cols),
                             [&](detail::Tile tile) {
                               for (std::size_t row = tile.begin; row < tile.end; ++row)
                                 body(row, detail::OneLane{});
                             });
  }

  template <detail::cpu::Computable Task>
  void run(const Task& task) const {
    const detail::DenormalGuard guard;
    compute(*context_, task);
  }

  static std::size_t decoder_scratch(Shape input, std::size_t words) {
    return detail::cpu::DecoderLayout(input, words).size();
  }

  Searcher searcher(MatrixView<const float> vectors) const { return {context_, {vectors}}; }

  /// Internal: see search/score_search.hpp.
  detail::HitLists search_by_score(const detail::ScoreSearch& search) const {
    return detail::cpu::search_by_score(*context_, search);
  }

  /// Internal: a quick way to a decoder's logits.
  detail::cpu::WordScreen word_screen(MatrixView<const float> weights, const float* bias) const {
    return {context_->instructions, weights, bias};
  }

  detail::ThreadPool& host_threads() const { return context_->threads; }

 private:
  friend class ApproximateIndex;

  static constexpr std::size_t tile_elements = 2048;
  std::shared_ptr<detail::cpu::Context> context_;
};

}  // namespace topiccomment
