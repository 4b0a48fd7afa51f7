#pragma once

// How the program deals work among ranks.

#include <cstddef>
#include <numeric>
#include <vector>

#include "topiccomment/distributed/gather_results.hpp"

namespace cli {

/// This rank's run of a list, when all have about as long a one.
struct OwnRun {
  OwnRun(const topiccomment::Team& team, std::size_t total)
      : first(total * team.rank() / team.size()), end(total * (team.rank() + 1) / team.size()) {}

  bool holds(std::size_t position) const { return position >= first && position < end; }

  std::size_t first;
  std::size_t end;
};

inline std::size_t sum_over_ranks(const topiccomment::Team& team, std::size_t count) {
  const std::vector<std::size_t> counts = all_gather_one(team, count);
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

}  // namespace cli
