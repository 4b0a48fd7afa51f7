// Solution to lesson 10.
//
// Without the barrier, the first warp adds up the other warps' sums before they have written them.
// It finds whatever shared memory held before, which the emulator fills with NaNs. If the first
// warp happens to run last, the answer is right, and that is how such a race hides on a card.
//
// This kernel is the end of sparse_split_kernel in small, so that we can try both forms. It
// borrows the kernels' own helpers, which are not public and may change.

#include <cmath>
#include <cstdio>
#include <emulator.hpp>
#include <kernels/launch.cuh>
#include <topiccomment/cuda/cuda.hpp>

#include "../claims.hpp"

namespace tc = topiccomment;
namespace cuda = tc::detail::cuda;

constexpr unsigned warps = 4;

template <bool Barrier>
__global__ void add_up_warps(float* total) {
  auto& sums = cuda::shared<float[warps]>();
  if (cuda::lane_in_warp() == 0) sums[cuda::warp_in_block()] = 1;
  if (Barrier) __syncthreads();
  if (threadIdx.x == 0) *total = sums[0] + sums[1] + sums[2] + sums[3];
}

float launch(const char* name, void (*kernel)(float*), emulator::Order order) {
  const emulator::Scope scope({.order = order});
  const tc::Cuda gpu;
  const tc::DeviceValue<float, tc::Cuda> total(gpu);
  gpu.with_stream([&](cudaStream_t stream) {
    cuda::launch(kernel, {1, 1, warps * cuda::warp_size, sizeof(float[warps])}, stream,
                 total.pointer());
  });
  std::printf("%-34s %g\n", name, total.get());
  return total.get();
}

int main() try {
  using emulator::Order;
  const float sound = launch("with the barrier", add_up_warps<true>, Order::forward);
  const float early =
      launch("without, and the first warp first", add_up_warps<false>, Order::forward);
  const float lucky =
      launch("without, and the first warp last", add_up_warps<false>, Order::reverse);
  course::Claims claims;
  claims.check(sound == warps, "with the barrier, the first warp sees every sum");
  claims.check(std::isnan(early), "without it, the first warp reads what nobody has written");
  claims.check(lucky == warps, "unless it happens to run last");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
