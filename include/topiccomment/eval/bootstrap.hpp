#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/random.hpp"
#include "topiccomment/eval/results.hpp"

namespace topiccomment::detail {

/// `statistic` gets item numbers: each one once for the value, then 1000 samples with replacement.
/// The same `random` gives the same samples, so that two systems can be compared item by item.
template <std::invocable<std::span<const std::size_t>> S>
Estimate bootstrap(std::size_t items, const S& statistic, Random random) {
  require(items >= 1, "bootstrap: needs at least one item");
  constexpr std::size_t resamples = 1000;
  constexpr std::size_t tail = resamples / 40;  // 2.5% on each side

  std::vector<std::size_t> drawn(items);
  const auto measure = [&] {
    const auto figure = static_cast<double>(statistic(std::span<const std::size_t>(drawn)));
    require(!std::isnan(figure), "bootstrap: the statistic is NaN");
    return figure;
  };
  std::iota(drawn.begin(), drawn.end(), std::size_t{0});
  const double value = measure();

  std::vector<double> figures(resamples);
  for (std::size_t resample = 0; resample < resamples; ++resample) {
    const Random sample = random.at(resample);
    for (std::size_t i = 0; i < items; ++i) drawn[i] = sample.at(i).below(items);
    figures[resample] = measure();
  }
  std::sort(figures.begin(), figures.end());
  return {value, figures[tail], figures[resamples - 1 - tail]};
}

inline Estimate bootstrap_mean(std::span<const double> values, Random random) {
  const auto mean_of = [values](std::span<const std::size_t> drawn) {
    double sum = 0;
    for (const std::size_t item : drawn) sum += values[item];
    return sum / static_cast<double>(drawn.size());
  };
  return bootstrap(values.size(), mean_of, random);
}

}  // namespace topiccomment::detail
