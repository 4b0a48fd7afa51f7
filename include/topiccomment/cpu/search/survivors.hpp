#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "topiccomment/cpu/prefetch.hpp"
#include "topiccomment/cpu/search/pass.hpp"

namespace topiccomment::detail::cpu {

/// The rows that the screen could not rule out. Their floats lie far apart, so they wait until
/// there are enough to come from memory together.
class Survivors {
 public:
  explicit Survivors(Pass& pass) : pass_(pass) {}

  /// `bound` is the most that the row at `place` can score without its bias.
  TOPICCOMMENT_INLINE void add(std::size_t place, std::uint32_t query, double bound) {
    const SearchOptions& options = pass_.options;
    if (!options.mask.empty() || !options.bias.empty()) {
      const std::size_t row = pass_.pool.sketch.row_at(place);
      if (row >= pass_.pool.vectors.rows || (!options.mask.empty() && options.mask[row] == 0))
        return;
      if (!options.bias.empty() && (bound += options.bias[row]) < pass_.best[query].limit()) return;
    }
    waiting_.push_back({place, query, bound});
  }

  bool are_many() const { return waiting_.size() >= 128; }

  /// Scores each exactly, unless a threshold has passed its bound meanwhile.
  TOPICCOMMENT_INLINE void rescore() {
    const MatrixView<const float> vectors = pass_.pool.vectors;
    const std::span<const float> bias = pass_.options.bias;
    for (Survivor& survivor : waiting_) survivor.row = pass_.pool.sketch.row_at(survivor.row);
    const auto has_chance = [&](const Survivor& survivor) {
      return survivor.row < vectors.rows && !(survivor.bound < pass_.best[survivor.query].limit());
    };
    constexpr std::size_t ahead = 16;
    for (std::size_t i = 0; i < waiting_.size() + ahead; ++i) {
      if (i < waiting_.size() && has_chance(waiting_[i]))
        prefetch(vectors.row(waiting_[i].row),
                 std::min<std::size_t>(vectors.cols, 128) * sizeof(float));
      if (i < ahead || !has_chance(waiting_[i - ahead])) continue;
      const auto [row, query, bound] = waiting_[i - ahead];
      const float dot = exact_dot(pass_.queries.row(query), vectors.row(row), vectors.cols);
      pass_.best[query].offer({row, bias.empty() ? dot : dot + bias[row]});
    }
    waiting_.clear();
  }

 private:
  struct Survivor {
    std::size_t row;  ///< Its place in the sketch, until it is rescored.
    std::uint32_t query;
    double bound;
  };

  Pass& pass_;
  std::vector<Survivor> waiting_;
};

}  // namespace topiccomment::detail::cpu
