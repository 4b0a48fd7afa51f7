#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "topiccomment/index/row_filter.hpp"

namespace topiccomment::detail {

/// What the searches of one segment keep: its verified rows, and its latest masks. A GPU's copies
/// go with those. Safe from many threads.
class SegmentCache {
 public:
  /// Both throw FileError.
  std::shared_ptr<const ScoredRows> rows(const Segment& segment) {
    const std::lock_guard lock(mutex_);
    if (!rows_) rows_ = std::make_shared<const ScoredRows>(segment.searchable_rows());
    return rows_;
  }

  MaskedRows masked(const IndexPart& part, std::size_t edits, const RowFilter& filter) {
    if (const auto known = find(edits, filter)) return *known;
    MaskedRows made{rows(*part.segment)};
    made.mask = make_mask(part, *made.segment, filter);
    const std::lock_guard lock(mutex_);
    masks_.push_front({edits, filter, made.mask});
    if (masks_.size() > most_masks) masks_.pop_back();
    return made;
  }

  /// `edits` stands for the part's removed rows and its comments.
  std::optional<MaskedRows> find(std::size_t edits, const RowFilter& filter) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(masks_, [&](const CachedMask& cached) {
      return cached.edits == edits && cached.filter == filter;
    });
    if (found == masks_.end()) return std::nullopt;
    masks_.splice(masks_.begin(), masks_, found);
    return MaskedRows{rows_, found->mask};
  }

 private:
  static constexpr std::size_t most_masks = 32;

  struct CachedMask {
    std::size_t edits;
    RowFilter filter;
    std::shared_ptr<const RowMask> mask;
  };

  std::mutex mutex_;
  std::shared_ptr<const ScoredRows> rows_;
  std::list<CachedMask> masks_;  ///< The last used first.
};

}  // namespace topiccomment::detail
