#pragma once

#include <cstddef>

#include "topiccomment/core/option_table.hpp"

namespace topiccomment {

/// The most that a device can be given.
inline constexpr std::size_t max_threads = 1024;

enum class DeviceKind { cpu, cuda };

inline constexpr Names<DeviceKind, 2> device_names{
    {{"cpu", DeviceKind::cpu}, {"cuda", DeviceKind::cuda}}};

/// A device that is chosen at run time, as compiled.hpp takes one.
struct DeviceOptions {
  DeviceKind device = DeviceKind::cpu;
  std::size_t threads = 1;
};

template <MaybeConst<DeviceOptions> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(options.device, {"DeviceOptions::device", "Where to compute"}, device_names);
  option(options.threads,
         {"DeviceOptions::threads", "CPU threads; results do not depend on it", {1, max_threads}});
}

}  // namespace topiccomment
