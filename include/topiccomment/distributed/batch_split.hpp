#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "topiccomment/distributed/spread.hpp"

namespace topiccomment::detail {

/// How a team divides each batch: into equal runs, whichever ranks hold the examples.
struct BatchSplit {
  BatchSplit() = default;
  /// A batch too small to give each rank an example is not divided: every rank computes all of it.
  BatchSplit(const Spread& examples, std::size_t smallest_batch)
      : everyone(examples.team()), sharing(smallest_batch >= everyone.size() ? everyone : Team()) {}

  Share share(std::size_t batch_size) const { return even_share(sharing, batch_size); }
  std::span<const std::size_t> mine(std::span<const std::size_t> batch) const {
    return share(batch.size()).of(batch);
  }

  /// From a count for this rank's run, the whole batch's.
  std::size_t total(std::size_t count) const { return total_over(sharing, count); }
  /// Makes the rising ids of this rank's run those of the whole batch.
  void unite(std::vector<std::uint32_t>& ids) const {
    if (!sharing.alone()) ids = united(sharing, ids);
  }

  Team everyone;
  Team sharing;  ///< `everyone`, or this rank alone if batches are not divided.
};

}  // namespace topiccomment::detail
