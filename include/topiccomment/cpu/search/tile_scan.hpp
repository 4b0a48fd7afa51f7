#pragma once

// The search of one tile of a segment, for one query. Each step reads less than the one
// before it, and from further apart, so each sends for what the next will need and leaves it a
// queue.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "topiccomment/cpu/search/rescorer.hpp"
#include "topiccomment/cpu/search/score_screen.hpp"

namespace topiccomment::detail::cpu {

struct AllowedRows {
  explicit AllowedRows(const MaskedRows& part)
      : rows(part.segment->size()), mask(part.mask ? part.mask->words.data() : nullptr) {}

  /// A bit for each row of the group from `row` that exists, and may be found.
  std::uint64_t in_group(std::size_t row) const {
    std::uint64_t bits = mask != nullptr ? mask[row / group_rows] : ~std::uint64_t{0};
    if (rows - row < group_rows) [[unlikely]]
      bits &= (std::uint64_t{1} << (rows - row)) - 1;
    return bits;
  }

  std::size_t rows;
  const std::uint64_t* mask;
};

/// Offers `best` every row that could be among its hits.
template <Simd S>
class TileScan {
 public:
  /// `rescorer` is for the same rows, plan and hits. `posting_sums` is scratch for a tile.
  TileScan(const MaskedRows& part, const QueryPlan& plan, SharedTopK& best, Rescorer& rescorer,
           std::uint16_t* posting_sums)
      : part_(part),
        screens_(part.segment->screens),
        plan_(plan),
        query_(plan.matched.view()),
        bounds_(plan.bounds),
        best_(best),
        rescorer_(rescorer),
        posting_sums_(posting_sums) {}

  TOPICCOMMENT_INLINE void run(std::size_t tile) {
    const std::size_t begin = tile * posting_tile_rows;
    const std::size_t end = std::min(part_.segment->size(), begin + posting_tile_rows);
    std::fill_n(posting_sums_, round_up(end - begin, group_rows), bounds_.postings.start);
    sum_postings(screens_, bounds_.postings.lists, tile, posting_sums_);
    for (std::size_t strip = begin; strip < end; strip += strip_rows) {
      screen_strip(strip, std::min(end, strip + strip_rows));
      if (strip + strip_rows >= end || queued_ + strip_groups > queue_.size()) flush_groups();
    }
    rescorer_.flush();
  }

 private:
  static constexpr std::size_t queue_size = 8 * strip_groups;

  /// For the own scores of the group from `row`.
  float threshold(std::size_t row) const {
    return plan_.sources.own_threshold(row, best_.threshold()) - plan_.slack;
  }

  TOPICCOMMENT_INLINE void screen_strip(std::size_t begin, std::size_t end) {
    static constexpr std::array<std::uint8_t, strip_rows> no_bias{};
    StripSums<S> sums;
    sums.postings = posting_sums_ + begin % posting_tile_rows;
    sums.scales = &screens_.bitmap_scales[begin];
    sums.bias_depths = plan_.bias != nullptr ? &plan_.bias->depths[begin] : no_bias.data();
    constexpr std::size_t ahead = 6 * strip_rows;
    if (plan_.bias != nullptr) prefetch(sums.bias_depths + ahead, strip_rows);
    prefetch(sums.scales + ahead, strip_rows);
    for (std::size_t v = 0; v < strip_words / S::lanes; ++v)
      sum_bitmaps<S>(screens_, bounds_.bitmaps.quads, bitmap_word(begin) + v * S::lanes,
                     sums.bitmaps[v]);
    query_.dense == nullptr ? queue_groups<true>(sums, begin, end)
                            : queue_groups<false>(sums, begin, end);
  }

