#include <atomic>
#include <numeric>
#include <thread>

#include "support/scratch.hpp"
#include "support/test.hpp"
#include "topiccomment/core/arena.hpp"
#include "topiccomment/core/random.hpp"
#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/core/thread_pool.hpp"
#include "topiccomment/core/usable_cores.hpp"

using tc::detail::ThreadPool;
using tc::detail::Tile;

TEST_CASE("a pool visits each index once, from many callers at a time", "[core]") {
  ThreadPool pool(3);
  std::vector<std::vector<int>> visits(4, std::vector<int>(1003));
  std::vector<std::thread> callers;
  for (std::vector<int>& counts : visits) {
    callers.emplace_back([&] {
      for (int round = 0; round < 200; ++round) {
        pool.for_tiles(counts.size(), 10, [&](Tile tile) {
          for (std::size_t i = tile.begin; i < tile.end; ++i) ++counts[i];
        });
      }
    });
  }
  for (std::thread& caller : callers) caller.join();
  for (const auto& counts : visits) CHECK(counts == std::vector<int>(1003, 200));
}

TEST_CASE("a pool passes on an exception and keeps working", "[core]") {
  ThreadPool pool(2);
  CHECK_FAILS(tc::InputError, "tile 7", pool.for_tiles(100, 1, [](Tile tile) {
    tc::detail::require<tc::InputError>(tile.index != 7, "tile 7");
  }));
  std::atomic<std::size_t> total = 0;
  pool.for_tiles(100, 3, [&](Tile tile) { total += tile.size(); });
  CHECK(total == 100);
  CHECK_FAILS(tc::ArgumentError, "threads", ThreadPool(0));
}

TEST_CASE("the caller's denormals are left alone", "[core]") {
  ThreadPool(1).for_tiles(1, 1, [](Tile) {});
  volatile float tiny = 1e-38F;
  CHECK(tiny / 16 > 0);
}

TEST_CASE("a rewound arena gives the same aligned addresses", "[core]") {
  tc::detail::Arena<tc::detail::HostMemory> arena;
  const auto take = [&] {
    return std::vector{arena.allocate<float>(3), arena.allocate<float>(100'000),
                       arena.allocate<float>(5)};
  };
  const auto first = take();
  CHECK(take() != first);
  arena.rewind();
  CHECK(take() == first);
  for (const float* address : first) CHECK(reinterpret_cast<std::uintptr_t>(address) % 64 == 0);
}

TEST_CASE("a matrix starts on a cache line, so that its sums round alike in every run", "[core]") {
  std::vector<tc::Matrix<float>> kept;
  for (std::size_t cols = 1; cols < 20; ++cols)
    CHECK(reinterpret_cast<std::uintptr_t>(kept.emplace_back(1, cols).view().data) % 64 == 0);
}

TEST_CASE("normal samples have the right moments and independent streams", "[core]") {
  constexpr std::size_t draws = 200'000;
  double sum = 0;
  double squares = 0;
  double fourth_powers = 0;
  double products = 0;
  for (std::size_t i = 0; i < draws; ++i) {
    const double x = tc::Random(1).at(0).at(i).normal();
    sum += x;
    squares += x * x;
    fourth_powers += x * x * x * x;
    products += x * tc::Random(1).at(1).at(i).normal();
  }
  CHECK(std::abs(sum / draws) < 0.01);
  CHECK(std::abs(squares / draws - 1) < 0.015);
  CHECK(std::abs(fourth_powers / draws - 3) < 0.1);
  CHECK(std::abs(products / draws) < 0.01);
}

TEST_CASE("a sparse row must be sorted and inside the matrix", "[core]") {
  using Row = std::vector<tc::SparseMatrix<float>::Entry>;
  tc::SparseMatrix<float> matrix(4);
  CHECK_FAILS(tc::ArgumentError, "column 1", matrix.add_row(Row{{1, 1}, {1, 1}}));
  CHECK_FAILS(tc::ArgumentError, "column 4", matrix.add_row(Row{{4, 1}}));
  CHECK(matrix.rows() == 0);
}

TEST_CASE("an error names options as C++ does, and lets a shell rename only those", "[core]") {
  const tc::Diagnostic advice = tc::detail::compose("set ", tc::Option{"A::map", "x", "k"});
  const tc::InputError error(
      tc::detail::compose("A::size:", 12, ": ", advice, " or ", tc::Option{"A::size", "3"}, '.'));
  CHECK(std::string(error.what()) == R"(A::size:12: set A::map["k"] = "x" or A::size = 3.)");
  const auto rename = [](const tc::Option& option) {
    return '<' + option.key + option.value + '>';
  };
  CHECK(error.diagnostic().with_names(rename) == "A::size:12: set <kx> or <3>.");
  CHECK(tc::InputError("plain").diagnostic().with_names(rename) == "plain");
}

TEST_CASE("the default number of threads follows the container's CPU limit", "[core]") {
  const Scratch root;
  const auto cores_with = [&](const std::string& file, const std::string& text) {
    std::filesystem::create_directories((root / file).parent_path());
    write_bytes(root / file, text);
    return tc::detail::cgroup_cores(root / "");
  };
  SECTION("in version 2, where a group above may be the tighter") {
    CHECK(cores_with("proc/self/cgroup", "0::/pods/web:1\n") == tc::max_threads);
    CHECK(cores_with("sys/fs/cgroup/pods/web:1/cpu.max", "max 100000\n") == tc::max_threads);
    CHECK(cores_with("sys/fs/cgroup/pods/web:1/cpu.max", "250000 100000\n") == 3);
    CHECK(cores_with("sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n") == 3);
    CHECK(cores_with("sys/fs/cgroup/pods/cpu.max", "20000 100000\n") == 1);
  }
  SECTION("in version 1, where the path is the host's") {
    cores_with("proc/self/cgroup", "5:cpuset:/docker/a1\n4:cpu,cpuacct:/docker/a1\n");
    cores_with("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    CHECK(cores_with("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n") == tc::max_threads);
    CHECK(cores_with("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n") == 4);
  }
  CHECK(tc::usable_cores() <= tc::detail::cgroup_cores());
  CHECK(tc::usable_cores(2 * tc::max_threads) == 1);
}
