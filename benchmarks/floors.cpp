// What the machine can do at best: read memory, multiply floats, and multiply bytes.

#include <cstddef>
#include <cstdint>

#include "support.hpp"
#include "topiccomment/core/buffer.hpp"
#include "topiccomment/core/thread_pool.hpp"
#include "topiccomment/cpu/simd.hpp"

namespace {

using namespace tc::detail;

constexpr std::size_t read_bytes = 450'000'000;  // a byte for each element of a benchmark pool
constexpr std::size_t products = 10'000'000'000;

struct Read {
  const std::uint8_t* bytes;
  std::size_t size;

  template <cpu::Simd S>
  TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
    typename S::Words sum{};
    const std::size_t stream = size / 256 * 64;
    for (std::size_t at = 0; at < stream; at += sizeof sum) {
#pragma GCC unroll 4
      for (std::size_t s = 0; s < 4; ++s) {
        typename S::Words loaded;
        S::load(loaded, bytes + s * stream + at);
        sum += loaded;
      }
    }
    benchmark::DoNotOptimize(sum);
  }
};

/// Twelve sums that wait for nothing but themselves.
template <bool Bytes>
struct Multiply {
  const std::uint8_t* seed;

  template <cpu::Simd S>
  TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
    std::conditional_t<Bytes, typename S::Products, typename S::Floats> sums[12] = {};
    std::conditional_t<Bytes, typename S::Words, typename S::Floats> values[2] = {};
    std::conditional_t<Bytes, std::int8_t, float> factors[64 + 48] = {};
    for (std::size_t i = 0; i < 2; ++i) S::load(values[i], seed + i * sizeof values[i]);
    benchmark::DoNotOptimize(factors);
    for (std::size_t step = 0;
         step < products / benchmark_threads / (12 * S::lanes * (Bytes ? 4 : 1)); ++step) {
#pragma GCC unroll 12
      for (std::size_t i = 0; i < 12; ++i) {
        if constexpr (Bytes) {
          S::add_products(sums[i], values[i % 2], &factors[step % 16 * 4 + i / 2 * 4]);
        } else {
          S::multiply_add(sums[i], factors[step % 64 + i / 2], values[i % 2]);
        }
      }
    }
#pragma GCC unroll 12
    for (auto sum : sums) benchmark::DoNotOptimize(sum);
  }
};

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {}, [](const Paths& /*none*/) {
    ThreadPool threads(benchmark_threads);
    const Buffer<std::uint8_t> memory(read_bytes);
    std::ranges::fill(memory.span(), 1);
    const auto on_each_thread = [&](const char* name, auto kernel_of) {
      add(name, [&, kernel_of](benchmark::State& state) {
        for ([[maybe_unused]] auto _ : state) {
          threads.for_tiles(benchmark_threads, 1, [&](Tile tile) {
            cpu::run_bytes(tc::best_instruction_set(), kernel_of(tile.index));
          });
        }
      });
    };
    constexpr std::size_t share = read_bytes / benchmark_threads;
    on_each_thread("read 450 MB", [&](std::size_t part) {
      return Read{memory.data() + part * share, share};
    });
    on_each_thread("10 G float products",
                   [&](std::size_t /*part*/) { return Multiply<false>{memory.data()}; });
    on_each_thread("10 G byte products",
                   [&](std::size_t /*part*/) { return Multiply<true>{memory.data()}; });
    benchmark::RunSpecifiedBenchmarks();
  });
}
