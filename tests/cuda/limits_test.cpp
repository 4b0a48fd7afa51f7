// The device keeps within what CUDA allows, on cards and at sizes that only the emulator can offer.

#include <emulator.hpp>
#include <set>

#include "cuda/current_gpu.hpp"
#include "emulator/internal.hpp"
#include "kernels/device/segment_copy.cuh"
#include "kernels/score_search.cuh"
#include "kernels/search.cuh"
#include "kernels/sparse_product.cuh"
#include "support/test.hpp"
#include "topiccomment/cuda/cuda.hpp"
#include "topiccomment/eval/selftest/self_test.hpp"

using namespace tc::detail;
using namespace tc::detail::cuda;
using tc::ScoreRung;
using tc::SearchRung;
using tc::SparseRung;

TEST_CASE("a step runs once even if another device spoils its recording", "[emulator]") {
  const emulator::Scope scope;
  const tc::Cuda device;
  std::optional<tc::Cuda> other(std::in_place);
  const auto total = zeros<float>(device, 1);
  void (*const count)(float*) = [](float* out) { *out += 1; };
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
