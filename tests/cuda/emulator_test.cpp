// Proves that the emulator catches what it is there for, and checks what only it can see.

#include <cublas_v2.h>
#include <sys/wait.h>
#include <unistd.h>

#include <emulator.hpp>
#include <future>
#include <set>

#include "cuda/schedules.hpp"
#include "emulator/internal.hpp"
#include "kernels/device/segment_copy.cuh"
#include "kernels/score_search.cuh"
#include "kernels/search.cuh"
#include "kernels/sparse_product.cuh"
#include "support/test.hpp"
#include "topiccomment/cuda/cuda.hpp"
#include "topiccomment/eval/selftest/self_test.hpp"
#include "topiccomment/index/snapshot.hpp"

using namespace tc::detail;
using namespace tc::detail::cuda;
using emulator::Order;
using tc::ScoreRung;
using tc::SearchRung;
using tc::SparseRung;

void in_each_schedule(const std::function<void()>& checks) {
  for (const Order order : {Order::forward, Order::reverse, Order::random}) {
    CAPTURE(order);
    const emulator::Scope scope({.order = order});
    checks();
  }
}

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

/// Of the current GPU.
std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  return free;
}

/// A new thread's current GPU is the first.
template <std::invocable Action>
auto on_another_thread(const Action& action) {
  return std::async(std::launch::async, action).get();
}

