#include "trial.hpp"

namespace bench {

Trial::Trial(const Machine& machine, const Problem& problem)
    : machine_(machine),
      problem_(problem),
      on_device_{Arrays(*machine.device)},
      on_host_{Arrays(host_)} {}

Device& Trial::device_of(const Implementation& implementation) const {
  return implementation.device ? *implementation.device : *machine_.device;
}

Trial::Placed& Trial::placed_for(const Implementation& implementation) {
  const bool is_gpu = machine_.device->stream() != nullptr;
  Placed& placed = is_gpu && implementation.takes_host_arrays ? on_host_ : on_device_;
  if (placed.tasks.empty()) placed.tasks = problem_.place(placed.arrays);
  return placed;
}

std::vector<Call> Trial::check(const Implementation& implementation) {
  Device& device = device_of(implementation);
  const Placed& placed = placed_for(implementation);
  Arrays& scratch = scratch_.emplace_back(device);
  std::vector<Call> calls;
  const auto check_call = [&](std::size_t turn, const Call& call) {
    placed.arrays.reset_outputs();
    call();
    device.wait();
    problem_.check(turn, placed.tasks[turn], placed.arrays);
  };
  device.for_each_order([&] {
    if (calls.empty()) {
      placed.arrays.reset_guards();
      for (const AnyTask& task : placed.tasks)
        calls.push_back(implementation.prepare(task, device, scratch));
    }
    if (implementation.role == Role::products) return;
    for (std::size_t turn = 0; turn < calls.size(); ++turn) check_call(turn, calls[turn]);
    // Once more as it is timed: on used scratch, and on a GPU from a graph.
    const Call again = implementation.takes_host_arrays ? calls[0] : device.recorded(calls[0]);
    device.wait();
    check_call(0, again);
    placed.arrays.check_guards();
    scratch.check_guards();
  });
  return calls;
}

Timed Trial::timed(const Implementation& implementation, const std::vector<Call>& calls) {
  return in_turn(implementation.takes_host_arrays ? host_ : device_of(implementation), calls);
}

}  // namespace bench
