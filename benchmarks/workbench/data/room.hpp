#pragma once

#include <unistd.h>

#include <cmath>
#include <cstddef>
#include <string>

#include "device.hpp"

namespace bench {

/// A product of sizes, in double so that it cannot overflow.
template <std::integral... Sizes>
double times(Sizes... sizes) {
  return (static_cast<double>(sizes) * ...);
}

/// Refuses at once what would otherwise swap for minutes, or be killed.
inline void require_room(double bytes, const std::string& what = "this shape") {
  const double memory = times(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE));
  require<tc::InputError>(bytes <= memory, what, " needs about ", std::ceil(bytes / 1e9),
                          " GB of memory, and this machine has ", std::floor(memory / 1e9));
}

}  // namespace bench
