// Proves that the emulator catches what it is there for.

#include <cublas_v2.h>
#include <sys/wait.h>
#include <unistd.h>

#include <emulator.hpp>

#include "cuda/current_gpu.hpp"
#include "emulator/internal.hpp"
#include "kernels/search.cuh"
#include "support/test.hpp"
#include "topiccomment/core/tasks.hpp"
#include "topiccomment/cuda/cuda.hpp"

using namespace tc::detail;
using namespace tc::detail::cuda;
using emulator::Order;

namespace {

using Kernel = void (*)(float*);

/// Runs a kernel on 64 floats that start as zeros.
std::vector<float> run(Kernel kernel, Geometry geometry = {1, 1, 64, sizeof(float)},
                       Order order = Order::forward) {
  const emulator::Scope scope({.order = order});
  const tc::Cuda device;
  const auto buffer = zeros<float>(device, 64);
  device.with_stream([&](cudaStream_t queue) { launch(kernel, geometry, queue, buffer.data()); });
  std::vector<float> values(64);
  device.download(std::span(values), buffer.data());
  return values;
}

template <bool Barrier>
__global__ void broadcast(float* out) {
  if (threadIdx.x == 0) shared<float>() = 5;
  if (Barrier) __syncthreads();
  out[threadIdx.x] = shared<float>();
}

template <unsigned Most>
__global__ void __launch_bounds__(Most, 2) bounded(float* out) {
  out[0] = 1;
}

#ifdef EMULATOR_ASAN
/// Whether ASan stops a child process that does this.
bool is_stopped(const std::function<void()>& action) {
  const pid_t child = fork();
  if (child == 0) {
    close(STDERR_FILENO);
    action();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status != 0;
}
#endif

}  // namespace

TEST_CASE("a missing barrier shows in some order", "[emulator]") {
  const Geometry geometry{1, 1, 64, sizeof(float)};
  const std::vector<float> right(64, 5);
  for (const Order order : {Order::forward, Order::reverse, Order::random})
    CHECK(run(broadcast<true>, geometry, order) == right);
  // This order hides the bug, which is why one is not enough.
  CHECK(run(broadcast<false>, geometry, Order::forward) == right);
  CHECK(std::isnan(run(broadcast<false>, geometry, Order::reverse).back()));
}

TEST_CASE("a thread that misses a barrier or a shuffle is caught", "[emulator]") {
  CHECK_FAILS(tc::DeviceError, "absent from a barrier", run([](float*) {
                if (threadIdx.x < 32) __syncthreads();
              }));
  CHECK_FAILS(tc::DeviceError, "absent from a warp operation", run([](float* out) {
                if (threadIdx.x != 3) out[threadIdx.x] = __shfl_sync(whole_warp, 1.0F, 0);
              }));
  CHECK(run(broadcast<true>)[63] == 5);
}

TEST_CASE("an access out of bounds is caught", "[emulator]") {
  const Kernel past_global = [](float* out) { out[threadIdx.x + 1] = 1; };
  const Kernel past_shared = [](float*) { (&shared<float>())[threadIdx.x % 2] = 1; };
  const Kernel reads_past = [](float* out) { out[threadIdx.x] = out[threadIdx.x + 1]; };
#ifdef EMULATOR_ASAN
  CHECK_FALSE(is_stopped([] { run(broadcast<true>); }));
  for (const Kernel kernel : {past_global, past_shared, reads_past})
    CHECK(is_stopped([=] { run(kernel); }));
  CHECK(is_stopped(
      [] { *static_cast<volatile float*>(DeviceBuffer<float, tc::Cuda>(1).data()) = 1; }));
#else
  CHECK_FAILS(tc::DeviceError, "out of bounds", run(past_global));
  CHECK_FAILS(tc::DeviceError, "out of bounds", run(past_shared));
  CHECK(std::isnan(run(reads_past).back()));
#endif
}

TEST_CASE("an illegal launch is refused", "[emulator]") {
  CHECK_FAILS(tc::DeviceError, "invalid configuration", run(broadcast<true>, {1, 1, 1056, 4}));
  CHECK_FAILS(tc::DeviceError, "invalid configuration",
              run(broadcast<true>, {1, 1, 64, 48 * 1024 + 1}));
  CHECK_FAILS(tc::DeviceError, "past CUDA's limit", run(broadcast<true>, {1, 65'536, 64, 4}));
  for (const dim3 grid : {dim3(0), dim3(1, 65'536)}) {
    const cudaLaunchConfig_t config{grid, dim3(64), 4, nullptr};
    CHECK(cudaLaunchKernelEx(&config, broadcast<true>, nullptr) == cudaErrorInvalidConfiguration);
  }
}

#ifdef EMULATOR_SEES_LAUNCH_BOUNDS
TEST_CASE("a launch may not exceed its kernel's bounds", "[emulator]") {
  CHECK(run(bounded<96>, {1, 1, 96})[0] == 1);
  CHECK_FAILS(tc::DeviceError, "launch bounds", run(bounded<96>, {1, 1, 128}));
  CHECK_FAILS(tc::DeviceError, "launch bounds",
              launch(select_kernel<Selection>, {1, 1, 544}, nullptr, Selection{}));
}
#endif

TEST_CASE("freeing memory waits for all streams of its own GPU", "[emulator]") {
  const emulator::Scope scope({.devices = 2});
  const std::array<tc::Cuda, 2> first;
  tc::Cuda::choose_gpu(1);
  const tc::Cuda second;
  std::array<bool, 2> ran{};
  first[0].with_stream([&](cudaStream_t on) { emulator::enqueue(on, [&] { ran[0] = true; }); });
  second.with_stream([&](cudaStream_t on) { emulator::enqueue(on, [&] { ran[1] = true; }); });
  zeros<float>(first[1], 1);
  CHECK(ran == std::array{true, false});
  CHECK(emulator::counts.device_waits == 1);
  second.synchronize();
}

TEST_CASE("an illegal call during a capture fails, and so does the rest of the capture",
          "[emulator]") {
  const tc::Cuda device;
  const auto buffer = zeros<float>(device, 1);
  device.with_stream([&](cudaStream_t queue) {
    void* pointer = nullptr;
    cublasHandle_t handle = nullptr;
    const std::vector<std::function<bool()>> succeeds{
        [&] { return cudaMalloc(&pointer, 1) == cudaSuccess; },
        [&] { return cudaFree(buffer.data()) == cudaSuccess; },
        [&] { return cudaMallocHost(&pointer, 1) == cudaSuccess; },
        [&] { return cudaFreeHost(pointer) == cudaSuccess; },
        [&] { return cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS; },
        [&] { return cudaStreamSynchronize(queue) == cudaSuccess; },
        [&] {
          return on_another_thread([&] { return cudaStreamSynchronize(queue); }) == cudaSuccess;
        }};
    for (std::size_t call = 0; call < succeeds.size(); ++call) {
      CAPTURE(call);
      cudaGraph_t graph = nullptr;
      REQUIRE(cudaStreamBeginCapture(queue, cudaStreamCaptureModeThreadLocal) == cudaSuccess);
      CHECK(cudaMemsetAsync(buffer.data(), 0, 4, queue) == cudaSuccess);
      CHECK_FALSE(succeeds[call]());
      CHECK(cudaMemsetAsync(buffer.data(), 0, 4, queue) == cudaErrorStreamCaptureInvalidated);
      CHECK(on_another_thread([&] { return cudaStreamEndCapture(queue, &graph); }) ==
            cudaErrorStreamCaptureWrongThread);
      CHECK(cudaStreamEndCapture(queue, &graph) == cudaErrorStreamCaptureInvalidated);
      CHECK(graph == nullptr);
    }
  });
}

TEST_CASE("another GPU's stream or memory is refused", "[emulator]") {
  const emulator::Scope scope({.devices = 2});
  const tc::Cuda first;
  const auto buffer = zeros<float>(first, 64);
  const auto launch_on = [&](cudaStream_t queue) {
    launch(broadcast<true>, {1, 1, 64, 4}, queue, buffer.data());
  };
  tc::Cuda::choose_gpu(1);
  const tc::Cuda second;
  cudaStream_t of_first = nullptr;
  first.with_stream([&](cudaStream_t queue) { of_first = queue; });
  CHECK_FAILS(tc::DeviceError, "not on the current GPU", launch_on(of_first));
  CHECK_FAILS(tc::DeviceError, "invalid argument", second.zero(buffer.span()));
  second.with_stream(launch_on);
  CHECK_FAILS(tc::DeviceError, "another GPU's memory", second.synchronize());
}

TEST_CASE("the stand-ins check their arguments", "[emulator]") {
  const tc::Cuda device;
  const auto buffer = zeros<float>(device, 6);
  std::vector<float> host(7);
  CHECK_FAILS(tc::DeviceError, "invalid argument", device.upload(buffer.data(), std::span(host)));
  const tc::MatrixView<float> on_device{buffer.data(), 2, 2};
  CHECK_FAILS(tc::DeviceError, "unsupported value",
              device.run(MatrixProduct<float>{{host.data(), 2, 2}, on_device, on_device}));
  // The depth is 3, but the right factor's leading dimension is 2.
  CHECK_FAILS(tc::DeviceError, "unsupported value",
              device.run(MatrixProduct<float>{.left = {buffer.data(), 2, 3},
                                              .right = on_device,
                                              .result = on_device,
                                              .transpose_right = true}));
}

TEST_CASE("mma.sync takes its fragments as the PTX manual lays them out", "[emulator]") {
  static constexpr auto a = [](unsigned row, unsigned k) { return (37 * row + 11 * k * k) % 256; };
  static constexpr auto b = [](unsigned k, unsigned col) {
    return static_cast<int>((91 * col + 7 * k * (col + 1)) % 256) - 128;
  };
  // Each lane counts its wrong elements. The indices are the manual's, element by element.
  const Kernel wrong = [](float* out) {
    const unsigned group = threadIdx.x >> 2;
    const unsigned member = threadIdx.x % 4;
    std::array<std::uint8_t, 16> left{};
    std::array<std::int8_t, 8> right{};
    for (unsigned i = 0; i < 16; ++i) {
      left[i] = static_cast<std::uint8_t>(a(i < 4 || (8 <= i && i < 12) ? group : group + 8,
                                            member * 4 + (i & 3) + (i < 8 ? 0 : 16)));
    }
    for (unsigned i = 0; i < 8; ++i)
      right[i] = static_cast<std::int8_t>(b(member * 4 + (i & 3) + (i < 4 ? 0 : 16), group));
    int c[4] = {};
    const auto [low, high] = std::bit_cast<std::array<uint2, 2>>(left);
    mma_16x8x32(c, low, high, std::bit_cast<uint2>(right));
    for (unsigned i = 0; i < 4; ++i) {
      for (unsigned k = 0; k < 32; ++k)
        c[i] -= static_cast<int>(a(i < 2 ? group : group + 8, k)) * b(k, member * 2 + (i & 1));
      out[threadIdx.x] += c[i] != 0 ? 1.0F : 0.0F;
    }
  };
  CHECK(run(wrong, {1, 1, 32}) == std::vector<float>(64));
}

TEST_CASE("an asynchronous copy lands only when its group is waited for", "[emulator]") {
  const Kernel two_groups = [](float* out) {
    auto& staged = shared<float[2]>();
    if (threadIdx.x != 0) return;
    for (float& place : staged) {
      place = 7;
      __pipeline_memcpy_async(&place, out + 9, sizeof place);
      __pipeline_commit();
    }
    __pipeline_wait_prior(1);
    std::copy_n(staged, 2, out);
  };
  const std::vector<float> found = run(two_groups, {1, 1, 32, 8});
  CHECK(found[0] == 0);
  CHECK(std::isnan(found[1]));
  CHECK_FAILS(tc::DeviceError, "misaligned",
              run([](float* out) { __pipeline_memcpy_async(&shared<float>(), out + 1, 8); }));
}
