#pragma once

// What the source articles can add to the rows of each group. The screens bound only a row's own
// score, so each group gets its own threshold: lower beside a source that is like the query, and
// far higher elsewhere.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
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
    lifts_.resize(places_.has_unsourced.size());
    for (const auto [group, thread] : places_.in_groups)
      lifts_[group] = std::max(lifts_[group], scores_[thread]);
  }

  /// No row of the group from `row` reaches `threshold` with an own score below this.
  float own_threshold(std::size_t row, float threshold) const {
    if (lifts_.empty()) return threshold;
    const float lift = lifts_[row / group_rows];
    const float rounding = 1e-5F * (std::abs(threshold) + lift);
    const float sourced = (threshold - lift - rounding) * per_own_weight_;
    return places_.has_unsourced[row / group_rows] != 0 ? std::min(sourced, threshold) : sourced;
  }

  /// Appends about `count` rows, from the sources that are most like the query.
  void add_likely_rows(const MaskedRows& part, std::size_t count,
                       std::vector<std::uint32_t>& likely) const {
    TopK best(count);
    for (std::size_t group = 0; group < lifts_.size(); ++group) {
      if (lifts_[group] > std::max(best.threshold(), 0.0F)) best.offer({group, lifts_[group]});
    }
    std::vector<Hit> groups(best.unsorted().begin(), best.unsorted().end());
    keep_best(groups, count);
    const RowsView& rows = part.segment->rows;
    const std::size_t enough = likely.size() + count;
    for (const auto [group, lift] : groups) {
      const std::size_t end = std::min((group + 1) * group_rows, rows.size());
      for (std::size_t row = group * group_rows; row < end; ++row) {
        if (scores_[rows.threads[row]] == lift && part.allows(row))
          likely.push_back(static_cast<std::uint32_t>(row));
      }
      if (likely.size() >= enough) return;
    }
  }

 private:
  const ThreadPlaces& places_;
  const std::vector<float>& scores_;
  float per_own_weight_;
  std::vector<float> lifts_;  ///< Each group's highest source score. Empty if sources do not count.
};

}  // namespace topiccomment::detail::cpu
