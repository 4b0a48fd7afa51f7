// What a GPU can do at best: read, write and multiply floats.

#include "cuda/probes.hpp"
#include "variant.cuh"

namespace bench {
namespace {

constexpr unsigned probe_threads = 256;
constexpr unsigned in_flight = 4;
constexpr unsigned chains = 8;
constexpr unsigned steps = 8192;

/// Block (x, y) takes piece x of the memory in pass y, with four 16-byte accesses a thread. Blocks
/// start in about that order, so a piece comes round again only after all the others.
template <bool Writes>
__global__ void walk(uint4* memory) {
  uint4* mine = memory + std::size_t{blockIdx.x} * in_flight * probe_threads + threadIdx.x;
  unsigned seen = 0;
#pragma unroll
  for (unsigned i = 0; i < in_flight; ++i) {
    if constexpr (Writes) {
      mine[i * probe_threads] = {blockIdx.x, blockIdx.y, threadIdx.x, i};
    } else {
      const uint4 words = mine[i * probe_threads];
      seen ^= words.x ^ words.y ^ words.z ^ words.w;
    }
  }
  if (seen == 0x5eed5eed) mine->x = 0;  // as good as never, but the loads must be kept
}

/// Sums that wait only for themselves.
__global__ void multiply(float factor, float* sink) {
  float sums[chains];
  for (unsigned i = 0; i < chains; ++i) sums[i] = static_cast<float>(threadIdx.x + i);
#pragma unroll 32
  for (unsigned step = 0; step < steps; ++step) {
    for (float& sum : sums) sum += factor * sum;
  }
  float total = 0;
  for (const float sum : sums) total += sum;
  if (total < 0) *sink = total;
}

}  // namespace

Probe gpu_probe(cudaStream_t stream, Resource resource, std::span<std::byte> memory) {
  if (resource == Resource::float_products) {
    constexpr std::size_t blocks = 8192;
    auto* sink = reinterpret_cast<float*>(memory.data());
    return {[=] {
              launch(multiply, {blocks, 1, probe_threads}, stream, 1e-9F, sink);
            },
            double{blocks * probe_threads * chains * steps}};
  }
  constexpr std::size_t piece = in_flight * probe_threads * sizeof(uint4);
  const std::size_t pieces = memory.size() / piece;
  const std::size_t passes = std::min<std::size_t>(ceil_div(1 << 18, pieces), 65'535);
  const auto kernel = resource == Resource::write ? walk<true> : walk<false>;
  auto* words = reinterpret_cast<uint4*>(memory.data());
  return {[=] {
            launch(kernel, {pieces, passes, probe_threads}, stream, words);
          },
          static_cast<double>(pieces * passes * piece)};
}

}  // namespace bench
