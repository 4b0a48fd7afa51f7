// The CUDA device's cases. This one file is linked twice: with the emulator and with real CUDA.

#include <future>

#include "cuda/schedules.hpp"
#include "support/test.hpp"
#include "topiccomment/cuda/cuda.hpp"
#include "topiccomment/eval/selftest/self_test.hpp"

using namespace tc::detail;
using tc::SearchRung;
using tc::SparseRung;

namespace {

void check_passes(const tc::CheckResult& result) {
  CAPTURE(result.name, result.error);
  CHECK(result.passed());
}

}  // namespace

TEST_CASE("every operation matches the CPU", "[operations]") {
  in_each_schedule([] {
    const tc::Cuda device;
    for (const char* name : operation_names) check_passes(check_operation(device, name));
  });
}

TEST_CASE("each rung of the sparse product matches the CPU, with the same bits every time",
          "[operations]") {
  for (const SparseRung rung : {SparseRung::plain, SparseRung::warp, SparseRung::split}) {
    CAPTURE(rung);
    const tc::Cuda device(1, {.sparse = rung});
    const auto first = run_operation(device, "sparse_linear", case_sizes[3]);
    const CaseSizes many_rows{4, 4, 4200};  // more than one grid's worth, so blocks stride
    check_passes({"many rows",
                  relative_error(run_operation(device, "sparse_linear", many_rows),
                                 run_operation(tc::Cpu<double>(), "sparse_linear", many_rows)),
                  1e-4});
    in_each_schedule([&] {
      check_passes(check_operation(device, "sparse_linear"));
      CHECK((run_operation(device, "sparse_linear", case_sizes[3]) == first));
    });
  }
}

TEST_CASE("search gives the CPU's hits, bit for bit", "[search]") {
  in_each_schedule([] {
    const tc::Cuda device(2);
    for (const SearchCase& test : search_cases()) {
      CAPTURE(test.name());
      CHECK(search_is_exact(device, test));
    }
  });
}

TEST_CASE("each rung of search is exact on random shapes", "[search]") {
  std::uint64_t seed = 0;
  in_each_schedule([&] {
    for (const SearchRung rung : {SearchRung::scan, SearchRung::screened, SearchRung::tensor}) {
      const tc::Cuda device(1, {.search = rung});
      for (std::size_t i = 0; i < pattern_count; ++i) {
        SearchCase test = random_search_case(seed++);
        test.pool.rows += 1024;  // past the first round, which is always a scan
        CAPTURE(rung, test.name());
        CHECK(search_is_exact(device, test));
      }
    }
  });
}

TEST_CASE("a round large enough to give each block many queries is exact", "[search][large]") {
  CHECK(search_is_exact(tc::Cuda(), {.pool = {170'001, 3}, .queries = 35}));
}

TEST_CASE("a pool that does not fit is searched in parts", "[search]") {
  const tc::Cuda device(1, {.max_pool_bytes = 30'000});
  CHECK(search_is_exact(device, {Pattern::duplicates, {2003, 10}, 3, 700, true, true}));
  CHECK(search_is_exact(device, {Pattern::gaussian, {2003, 10}, 20, 10, true, true}));
}

TEST_CASE("threads may share a device", "[search]") {
  const tc::Cuda device;
  std::vector<std::future<bool>> callers;
  for (std::size_t queries = 1; queries <= 3; ++queries) {
    callers.push_back(std::async(std::launch::async, [=] {
      return search_is_exact(device, {.pool = {1500, 8}, .queries = queries});
    }));
  }
  check_passes(check_training(device, tc::ModelKind::nvtm));
  for (auto& caller : callers) CHECK(caller.get());
}

TEST_CASE("twenty training steps match the CPU's losses and weights", "[training]") {
  in_each_schedule([] {
    for (const auto kind : {tc::ModelKind::nvtm, tc::ModelKind::prodlda})
      check_passes(check_training(tc::Cuda(), kind));
  });
}

TEST_CASE("training an LTCM matches the CPU's weights", "[training]") {
  in_each_schedule([] { check_passes(check_reply_training(tc::Cuda())); });
}

TEST_CASE("a replayed step draws fresh noise, without running its host code", "[training]") {
  const tc::Cuda device;
  CaseInputs<tc::Cuda> in(device);
  const tc::Gaussian<float> standard{in.dense({4, 8}, 0), in.dense({4, 8}, 0)};
  tc::Tape tape(device);
  tc::Cuda::Replay replay(device);
  tc::Variable<float> sample;
  int calls = 0;
  for (std::uint64_t step = 0; step < 5; ++step) {
    tape.set_step(7, step);
    replay([&] {
      ++calls;
      tape.rewind();
      sample = reparameterize(tape, standard);
    });
    Numbers expected;
    for (std::size_t i = 0; i < 32; ++i)
      expected.push_back(stream(7, Stream::noise).at(step).at(0).at(i / 8).at(i % 8).normal());
    CHECK(relative_error(numbers(device, sample.value), expected) < 1e-5);
  }
  CHECK(calls == 2);
}

TEST_CASE("a step that uploads is refused, and the device works on", "[training]") {
  const tc::Cuda device;
  tc::DeviceValue<float, tc::Cuda> value(device);
  tc::Cuda::Replay replay(device);
  replay([&] { value.set(1); });
  CHECK_FAILS(tc::ArgumentError, "cannot upload", replay([&] { value.set(2); }));
  CHECK(value.get() == 1);
}

TEST_CASE("uploads keep their order and their values, small and large", "[training]") {
  const tc::Cuda device;
  for (const std::size_t piece : {200'001U, 300'001U}) {
    const DeviceBuffer<std::uint32_t, tc::Cuda> buffer(7 * piece);
    std::vector<std::uint32_t> expected;
    for (std::uint32_t i = 0; i < 7; ++i) {
      const std::vector<std::uint32_t> values(piece, i);
      device.upload(buffer.data() + i * piece, std::span(values));
      expected.insert(expected.end(), values.begin(), values.end());
    }
    std::vector<std::uint32_t> found(expected.size());
    device.download(std::span(found), buffer.data());
    CHECK((found == expected));
  }
}

TEST_CASE("too little memory is a clear error, and the device works on", "[training]") {
  const tc::Cuda device;
  CHECK_FAILS(tc::DeviceError, "too little memory",
              DeviceBuffer<float, tc::Cuda>(std::size_t{1} << 40));
  check_passes(check_operation(device, "mean"));
}
