#pragma once

#include <deque>
#include <string>
#include <vector>

#include "machine.hpp"
#include "problem.hpp"
#include "timer.hpp"

namespace bench {

/// One problem on one machine.
class Trial {
 public:
  Trial(const Machine& machine, const Problem& problem);

  /// Prepares `implementation` and checks its result, if it has one. The calls are valid while the
  /// trial lives. Throws WrongResult, Declined, or whatever it does.
  std::vector<Call> check(const Implementation& implementation);
  Timed timed(const Implementation& implementation, const std::vector<Call>& calls);

 private:
  struct Placed {
    Arrays arrays;
    std::vector<AnyTask> tasks{};
  };

  Device& device_of(const Implementation& implementation) const;
  /// The data is copied when it is first needed.
  Placed& placed_for(const Implementation& implementation);

  const Machine& machine_;
  const Problem& problem_;
  Device host_{1};
  Placed on_device_, on_host_;
  std::deque<Arrays> scratch_;
};

}  // namespace bench
