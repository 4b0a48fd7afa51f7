#pragma once

#include <cstddef>
#include <vector>

#include "device.hpp"

namespace bench {

/// One run of `call` does so many `calls` of a kernel, and waits for them.
struct Timed {
  Call call;
  std::size_t calls = 1;
};

/// `calls` in turn as one Timed. A GPU takes several rounds at a time if they are short, so that
/// they share one launch and one wait.
Timed in_turn(Device& device, const std::vector<Call>& calls);

struct Timing {
  int repetitions = 5;
  double least_seconds = 0.1;  ///< Of each repetition.
};

/// For each, the seconds a call in every repetition, rising. The repetitions of all are shuffled
/// together, so that a machine that slows down does so for all alike.
std::vector<std::vector<double>> time_side_by_side(const std::vector<Timed>& all, Timing timing);

}  // namespace bench
