#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "topiccomment/core/device_options.hpp"

namespace topiccomment {
namespace detail {

/// The cores' worth of time that one control group may take. Version 2 has both numbers in one
/// file, and version 1 has a file for each. No limit is written "max" or -1.
inline double cores_of_group(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  return quota > 0 && period > 0 ? quota / period : max_threads;
}

/// The tightest limit, rounded up, of this process's control groups and those above them. A
/// container may see its own group as the top one, under a path that only its host has.
inline std::size_t cgroup_cores(const std::filesystem::path& root = "/") {
  double cores = max_threads;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    const bool version_1 = (',' + controllers + ',').find(",cpu,") != std::string::npos;
    if (!version_1 && !controllers.empty()) continue;
    std::filesystem::path group = root / (version_1 ? "sys/fs/cgroup/cpu" : "sys/fs/cgroup");
    cores = std::min(cores, cores_of_group(group));
    for (const auto& name : std::filesystem::path(path).relative_path())
      cores = std::min(cores, cores_of_group(group /= name));
  }
  return static_cast<std::size_t>(std::ceil(cores));
}

}  // namespace detail

/// How many threads this process can keep busy: its part of the machine and of its container's CPU
/// limit, which so many `processes` share, within the cores that it may run on. From 1 to
/// max_threads.
inline std::size_t usable_cores(std::size_t processes = 1) {
  const std::size_t machine = std::thread::hardware_concurrency();
  std::size_t cores =
      std::min(machine, detail::cgroup_cores()) / std::max<std::size_t>(processes, 1);
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    cores = std::min(cores, static_cast<std::size_t>(CPU_COUNT(&allowed)));
#endif
  return std::max<std::size_t>(cores, 1);
}

}  // namespace topiccomment
