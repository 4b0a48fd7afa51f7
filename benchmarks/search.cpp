// Top-10 search: exact, approximate, and how its time grows. Each iteration takes the next queries,
// so none is timed twice in a row. Choose with --benchmark_filter.

#include <cstddef>
#include <ctime>
#include <optional>
#include <vector>

#include "support.hpp"
#include "topiccomment/io/npy.hpp"
#include "topiccomment/search/approximate_index.hpp"
#include "topiccomment/search/vector_index.hpp"

namespace {

using Cpu = tc::Cpu<float>;
using Index = tc::VectorIndex<Cpu>;
using View = tc::MatrixView<const float>;

template <std::movable AnyIndex>
void time_search(benchmark::State& state, const AnyIndex& index, View queries, std::size_t batch,
                 std::size_t k = 10) {
  std::size_t turn = 0;
  for ([[maybe_unused]] auto _ : state) {
    const std::size_t first = turn++ % (queries.rows / batch) * batch;
    benchmark::DoNotOptimize(index.search(queries.slice(first, batch), {.k = k}));
  }
  state.counters["peak_bytes"] = peak_bytes();
}

std::size_t argument(const benchmark::State& state, std::size_t which = 0) {
  return static_cast<std::size_t>(state.range(which));
}

/// One thing changes at a time, from a million rows, k = 10 and two threads.
void add_scaling(View pool, View queries) {
  const View million = pool.slice(0, std::min<std::size_t>(pool.rows, 1'000'000));
  const auto sweep = [](const char* name, const std::vector<std::int64_t>& values, auto body) {
    add(name, body)->ArgsProduct({values, {1, 64}});
  };
  sweep("scaling/rows", {10'000, 100'000, 1'000'000, 4'500'000}, [=](benchmark::State& state) {
    const View some = pool.slice(0, std::min(pool.rows, argument(state)));
    time_search(state, Index(Cpu(benchmark_threads), some), queries, argument(state, 1));
  });
  sweep("scaling/k", {1, 10, 100, 1000}, [=](benchmark::State& state) {
    time_search(state, Index(Cpu(benchmark_threads), million), queries, argument(state, 1),
                argument(state));
  });
  sweep("scaling/threads", {1, 2}, [=](benchmark::State& state) {
    time_search(state, Index(Cpu(argument(state)), million), queries, argument(state, 1));
  });
  // Other dimensions are the same numbers, cut into other rows.
  sweep("scaling/dimensions", {25, 50, 100, 200, 400}, [=](benchmark::State& state) {
    const std::size_t size = argument(state);
    const View cut{pool.data, std::min(million.rows, pool.size() / size), size};
    time_search(state, Index(Cpu(benchmark_threads), cut),
                {queries.data, queries.size() / size, size}, argument(state, 1));
  });
  add("scaling/batch",
      [=](benchmark::State& state) {
        time_search(state, Index(Cpu(benchmark_threads), million), queries, argument(state));
      })
      ->RangeMultiplier(4)
      ->Range(1, 256);
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {"POOL.npy", "QUERIES.npy"}, [](const Paths& paths) {
    const tc::NpyFile pool(paths[0]);
    const tc::NpyFile queries(paths[1]);
    tc::detail::require(queries.view().rows >= 512, "at least 512 queries are needed");
    const Cpu device(benchmark_threads);
    std::optional<Index> exact;
    add("exact",
        [&](benchmark::State& state) {
          if (!exact) exact.emplace(device, pool.view());
          time_search(state, *exact, queries.view(), argument(state));
        })
        ->Arg(1)
        ->Arg(16)
        ->Arg(256);

    std::optional<tc::ApproximateIndex> approximate;
    const View unseen = queries.view().slice(256, 256);
    double build_seconds = 0;
    double recall = 0;
    add("approximate",
        [&](benchmark::State& state) {
          if (!approximate) {
            const std::clock_t start = std::clock();
            approximate.emplace(device, pool.view(), queries.view().slice(0, 256));
            build_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
            recall = approximate->recall(unseen);
          }
          time_search(state, *approximate, unseen, argument(state));
          state.counters.insert({{"build_seconds", build_seconds}, {"recall", recall}});
        })
        ->Arg(1)
        ->Arg(256);

    add_scaling(pool.view(), queries.view());
    benchmark::RunSpecifiedBenchmarks();
  });
}
