#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/index/row_filter.hpp"
#include "topiccomment/search/score_search.hpp"

namespace topiccomment::detail {

/// A row that was hit.
struct Candidate {
  Comment comment;
  std::vector<float> vector;  ///< Empty unless it was asked for.
  bool withdrawn = false;     ///< The snapshot's successor no longer holds it.
};

/// Each segment's rows with their mask: what a search runs over.
using SearchScope = std::vector<MaskedRows>;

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

/// An index at one moment, searched as one pool whose rows are numbered in the order of insertion.
/// It never changes: an update makes a new one.
template <Device D>
class Snapshot {
 public:
  /// It shares what `older`, if given, has prepared for segments that both hold. A `successor` is
  /// what the folder holds since it moved to another model. That cannot be searched with this one,
  /// but it tells which comments have been removed or replaced.
  Snapshot(D device, IndexContents contents, const Snapshot* older = nullptr,
           std::optional<IndexContents> successor = {})
      : device_(std::move(device)),
        contents_(std::move(contents)),
        successor_(std::move(successor)) {
    std::size_t staying = 0;
    for (const IndexPart& part : contents_.parts) {
      first_rows_.push_back(first_rows_.back() + part.segment->rows());
      Kept& kept = kept_.emplace_back();
      for (std::size_t s = 0; older != nullptr && s < older->kept_.size(); ++s) {
        const IndexPart& before = older->contents_.parts[s];
        if (before.segment != part.segment) continue;
        const bool edited = before.removed != part.removed || before.comments != part.comments;
        kept = {older->kept_[s].cache, older->kept_[s].edits + edited};
        staying += std::min(before.size(), part.size());
        break;
      }
    }
    if (older == nullptr) return;
    const std::size_t gone = older->contents_.size() - staying;
    changes_ = older->changes_ + gone + (contents_.size() - staying);
  }

  const IndexContents& contents() const { return contents_; }
  bool is_superseded() const { return successor_.has_value(); }
  /// The comments that the index holds now, for whatever needs no score.
  const IndexContents& latest() const { return successor_ ? *successor_ : contents_; }
  /// Removed ones included.
  std::size_t rows() const { return first_rows_.back(); }
  /// How many rows have come or gone since the first snapshot of its line.
  std::size_t changes() const { return changes_; }

  /// The rows that are not removed and pass `filter`. Throws FileError.
  SearchScope scope(RowFilter filter) const {
    if (successor_) filter.distinct = false;  // the first of some copies may be withdrawn
    SearchScope masked;
    for (const auto& [cache, edits] : kept_)
      masked.push_back(cache->find(edits, filter).value_or(MaskedRows{}));
    if (std::ranges::all_of(masked, [](const MaskedRows& part) { return part.segment != nullptr; }))
      return masked;
    device_.host_threads().for_tiles(masked.size(), 1, [&](Tile tile) {
      const std::size_t s = tile.index;
      masked[s] = kept_[s].cache->masked(contents_.parts[s], kept_[s].edits, filter);
    });
    return masked;
  }

  /// Also hides the rows that `passes` turns down.
  template <std::predicate<const Comment&> Passes>
  void narrow(SearchScope& scope, const Passes& passes) const {
    for (std::size_t s = 0; s < scope.size(); ++s) {
      const StoredComments& comments = contents_.parts[s].comments;
      const auto narrowed = std::make_shared<RowMask>(comments.rows());
      if (scope[s].mask) narrowed->words = scope[s].mask->words;
      for (std::size_t row = 0; row < comments.rows(); ++row) {
        if (narrowed->allows(row) && !passes(comments.comment(row))) narrowed->hide(row);
      }
      scope[s].mask = narrowed;
    }
  }

  /// `search` is over a scope of this snapshot. Throws FileError.
  HitLists search(const ScoreSearch& search) const {
    for (std::size_t s = 0; s < search.segments.size(); ++s) {
      for (const Query& query : search.queries) {
        require_intact(search.segments[s].segment->serves(query),
                       contents_.parts[s].segment->file().source(),
                       "its vectors or biases do not fit the model");
      }
    }
    return best_rows(device_, search);
  }

  /// The first of `upcoming`. The rest serve a snapshot that gains by reading ahead.
  Candidate read(std::span<const Hit> upcoming, bool with_vector) const {
    const auto s = static_cast<std::size_t>(
        std::ranges::upper_bound(first_rows_, upcoming.front().row) - first_rows_.begin() - 1);
    const IndexPart& part = contents_.parts[s];
    const std::size_t row = upcoming.front().row - first_rows_[s];
    Candidate candidate{part.comments.comment(row), {}};
    candidate.withdrawn =
        successor_ && successor_->comment(candidate.comment.id) != candidate.comment;
    if (with_vector) {
      const RowsView rows = kept_[s].cache->rows(*part.segment)->rows;
      candidate.vector.resize(rows.dense.cols);
      read_vector(rows, row, candidate.vector.data());
    }
    return candidate;
  }

 private:
  struct Kept {
    std::shared_ptr<SegmentCache> cache = std::make_shared<SegmentCache>();
    std::size_t edits = 0;  ///< Rises whenever the segment's removed rows or comments change.
  };

  D device_;
  IndexContents contents_;
  std::optional<IndexContents> successor_;
  std::vector<Kept> kept_;
  std::vector<std::size_t> first_rows_{0};
  std::size_t changes_ = 0;
};

}  // namespace topiccomment::detail
