#pragma once

// From what a protocol measures on each item to figures with their intervals.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/core/progress.hpp"
#include "topiccomment/eval/bootstrap.hpp"
#include "topiccomment/eval/results.hpp"

namespace topiccomment::detail {

/// One system's results under one protocol.
struct Figures {
  std::size_t items = 0;
  std::vector<Figure> list{};
};

/// Those of a model's scorers that `options` ask for.
inline std::vector<Scorer> chosen_scorers(std::vector<Scorer> offered,
                                          const EvaluateOptions& options) {
  std::erase_if(offered, [&](Scorer scorer) {
    return !options.scorers.empty() && std::ranges::count(options.scorers, scorer) == 0;
  });
  return offered;
}

inline Estimate exactly(double value) { return {value, value, value}; }

/// exp(loss a word), from each text's loss and length. One that overflows is only warned of.
inline std::optional<Estimate> perplexity_of(std::span<const double> losses,
                                             std::span<const double> lengths, Random random,
                                             const Callbacks& callbacks) {
  const auto of_texts = [&](std::span<const std::size_t> drawn) {
    double loss = 0;
    double words = 0;
    for (const std::size_t d : drawn) {
      loss += losses[d];
      words += lengths[d];
    }
    return std::exp(loss / words);
  };
  if (std::isfinite(std::accumulate(losses.begin(), losses.end(), 0.0))) {
    const Estimate estimate = bootstrap(losses.size(), of_texts, random);
    if (estimate.high < std::numeric_limits<float>::max()) return estimate;
  }
  warn(callbacks,
       "a model's perplexity overflows and is left out; train it with a lower learning rate");
  return std::nullopt;
}

/// Collects several metrics item by item, for their means.
class Means {
 public:
  explicit Means(std::vector<std::string> metrics)
      : metrics_(std::move(metrics)), values_(metrics_.size()) {}

  /// One value for each metric.
  void add(std::initializer_list<double> item) {
    for (std::size_t m = 0; m < values_.size(); ++m) values_[m].push_back(std::data(item)[m]);
  }

  /// Empty if no item was added.
  Figures figures(Random random) const {
    Figures result{values_.front().size()};
    for (std::size_t m = 0; m < metrics_.size() && result.items > 0; ++m)
      result.list.push_back({metrics_[m], bootstrap_mean(values_[m], random)});
    return result;
  }

 private:
  std::vector<std::string> metrics_;
  std::vector<std::vector<double>> values_;
};

}  // namespace topiccomment::detail
