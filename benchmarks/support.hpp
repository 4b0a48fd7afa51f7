#pragma once

// What the benchmark programs share. Each takes its input files after Google Benchmark's flags.

#include <benchmark/benchmark.h>

#include <fstream>
#include <functional>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "topiccomment/core/error.hpp"

namespace tc = topiccomment;

inline constexpr std::size_t benchmark_threads = 2;

using Paths = std::vector<std::string>;

/// A figure of this process's memory, by the kernel's name for it.
inline double memory_bytes(const std::string& name) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != name + ':') {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

/// The most memory that this program has held, mapped files included.
inline double peak_bytes() { return memory_bytes("VmHWM"); }

/// Registers a benchmark that is timed by the wall clock, since it uses several threads.
inline benchmark::internal::Benchmark* add(const std::string& name,
                                           const std::function<void(benchmark::State&)>& body) {
  return benchmark::RegisterBenchmark(name.c_str(), body)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

/// Parses the flags, and calls `body` with the paths that `usage` names.
inline int run(int argc, char** argv, const Paths& usage,
               const std::function<void(const Paths&)>& body) try {
  benchmark::Initialize(&argc, argv);
  const Paths paths(argv + 1, argv + argc);
  std::string names;
  for (const std::string& name : usage) names += ' ' + name;
  tc::detail::require(paths.size() == usage.size(), "usage: ", argv[0], names);
  body(paths);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
