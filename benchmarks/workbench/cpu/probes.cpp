// What the processor can do at best: read, write, multiply floats and multiply bytes.

#include "cpu/probes.hpp"

#include <benchmark/benchmark.h>

#include "cpu/byte_products.hpp"

namespace bench {
namespace {

using tc::detail::cpu::Simd;

/// Walks memory in several streams at once, which the prefetchers of some processors need.
template <std::size_t Streams, bool Writes>
struct Walk {
  std::span<std::byte> memory;
  std::size_t passes;

  template <Simd S>
  TOPICCOMMENT_INLINE void operator()(S /*set*/) const {
    typename S::Words sums[8] = {};
    constexpr std::size_t run = 8 / Streams;
    std::byte* const start = memory.data();
    const std::size_t length = memory.size() / Streams;
    for (std::size_t pass = 0; pass < passes; ++pass) {
      for (std::size_t at = 0; at < length; at += run * sizeof sums[0]) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 8; ++i) {
          std::byte* place = start + i / run * length + at + i % run * sizeof sums[0];
          typename S::Words words = sums[0] + static_cast<std::uint32_t>(pass + 1);
          if constexpr (Writes) {
            S::store(place, words);
          } else {
            S::load(words, place);
            sums[i] += words;
          }
        }
      }
      benchmark::ClobberMemory();
    }
#pragma GCC unroll 8
    for (auto sum : sums) benchmark::DoNotOptimize(sum);
  }
};

/// As many sums as the registers hold, each waiting only for itself. A sum is also its own factor,
/// so that no product can be moved out of the loop.
template <bool Bytes>
struct Multiply {
  static constexpr std::size_t products = 14 * 26 << 20;

  template <Simd S>
  TOPICCOMMENT_INLINE void operator()([[maybe_unused]] S set) const {
    constexpr std::size_t count = S::patch_vectors == 2 ? 14 : 26;
    std::array<float, count * S::lanes> seeds;
    seeds.fill(1e-9F);
    benchmark::DoNotOptimize(seeds);
    std::conditional_t<Bytes, typename S::Words, typename S::Floats> sums[count];
#pragma GCC unroll 26
    for (std::size_t i = 0; i < count; ++i) S::load(sums[i], &seeds[i * S::lanes]);
    const float factor = seeds[0];
    typename S::Words factors;
    S::load(factors, seeds.data());

    for (std::size_t done = 0; done < products; done += count * S::lanes * (Bytes ? 4 : 1)) {
#pragma GCC unroll 26
      for (std::size_t i = 0; i < count; ++i) {
        if constexpr (Bytes) {
          add_byte_products(set, sums[i], factors);
        } else {
          S::multiply_add(sums[i], factor, sums[i]);
        }
      }
    }
#pragma GCC unroll 26
    for (std::size_t i = 0; i < count; ++i) S::store(&seeds[i * S::lanes], sums[i]);
    benchmark::DoNotOptimize(seeds);
  }
};

/// Each thread runs the kernel that `make` gives for its number.
template <std::invocable<std::size_t> Make>
Probe on_each_thread(Threads& threads, tc::InstructionSet set, std::size_t amount, Make make) {
  const auto call = [&threads, set, make] {
    threads.for_tiles(threads.threads(), 1,
                      [&](Tile tile) { run_at_peak(set, make(tile.worker)); });
  };
  return {call, static_cast<double>(threads.threads() * amount)};
}

template <std::size_t Streams, bool Writes>
Probe walk(Threads& threads, tc::InstructionSet set, std::span<std::byte> memory) {
  constexpr std::size_t step = 512;  // eight of the widest vectors
  const std::size_t share = memory.size() / threads.threads() / step * step;
  const std::size_t passes = tc::detail::ceil_div(std::size_t{1} << 27, share);
  return on_each_thread(threads, set, share * passes, [=](std::size_t thread) {
    return Walk<Streams, Writes>{memory.subspan(thread * share, share), passes};
  });
}

template <bool Bytes>
Probe multiply(Threads& threads, tc::InstructionSet set) {
  return on_each_thread(threads, set, Multiply<Bytes>::products,
                        [](std::size_t /*thread*/) { return Multiply<Bytes>{}; });
}

}  // namespace

std::vector<Probe> cpu_probes(Threads& threads, tc::InstructionSet set, Resource resource,
                              std::span<std::byte> memory) {
  if (resource == Resource::float_products) return {multiply<false>(threads, set)};
  if (resource == Resource::byte_products) return {multiply<true>(threads, set)};
  if (resource == Resource::write) return {walk<1, true>(threads, set, memory)};
  return {walk<1, false>(threads, set, memory), walk<4, false>(threads, set, memory)};
}

}  // namespace bench