  /// With no branch on whether a group has rows left, which cannot be predicted.
  template <bool NeedsTerm>
  TOPICCOMMENT_INLINE void queue_groups(const StripSums<S>& sums, std::size_t begin,
                                        std::size_t end) {
    const SparseUnits units{bounds_.postings.unit, bounds_.bitmaps.unit,
                            plan_.bias != nullptr ? plan_.bias->top : 0,
                            plan_.bias != nullptr ? plan_.bias->step : 0, bounds_.ceiling};
    const AllowedRows allowed(part_);
    GroupBounds* group = &queue_[queued_];
    for (std::size_t g = 0; begin + g * group_rows < end; ++g) {
      group->row = begin + g * group_rows;
      const float usual = plan_.sources.usual_threshold(group->row, best_.threshold());
      const std::uint64_t in_reach =
          screen_sparse<S, NeedsTerm>(sums, g, units, usual - plan_.slack, group->sparse.data());
      group->alive = allowed.in_group(group->row) & (in_reach | lifted_in_reach(*group));
      group += group->alive != 0;
    }
    queued_ = static_cast<std::size_t>(group - queue_.data());
  }

  /// A bit for each row whose source could lift it to the threshold.
  TOPICCOMMENT_INLINE std::uint64_t lifted_in_reach(const GroupBounds& group) const {
    std::uint64_t lifted = plan_.sources.lifted(group.row);
    if (lifted == 0) return 0;
    const float least = threshold(group.row);
    std::uint64_t in_reach = 0;
    for (; lifted != 0; lifted &= lifted - 1) {
      const auto r = static_cast<std::size_t>(std::countr_zero(lifted));
      in_reach |= std::uint64_t{group.sparse[r] + bounds_.ceiling >= least} << r;
    }
    return in_reach;
  }

  TOPICCOMMENT_INLINE void flush_groups() {
    const std::span<GroupBounds> groups(queue_.data(), std::exchange(queued_, 0));
    const bool coded = query_.dense != nullptr;
    if (coded) screen_by_codes<false>(groups, bounds_.coarse, screens_.coarse);
    if (!plan_.fine.quads.empty()) screen_by_codes<true>(groups, plan_.fine, screens_.fine);
    for (const GroupBounds& group : groups) {
      for (std::uint64_t alive = group.alive; alive != 0; alive &= alive - 1) {
        const auto r = static_cast<std::size_t>(std::countr_zero(alive));
        rescorer_.add(group.row + r, posting_sums_[group.row % posting_tile_rows + r],
                      coded ? group.dense[r] : 0);
      }
      if (rescorer_.is_full()) rescorer_.flush();
    }
  }

  /// Each group sends for the codes of one a little later, which keeps memory evenly busy.
  template <bool Fine>
  TOPICCOMMENT_INLINE void screen_by_codes(std::span<GroupBounds> groups, const CodeBound& bound,
                                           const CodesView& codes) {
    constexpr std::size_t ahead = 4;
    std::array<GroupBounds*, queue_size> chosen;
    std::size_t count = 0;
    for (GroupBounds& group : groups) {
      chosen[count] = &group;
      // One row is scored sooner than its group's fine codes are read.
      count += !Fine || (group.alive & (group.alive - 1)) != 0;
    }
    for (std::size_t i = 0; i < std::min(count, ahead); ++i) {
      prefetch(codes.codes.row(chosen[i]->row / group_rows), codes.codes.cols);
      prefetch(&codes.errors[chosen[i]->row]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t later_row = chosen[std::min(i + ahead, count - 1)]->row;
      screen_dense<S, Fine>(bound, codes, threshold(chosen[i]->row), later_row, *chosen[i]);
    }
  }

  const MaskedRows& part_;
  const ScreensView& screens_;
  const QueryPlan& plan_;
  QueryView query_;
  const QueryBounds& bounds_;
  SharedTopK& best_;
  Rescorer& rescorer_;
  std::uint16_t* posting_sums_;
  std::size_t queued_ = 0;
  std::array<GroupBounds, queue_size> queue_;
};

}  // namespace topiccomment::detail::cpu
