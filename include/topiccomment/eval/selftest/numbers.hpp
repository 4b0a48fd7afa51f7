#pragma once

// Results from any device as doubles on the host, and how far apart two sets of them are.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "topiccomment/autograd/check_gradient.hpp"

namespace topiccomment::detail {

using Numbers = std::vector<double>;

/// The largest gap, as a share of the largest expected value or of 1. Infinite if the sizes differ
/// or anything is NaN, so that no tolerance lets those pass.
inline double relative_error(const Numbers& actual, const Numbers& expected) {
  constexpr double mismatch = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size()) return mismatch;
  double gap = 0;
  double scale = 1;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (!std::isfinite(actual[i] - expected[i])) return mismatch;
    gap = std::max(gap, std::abs(actual[i] - expected[i]));
    scale = std::max(scale, std::abs(expected[i]));
  }
  return gap / scale;
}

inline double relative_error(const std::vector<Numbers>& actual,
                             const std::vector<Numbers>& expected) {
  if (actual.size() != expected.size()) return std::numeric_limits<double>::infinity();
  double worst = 0;
  for (std::size_t i = 0; i < actual.size(); ++i)
    worst = std::max(worst, relative_error(actual[i], expected[i]));
  return worst;
}

template <Device D>
Numbers numbers(const D& device, MatrixView<const Scalar<D>> values) {
  const auto host = to_host(device, values);
  return {host.view().elements().begin(), host.view().elements().end()};
}

}  // namespace topiccomment::detail