/// What one search asks of the GPU. Its hits are checked too.
emulator::Counts cost_of(const tc::Cuda& device, const ScoreInputs& in) {
  const emulator::Scope scope;
  CHECK(score_search_is_exact(device, in));
  return emulator::counts;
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

TEST_CASE("a step runs once even if another device spoils its recording", "[emulator]") {
  const emulator::Scope scope;
  const tc::Cuda device;
  std::optional<tc::Cuda> other(std::in_place);
  const auto total = zeros<float>(device, 1);
  const Kernel count = [](float* out) { *out += 1; };
  tc::Cuda::Replay replay(device);
  for (int step = 0; step < 4; ++step) {
    replay([&] {
      if (step == 1) on_another_thread([&] { other.reset(); });
      device.with_stream([&](cudaStream_t on) { launch(count, {1, 1, 32}, on, total.data()); });
    });
  }
  CHECK(to_host(device, {total.data(), 1, 1})(0, 0) == 4 * 32);
  CHECK(emulator::counts.graph_launches == 2);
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

TEST_CASE("a device keeps to its GPU on any thread, and leaves the thread's as it was",
          "[emulator]") {
  const emulator::Scope scope({.devices = 2});
  tc::Cuda::choose_gpu(1);
  std::optional<tc::Cuda> device(std::in_place);
  CHECK(on_another_thread([&] {
    const ScoreInputs in({.segments = {300, 20}, .allowed = 0.9F});
    const bool right = search_is_exact(*device, {.pool = {1500, 8}}) &&
                       score_search_is_exact(*device, in) &&
                       check_operation(*device, "in_batch_loss").passed() &&
                       check_training(*device, tc::ModelKind::nvtm).passed() &&
                       check_reply_training(*device).passed();
    device.reset();  // before the segments' copies are freed
    return right && emulator::current_gpu == 0;
  }));
  CHECK(emulator::fault.empty());
  CHECK(free_memory() == emulator::settings.memory_bytes);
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

TEST_CASE("no driver and no device are clear errors", "[emulator]") {
  emulator::Scope scope({.has_driver = false});
  CHECK_FAILS(tc::DeviceError, "no NVIDIA driver", tc::Cuda());
  emulator::settings = {.devices = 0};
  CHECK_FAILS(tc::DeviceError, "no usable NVIDIA GPU", tc::Cuda());
}

TEST_CASE("a card that the build does not cover is named, with the fix", "[emulator]") {
  const tc::CudaTuning mma{.search = SearchRung::mma};
  emulator::Scope scope({.architecture = 86, .compiled_for = 0});
  CHECK_FAILS(tc::DeviceError, "sm_86; build it again with -DCMAKE_CUDA_ARCHITECTURES=86",
              tc::Cuda());
  emulator::settings = {.architecture = 70, .compiled_for = 0};
  CHECK_FAILS(tc::DeviceError, "is sm_70, and the kernels need sm_75", tc::Cuda());
  emulator::settings = {.architecture = 120, .compiled_for = 75};
  CHECK_FAILS(tc::DeviceError, "-DCMAKE_CUDA_ARCHITECTURES=120", tc::Cuda(1, mma));
  emulator::settings = {.architecture = 75, .compiled_for = 75};
  CHECK_FAILS(tc::DeviceError, "the mma rung needs sm_80", tc::Cuda(1, mma));
  CHECK_FALSE(tc::Cuda().supports(mma));
  // mma.sync faults on this card, so this also shows that the best rung is another.
  CHECK(search_is_exact(tc::Cuda(), {.pool = {300, 1024}, .queries = 40}));
  emulator::settings = {.architecture = 86, .compiled_for = 80};
  CHECK(tc::Cuda().supports(mma));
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

TEST_CASE("a large batch is screened on tensor cores up to 1,024 dimensions", "[emulator]") {
  const auto products = [](std::size_t dimensions) {
    const emulator::Scope scope;
    CHECK(search_is_exact(tc::Cuda(), {.pool = {200, dimensions}, .queries = 17}));
    return emulator::counts.wmma_products;
  };
  // The second tile's 128 rows, by 32 queries, in cubes of 16.
  for (const std::size_t dimensions : {256U, 384U, 1024U})
    CHECK(products(dimensions) == 8 * 2 * dimensions / 16);
  CHECK(products(1025) == 0);
}

TEST_CASE("launches are legal at 4.5M x 1,024 and beyond", "[emulator]") {
  const tc::Cuda device;
  for (const tc::Shape pool : {tc::Shape{4'500'000, 100},
                               {4'500'000, 256},
                               {4'500'000, 1024},
                               {std::size_t{1} << 31, 4}}) {
    for (const std::size_t queries : {1U, 16U, 17U, 1024U}) {
      for (const SearchRung rung : {SearchRung::best, SearchRung::scan, SearchRung::screened,
                                    SearchRung::tensor, SearchRung::mma}) {
        const emulator::Scope scope({.run_kernels = false});
        SearchPass pass{};
        pass.pool.vectors = {nullptr, pool.rows, pool.cols};
        pass.queries = {nullptr, queries, pool.cols};
        pass.selection.results = {nullptr, queries,
                                  (rung == SearchRung::best ? 10 : most_hits) + 1};
        CHECK_NOTHROW(search_vectors(nullptr, pass, rung, Start::afresh));
        // The scan has a block for each tile and query, so its rounds must add up to the pool.
        const std::size_t select_blocks = emulator::counts.launches / 2 * queries;
        if (rung == SearchRung::scan)
          CHECK(emulator::counts.blocks - select_blocks ==
                ceil_div(pool.rows, tile_rows) * queries);
        CHECK_NOTHROW(search_vectors(nullptr, pass, rung, Start::from_floors));
      }
    }
  }
  const emulator::Scope scope({.run_kernels = false});
  for (const SparseRung rung : {SparseRung::plain, SparseRung::warp, SparseRung::split}) {
    CHECK_NOTHROW(sparse_times_dense(
        nullptr, {{}, {nullptr, 30'000, 1024}, {nullptr, 4'500'000, 1024}}, rung));
  }
}

TEST_CASE("the rounds visit each tile once", "[emulator]") {
  for (const std::size_t tiles : {1U, 2U, 6U, 1000U, 35'157U}) {
    const Round round(0, tiles, tiles);
    std::set<std::size_t> seen;
    for (std::size_t i = 0; i < tiles; ++i) seen.insert(round.tile(i));
    CHECK(seen.size() == tiles);
  }
}

TEST_CASE("a sorted pool overflows the candidate list and is searched again", "[emulator]") {
  const auto waits = [](Pattern pattern) {
    const tc::Cuda device;
    const emulator::Scope scope;
    CHECK(search_is_exact(device, {pattern, {60'000, 3}, 2}));
    return emulator::counts.synchronizations;
  };
  CHECK(waits(Pattern::gaussian) == 1);
  CHECK(waits(Pattern::identical) == 1);
  CHECK(waits(Pattern::rising) > 1);
}

TEST_CASE("a pool larger than the card is searched in parts", "[emulator]") {
  const emulator::Scope scope({.memory_bytes = 400'000});
  CHECK(search_is_exact(tc::Cuda(), {.pool = {3000, 100}, .queries = 2, .biased = true}));
  const ScoreInputs in({.segments = {100, 3000, 100}, .dimensions = 100, .queries = 2});
  CHECK(score_search_is_exact(tc::Cuda(), in));
}

TEST_CASE("launches and copies depend on the rows, not on the segments", "[emulator]") {
  const tc::Cuda device;
  for (const std::size_t rows : {2080U, 4120U, 20'000U}) {
    CAPTURE(rows);
    const auto warm_cost = [&](std::size_t segments) {
      const ScoreInputs in({.segments = std::vector(segments, rows / segments),
                            .k = rows / 100,
                            .queries = 2,
                            .allowed = 0.9F});
      cost_of(device, in);
      return cost_of(device, in);
    };
    const emulator::Counts one = warm_cost(1);
    const emulator::Counts forty = warm_cost(40);
    CHECK(one.launches == forty.launches);
    CHECK(one.copies == 3);  // plans and states go up, and keys come down
    CHECK(forty.copies == 3);
  }
}

TEST_CASE("segments and masks stay on the card for as long as they live", "[emulator]") {
  const tc::Cuda device;
  ScoreInputs in({.segments = {3000, 500}, .queries = 1, .allowed = 0.9F});
  const std::size_t pool_bytes = Footprint(in.segments).all;
  cost_of(device, in);
  const emulator::Counts warm = cost_of(device, in);
  CHECK(warm.allocations == 0);
  CHECK(warm.uploaded_bytes < pool_bytes / 20);

  const auto mask = std::make_shared<RowMask>(3000);
  mask->hide(in.by_scoring_all()[0][0].row % 3000);
  in.segments[0].mask = mask;
  CHECK(cost_of(device, in).uploaded_bytes == warm.uploaded_bytes + 8 * mask->words.size());

  const std::size_t before = free_memory();
  const std::size_t last_bytes = Footprint(std::span(in.segments).last(1)).all;
  in.segments.pop_back();
  CHECK(free_memory() == before + last_bytes);
}

TEST_CASE("an index sends its stored codes and a filter's masks once", "[emulator]") {
  SegmentRows rows(keep_in_memory);
  EncodedRows encoded = sample_rows({.segments = {}}, 3000, tc::Random(1));
  encoded.dense_parts = {{"topics", 10}};
  rows.scored.add(encoded);
  for (std::size_t r = 0; r < 3000; ++r)
    rows.add(
        {.id = std::to_string(r), .text = "text", .tags = std::vector<std::string>(r % 2, "odd")});
  ThreadPool caller(1);
  const IndexPart part = std::move(rows).finish(caller);
  const Snapshot index(tc::Cuda(), IndexContents{{{part}}});
  // Every opening finds the codes where the file has them.
  const std::uint8_t* stored = part.segment->scored_rows().screens.fine.codes.data;
  CHECK(stored != nullptr);
  CHECK(index.scope({})[0].segment->screens.fine.codes.data == stored);

  const std::array queries{sample_query({.segments = {}}, 0)};
  const auto bytes_sent = [&](const RowFilter& filter) {
    const emulator::Scope scope;
    CHECK(index.search({index.scope(filter), queries, 5})[0].size() == 5);
    return emulator::counts.uploaded_bytes;
  };
  const std::size_t cold = bytes_sent({});
  const std::size_t warm = bytes_sent({});
  CHECK(warm < cold / 10);
  CHECK(bytes_sent({.tags = {"odd"}}) == warm + 8 * RowMask(3000).words.size());
  CHECK(bytes_sent({.tags = {"odd"}}) == warm);
}

TEST_CASE("a reply brings back its words, and no logits", "[emulator]") {
  const tc::Cuda device;
  const emulator::Scope scope;
  const SearchPlan greedy = reply_plans().front();
  CHECK(run_reply_search(device, 1100, greedy).size() == 2);
  // The prior's mean and variance, then an offer for each sample and step.
  CHECK(emulator::counts.downloaded_bytes <=
        2 * 3 * sizeof(float) + 2 * (greedy.longest + 1) * sizeof(Offer));
}

TEST_CASE("a flood of tied rows takes few attempts", "[emulator]") {
  // The first round sees none of them, and the next sees them all at once.
  ScoreInputs in({.segments = {2048}, .queries = 0});
  EncodedRows flood = sample_rows({.segments = {}, .copies = 1}, 100'000, tc::Random(1));
  for (TermVector& terms : flood.terms) terms = {{77'777, 1}};
  RowsBuilder builder;
  builder.add(flood);
  ThreadPool caller(1);
  in.segments.push_back({searchable(caller, std::move(builder).finish())});
  in.queries = {{flood.terms[0]}};
  const auto waits = [&](ScoreRung rung, Order order) {
    const emulator::Scope scope({.order = order});
    CHECK(score_search_is_exact(tc::Cuda(1, {.score = rung}), in));
    return emulator::counts.synchronizations - 1;  // the device waits as it goes
  };
  waits(ScoreRung::best, Order::forward);  // this one waits for the upload too
  for (const Order order : {Order::forward, Order::reverse, Order::random}) {
    in.k = 10;
    CHECK(waits(ScoreRung::best, order) == 1);
    CHECK(waits(ScoreRung::scan, order) <= 6);
    in.k = most_hits;
    CHECK(waits(ScoreRung::best, order) <= 6);
  }
}

TEST_CASE("a part has no more rows than a key can number, and its launches are legal",
          "[emulator]") {
  const auto largest = std::make_shared<ScoredRows>();
  largest->rows.dense_scales.rows = most_segment_rows;
  const std::vector<MaskedRows> segments(300, {largest});
  const std::size_t count = segments_within(std::numeric_limits<std::size_t>::max(), segments);
  CHECK(count * most_segment_rows == most_pass_rows);

  const SliceWalk walk(std::vector(count, most_segment_rows));
  ScorePass pass{{}, {nullptr, 128, count}, {nullptr, nullptr, {nullptr, 128, 11}}};
  for (const ScoreRung rung : {ScoreRung::scan, ScoreRung::coded}) {
    const emulator::Scope scope({.run_kernels = false});
    for (const Start start : {Start::afresh, Start::from_floors})
      CHECK_NOTHROW(search_by_score(nullptr, pass, walk, rung, start));
  }
}

TEST_CASE("a warm step is one graph launch, with no allocation and no wait", "[emulator]") {
  const tc::Cuda device;
  const auto corpus = case_bags<float>({50, 41});
  tc::TopicNetwork network(device, {.words = 41, .hidden = 8, .topics = 4});
  tc::TopicObjective objective(network, corpus, corpus, 16);
  tc::Trainer trainer(device, objective, {.epochs = 3});
  for (int step = 0; step < 2; ++step) trainer.step();
  const emulator::Scope scope;
  for (int step = 0; step < 5; ++step) trainer.step();
  CHECK(emulator::counts.graph_launches == 5);
  CHECK(emulator::counts.launches + emulator::counts.allocations +
            emulator::counts.synchronizations + emulator::counts.device_waits ==
        0);
  CHECK(std::isfinite(trainer.epoch_so_far().loss));
}
