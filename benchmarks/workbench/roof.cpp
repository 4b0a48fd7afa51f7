#include "roof.hpp"

#include <algorithm>
#include <bit>

#include "timer.hpp"

namespace bench {

double Roof::bytes_per_second(Resource resource, double working_set) {
  const std::size_t least = 16'384 * machine_.device->threads.threads();
  const std::size_t bytes =
      std::clamp(static_cast<std::size_t>(working_set), least, machine_.uncached_bytes);
  const std::size_t step = std::bit_floor(bytes) / 4;
  return best_rate(resource, bytes / step * step, machine_.instruction_sets.back());
}

double Roof::products_per_second(bool of_bytes, const std::string& instructions) {
  return best_rate(of_bytes ? Resource::byte_products : Resource::float_products,
                   machine_.uncached_bytes,
                   instructions.empty() ? machine_.instruction_sets.back() : instructions);
}

Floors Roof::floors(const Cost& cost, const std::string& instructions) {
  Floors floors{.arithmetic = cost.products / products_per_second(cost.of_bytes, instructions)};
  const auto seconds = [&](Resource resource, Traffic traffic) {
    return traffic.bytes > 0 ? traffic.bytes / bytes_per_second(resource, traffic.working_set) : 0;
  };
  for (const Traffic traffic : cost.reads) floors.read += seconds(Resource::read, traffic);
  floors.write = seconds(Resource::write, cost.writes);
  return floors;
}

Rates Roof::survey(const std::vector<std::string>& instruction_sets) {
  Rates found{machine_.name, machine_.hardware, machine_.device->threads.threads()};
  for (const Resource resource : {Resource::read, Resource::write}) {
    for (const std::size_t fraction : {8192U, 512U, 32U, 8U, 1U}) {
      const std::size_t bytes = machine_.uncached_bytes / fraction;
      found.rates.push_back({resource == Resource::read ? "read" : "write",
                             machine_.instruction_sets.back(), bytes,
                             bytes_per_second(resource, static_cast<double>(bytes))});
    }
  }
  for (const std::string& set : instruction_sets) {
    found.rates.push_back({"float products", set, 0, products_per_second(false, set)});
    found.rates.push_back({"byte products", set, 0, products_per_second(true, set)});
  }
  return found;
}

double Roof::best_rate(Resource resource, std::size_t bytes, const std::string& instructions) {
  double& rate = rates_[{resource, bytes, instructions}];
  if (rate > 0) return rate;
  Device& device = *machine_.device;
  if (!memory_) {
    memory_ = device.allocate(machine_.uncached_bytes);
    const std::span all(static_cast<std::byte*>(memory_.get()), machine_.uncached_bytes);
    machine_.probes(Resource::write, all, instructions)[0].call();  // or its pages would not exist
  }
  const std::span memory(static_cast<std::byte*>(memory_.get()), bytes);
  for (const Probe& probe : machine_.probes(resource, memory, instructions)) {
    const Call run = [&] {
      probe.call();
      device.wait();
    };
    // Whatever else the machine does can only slow a probe, so the best of many short runs counts.
    const Timing timing{.repetitions = 12, .least_seconds = 0.005};
    rate = std::max(rate, probe.amount / time_side_by_side({{run}}, timing)[0].front());
  }
  return rate;
}

}  // namespace bench
