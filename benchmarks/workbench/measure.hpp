#pragma once

// Checks and times the implementations of one kernel on one machine.

#include <string>
#include <vector>

#include "machine.hpp"
#include "request.hpp"
#include "results/result.hpp"
#include "timer.hpp"

namespace bench {

/// Those that compute `kernel`: the rungs and variants named, or all with no `names`, and the
/// peers.
std::vector<Implementation> choose(const Machine& machine, const Kernel& kernel,
                                   const std::vector<std::string>& names, bool with_peers);

/// Runs each on the awkward shapes, as far as the first that it gets wrong.
Results check_awkward(const Machine& machine, const Kernel& kernel,
                      const std::vector<Implementation>& chosen);

/// Checks each on the request's problem, and a variant on the awkward shapes first. Then it times
/// those that are right, unless the machine is emulated.
Results measure(const Machine& machine, const Kernel& kernel, const Request& request,
                const std::vector<Implementation>& chosen, Timing timing);

}  // namespace bench
