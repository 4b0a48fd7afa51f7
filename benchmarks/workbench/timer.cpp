#include "timer.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <string>

namespace bench {
namespace {

struct Collector : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      seconds[std::stoul(run.run_name.function_name)].push_back(
          run.real_accumulated_time / static_cast<double>(run.iterations));
    }
  }

  std::vector<std::vector<double>> seconds;
};

/// Google Benchmark takes this setting only as a flag.
void shuffle_repetitions() {
  static std::string program = "topiccomment-bench";
  std::string flag = "--benchmark_enable_random_interleaving=true";
  std::vector arguments{program.data(), flag.data()};
  int count = 2;
  benchmark::Initialize(&count, arguments.data());
}

}  // namespace

Timed in_turn(Device& device, const std::vector<Call>& calls) {
  const auto rounds_of = [&](std::size_t rounds) -> Timed {
    const Call queue = device.recorded([=] {
      for (std::size_t round = 0; round < rounds; ++round) {
        for (const Call& call : calls) call();
      }
    });
    const Call run = [&device, queue] {
      queue();
      device.wait();
    };
    run();
    return {run, rounds * calls.size()};
  };
  Timed once = rounds_of(1);
  const auto start = std::chrono::steady_clock::now();
  once.call();
  const bool is_short = std::chrono::steady_clock::now() - start < std::chrono::milliseconds(1);
  return is_short && device.stream() != nullptr ? rounds_of(32) : once;
}

std::vector<std::vector<double>> time_side_by_side(const std::vector<Timed>& all, Timing timing) {
  if (all.empty()) return {};
  shuffle_repetitions();
  benchmark::ClearRegisteredBenchmarks();
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto body = [&timed = all[i]](benchmark::State& state) {
      while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(timed.calls)))
        timed.call();
    };
    benchmark::RegisterBenchmark(std::to_string(i).c_str(), body)
        ->UseRealTime()
        ->MinTime(timing.least_seconds)
        ->Repetitions(timing.repetitions);
  }
  Collector collector;
  collector.seconds.resize(all.size());
  benchmark::RunSpecifiedBenchmarks(&collector, ".");
  for (std::vector<double>& seconds : collector.seconds) std::ranges::sort(seconds);
  return collector.seconds;
}

}  // namespace bench
