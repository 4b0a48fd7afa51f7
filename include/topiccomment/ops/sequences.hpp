#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/ops/ids.hpp"

namespace topiccomment {

/// How a matrix's rows divide into sequences, which lie end to end with no padding. It lives on the
/// tape, so it is valid until that rewinds.
struct Sequences {
  /// The same two lists, where a kernel can read them.
  struct OnDevice {
    const std::uint32_t* starts;
    const std::uint32_t* owners;
  };

  Ids starts;  ///< Sequence s has rows starts[s] to starts[s + 1].
  Ids owners;  ///< Each row's sequence.
  OnDevice on_device;

  std::size_t size() const { return starts.size() - 1; }
  std::size_t rows() const { return owners.size(); }
  std::size_t length(std::size_t s) const { return starts[s + 1] - starts[s]; }

  std::size_t longest() const {
    std::size_t most = 0;
    for (std::size_t s = 0; s < size(); ++s) most = std::max(most, length(s));
    return most;
  }
};

/// Sequences of these lengths, in order.
template <Device D>
Sequences sequences(Tape<D>& tape, Ids lengths) {
  const auto starts = tape.template host_array<std::uint32_t>(lengths.size() + 1);
  starts[0] = 0;
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  const auto owners = tape.template host_array<std::uint32_t>(starts.back());
  for (std::uint32_t s = 0; s < lengths.size(); ++s)
    std::fill_n(owners.begin() + starts[s], lengths[s], s);
  return {starts, owners, {tape.upload(starts), tape.upload(owners)}};
}

}  // namespace topiccomment
