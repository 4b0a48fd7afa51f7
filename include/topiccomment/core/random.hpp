#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "topiccomment/core/host_device.hpp"

namespace topiccomment {

/// Counter-based random numbers. A value is a pure function of the path that led to it, as in
/// `Random(seed).at(step).at(example).normal()`, so no thread or device owns a generator.
class Random {
 public:
  Random() = default;
  TOPICCOMMENT_HOST_DEVICE explicit Random(std::uint64_t seed) : bits_(scramble(seed)) {}

  /// An independent stream for each `counter`.
  TOPICCOMMENT_HOST_DEVICE Random at(std::uint64_t counter) const {
    return Random(bits_ + counter * 0x9e3779b97f4a7c15ULL);
  }

  /// A whole number in [0, bound), for a bound of at least 1.
  TOPICCOMMENT_HOST_DEVICE std::size_t below(std::size_t bound) const { return bits_ % bound; }

  /// Uniform in (0, 1), neither end included.
  TOPICCOMMENT_HOST_DEVICE float uniform() const { return to_unit(bits_ >> 32); }

  /// Standard normal, by Box and Muller's transform.
  TOPICCOMMENT_HOST_DEVICE float normal() const {
    constexpr float two_pi = 6.2831853F;
    return std::sqrt(-2 * std::log(uniform())) * std::cos(two_pi * to_unit(bits_));
  }

 private:
  /// The SplitMix64 finaliser: each input bit flips about half of the output bits.
  TOPICCOMMENT_HOST_DEVICE static std::uint64_t scramble(std::uint64_t x) {
    x += 0x9e3779b97f4a7c15ULL;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31);
  }
  TOPICCOMMENT_HOST_DEVICE static float to_unit(std::uint64_t bits) {
    return (static_cast<float>(bits & 0x7fffffU) + 0.5F) * 0x1p-23F;
  }

  std::uint64_t bits_ = 0;
};

namespace detail {

/// The uses of one seed, kept apart so that they never share a number.
enum class Stream : std::uint64_t { weights, noise, order, batch, pairs, evaluation, replies };

inline Random stream(std::uint64_t seed, Stream use) {
  return Random(seed).at(static_cast<std::uint64_t>(use));
}

/// Fills `order` with a random permutation of 0 to size - 1.
inline void permute(std::span<std::size_t> order, Random random) {
  std::iota(order.begin(), order.end(), std::size_t{0});
  for (std::size_t left = order.size(); left > 1; --left) {
    std::swap(order[left - 1], order[random.at(left).below(left)]);
  }
}

}  // namespace detail
}  // namespace topiccomment
