#pragma once

// What the source articles can add to a row. The screens bound only a row's own score, so the
// threshold is lowered to make room. Most sources add little, and their rows share one high
// threshold. The few rows that are *lifted* further are marked, and get a lower one by group.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "topiccomment/core/score/search.hpp"

namespace topiccomment::detail::cpu {

class SourceLifts {
 public:
  /// `segment` and `matched` must outlive it.
  SourceLifts(const ScoredRows& segment, const MatchedQuery& matched)
      : places_(segment.thread_places),
        scores_(matched.source_scores()),
        per_own_weight_(1 / matched.view().own_weight) {
    if (scores_.empty()) return;
    usual_lift_ = usual_lift();
    lifts_.assign(places_.has_unsourced.size(), usual_lift_);
    lifted_.resize(lifts_.size());
    for (std::size_t thread = 0; thread < scores_.size(); ++thread) {
      if (scores_[thread] <= usual_lift_) continue;
      for (const std::uint32_t row : places_.rows_of(thread)) {
        lifts_[row / group_rows] = std::max(lifts_[row / group_rows], scores_[thread]);
        lifted_[row / group_rows] |= std::uint64_t{1} << row % group_rows;
      }
    }
  }

  /// A bit for each lifted row of the group from `row`.
  std::uint64_t lifted(std::size_t row) const {
    return lifted_.empty() ? 0 : lifted_[row / group_rows];
  }

  /// No row of the group from `row` reaches `threshold` with an own score below this.
  float own_threshold(std::size_t row, float threshold) const {
    return lifts_.empty() ? threshold : lowered(row, threshold, lifts_[row / group_rows]);
  }

  /// The same for its rows that are not lifted.
  float usual_threshold(std::size_t row, float threshold) const {
    return lifts_.empty() ? threshold : lowered(row, threshold, usual_lift_);
  }

  /// Up to `count` rows, from the sources that are most like the query.
  std::vector<std::uint32_t> likely_rows(const MaskedRows& part, std::size_t count) const {
    const auto any = [](std::size_t /*thread*/) { return true; };
    std::vector<std::uint32_t> likely;
    for (const Hit& thread : best_threads(scores_, count, usual_lift_, any)) {
      for (const std::uint32_t row : places_.rows_of(thread.row)) {
        if (likely.size() == count) return likely;
        if (part.allows(row)) likely.push_back(row);
      }
    }
    return likely;
  }

 private:
  /// A source score that about one row in 64 passes. Any number would keep the search exact.
  float usual_lift() const {
    std::array<float, ThreadPlaces::sample_size> sample{};
    std::ranges::transform(places_.sample, sample.begin(),
                           [&](std::uint32_t thread) { return scores_[thread]; });
    constexpr std::size_t above = ThreadPlaces::sample_size / 64;
    std::ranges::nth_element(sample, sample.begin() + above, std::greater{});
    return std::max(sample[above], 0.0F);
  }

  float lowered(std::size_t row, float threshold, float lift) const {
    const float rounding = 1e-5F * (std::abs(threshold) + lift);
    const float sourced = (threshold - lift - rounding) * per_own_weight_;
    return places_.has_unsourced[row / group_rows] != 0 ? std::min(sourced, threshold) : sourced;
  }

  const ThreadPlaces& places_;
  const std::vector<float>& scores_;
  float per_own_weight_;
  float usual_lift_ = 0;
  std::vector<float> lifts_;  ///< The most for each group. Empty if sources do not count.
  std::vector<std::uint64_t> lifted_;
};

}  // namespace topiccomment::detail::cpu
