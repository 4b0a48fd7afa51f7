#pragma once

// The best rates of a machine, each measured when it is first asked for.
//
// Arithmetic is at the peak of a rung's own instruction set, and a variant is held to the
// processor's best. Memory is measured at the size of the working set, so data that fits in a cache
// is held to that cache's speed.

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "machine.hpp"
#include "problem.hpp"
#include "results/result.hpp"

namespace bench {

/// The least seconds that each resource needs. They can overlap, so the longest is the floor.
struct Floors {
  double read = 0;
  double write = 0;
  double arithmetic = 0;
};

class Roof {
 public:
  explicit Roof(const Machine& machine) : machine_(machine) {}

  /// For data that is walked again and again. It is rounded down to three bits, toward the quicker.
  double bytes_per_second(Resource resource, double working_set);
  /// With empty `instructions`, for the fastest set.
  double products_per_second(bool of_bytes, const std::string& instructions);

  Floors floors(const Cost& cost, const std::string& instructions);
  /// From the first cache to main memory, and for each of `instruction_sets`.
  Rates survey(const std::vector<std::string>& instruction_sets);

 private:
  double best_rate(Resource resource, std::size_t bytes, const std::string& instructions);

  const Machine& machine_;
  std::shared_ptr<void> memory_;
  std::map<std::tuple<Resource, std::size_t, std::string>, double> rates_;
};

}  // namespace bench
