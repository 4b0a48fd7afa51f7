#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "topiccomment/core/top_k.hpp"

namespace topiccomment::detail {

/// The mean share of each query's exact hits that an approximate search found.
struct Recall {
  double mean = 1;
  double standard_error = 0;

  /// With two standard errors to spare, so that other queries fare as well.
  bool surely_reaches(double wanted) const { return mean - 2 * standard_error >= wanted; }
};

/// A hit that ties with the last exact one counts as found.
inline Recall measure_recall(std::span<const std::vector<Hit>> found,
                             std::span<const std::vector<Hit>> exact) {
  if (exact.empty()) return {};
  double sum = 0;
  double squares = 0;
  for (std::size_t q = 0; q < exact.size(); ++q) {
    const auto good = std::ranges::count_if(
        found[q], [&](Hit hit) { return hit.score >= exact[q].back().score; });
    const double share =
        exact[q].empty() ? 1 : static_cast<double>(good) / static_cast<double>(exact[q].size());
    sum += share;
    squares += share * share;
  }
  const auto count = static_cast<double>(exact.size());
  return {sum / count, std::sqrt(std::max(0.0, squares - sum * sum / count)) / count};
}

}  // namespace topiccomment::detail
