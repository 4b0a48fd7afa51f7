#pragma once

#include <cstddef>
#include <span>

#include "topiccomment/distributed/collectives.hpp"

namespace topiccomment::detail {

/// How a team divides each batch: into equal runs, whichever ranks hold the text.
struct BatchSplit {
  BatchSplit() = default;
  /// A batch too small to give each rank an example is not divided: every rank computes all of it.
  BatchSplit(const Team& ranks, std::size_t smallest_batch)
      : everyone(ranks), sharing(smallest_batch >= ranks.size() ? ranks : Team()) {}

  Share share(std::size_t batch_size) const { return even_share(sharing, batch_size); }
  std::span<const std::size_t> mine(std::span<const std::size_t> batch) const {
    return share(batch.size()).of(batch);
  }

  Team everyone;
  Team sharing;
};

}  // namespace topiccomment::detail
