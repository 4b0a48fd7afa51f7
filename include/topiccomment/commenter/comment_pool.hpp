#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "topiccomment/index/index_contents.hpp"
#include "topiccomment/search/hybrid_search.hpp"
#include "topiccomment/search/vector_index.hpp"

namespace topiccomment::detail {

using RowMask = std::vector<std::uint8_t>;  ///< 1 for a row that may be found; empty if all may.
using HitLists = std::vector<std::vector<Hit>>;

/// A row that was hit.
struct Candidate {
  Comment comment;
  std::vector<float> vector;  ///< Empty unless it was asked for.
};

/// A segment with what its searches keep: verified views, and a GPU's copy.
template <Device D>
class SearchableSegment {
 public:
  explicit SearchableSegment(SharedSegment opened) : segment(std::move(opened)) {}

  /// Verifies what the scorer reads, once.
  void verify(Scorer scorer) {
    const std::lock_guard lock(mutex_);
    if (scorer == Scorer::topic && !topic_pool_) topic_pool_ = segment->topic_pool();
    if (scorer != Scorer::topic && !hybrid_pool_) hybrid_pool_ = segment->hybrid_pool();
  }

  /// After `verify`. It may leave out hits below a query's floor.
  HitLists search(const D& device, std::span<const HybridQuery> queries, Scorer scorer,
                  std::size_t k, const RowMask& mask, std::span<const float> floors) {
    for (const HybridQuery& query : queries)
      require_intact(query.vector.empty() || query.vector.size() == segment->dimensions(),
                     segment->file().source(), "its vectors do not fit the model");
    if (scorer == Scorer::topic) return search_topics(device, queries, k, mask, floors);
    HybridPool pool = *hybrid_pool_;
    pool.mask = mask;
    if (scorer == Scorer::lexical) pool.bias = {};
    return hybrid_search(device.host_threads(), pool, queries, k, floors);
  }

  const SharedSegment segment;

 private:
  HitLists search_topics(const D& device, std::span<const HybridQuery> queries, std::size_t k,
                         RowMask mask, std::span<const float> floors) {
    std::vector<float> vectors;
    std::vector<float> least;
    std::vector<std::size_t> known;  // only these are searched: a blank ties with every row
    for (std::size_t q = 0; q < queries.size(); ++q) {
      if (queries[q].vector.empty()) continue;
      known.push_back(q);
      least.push_back(floors[q]);
      vectors.insert(vectors.end(), queries[q].vector.begin(), queries[q].vector.end());
    }
    HitLists results(queries.size());
    if (known.empty()) return results;
    for (std::size_t row = 0; row < mask.size(); ++row) mask[row] &= topic_pool_->mask[row];
    HitLists found =
        topic_index(device).search({vectors.data(), known.size(), segment->dimensions()},
                                   {.k = k, .mask = mask, .min_scores = least});
    for (std::size_t i = 0; i < known.size(); ++i) results[known[i]] = std::move(found[i]);
    return results;
  }

  const VectorIndex<D>& topic_index(const D& device) {
    const std::lock_guard lock(mutex_);
    return topic_index_ ? *topic_index_ : topic_index_.emplace(device, *topic_pool_);
  }

  std::mutex mutex_;
  std::optional<HybridPool> hybrid_pool_;
  std::optional<Pool> topic_pool_;
  std::optional<VectorIndex<D>> topic_index_;
};

/// An index at one moment, searched as one pool whose rows are numbered in the order of insertion.
/// It never changes: an update makes a new one.
template <Device D>
class CommentPool {
 public:
  using Masks = std::vector<RowMask>;  ///< One for each segment.

  /// It shares what `older`, if given, has prepared for segments that both hold.
  CommentPool(D device, IndexContents contents, const CommentPool* older = nullptr)
      : device_(std::move(device)), contents_(std::move(contents)) {
    for (const IndexPart& part : contents_.parts) {
      auto kept = older != nullptr ? older->searchable(part.segment) : nullptr;
      segments_.push_back(kept ? kept : std::make_shared<SearchableSegment<D>>(part.segment));
      first_rows_.push_back(first_rows_.back() + part.segment->rows());
    }
  }

  const IndexContents& contents() const { return contents_; }
  /// Removed ones included.
  std::size_t rows() const { return first_rows_.back(); }

  /// Masks that hide the removed rows.
  Masks live_rows() const {
    Masks masks;
    for (const IndexPart& part : contents_.parts) {
      RowMask& mask = masks.emplace_back(part.removed.empty() ? 0 : part.segment->rows(), 1);
      for (const std::size_t row : part.removed) mask[row] = 0;
    }
    return masks;
  }

  /// Also hides the rows that `passes` turns down.
  template <std::predicate<const Segment&, std::size_t> Passes>
  void narrow(Masks& masks, const Passes& passes) const {
    for (std::size_t s = 0; s < masks.size(); ++s) {
      const Segment& segment = *segments_[s]->segment;
      masks[s].resize(segment.rows(), 1);
      for (std::size_t row = 0; row < segment.rows(); ++row)
        masks[s][row] = masks[s][row] != 0 && passes(segment, row);
    }
  }

  HitLists search(std::span<const HybridQuery> queries, Scorer scorer, std::size_t k,
                  const Masks& masks) const {
    device_.host_threads().for_tiles(segments_.size(), 1,
                                     [&](Tile tile) { segments_[tile.index]->verify(scorer); });
    HitLists best(queries.size());
    std::vector<float> floors(queries.size(), no_match);
    for (std::size_t s = 0; s < segments_.size(); ++s) {
      const HitLists found = segments_[s]->search(device_, queries, scorer, k, masks[s], floors);
      for (std::size_t q = 0; q < queries.size(); ++q) {
        for (const Hit& hit : found[q]) best[q].push_back({first_rows_[s] + hit.row, hit.score});
        keep_best(best[q], k);
        if (k > 0 && best[q].size() == k) floors[q] = best[q].back().score;
      }
    }
    return best;
  }

  /// The first of `upcoming`. The rest serve a pool that gains by reading ahead.
  Candidate read(std::span<const Hit> upcoming, bool with_vector) const {
    const auto s = static_cast<std::size_t>(
        std::ranges::upper_bound(first_rows_, upcoming.front().row) - first_rows_.begin() - 1);
    const Segment& segment = *segments_[s]->segment;
    const std::size_t row = upcoming.front().row - first_rows_[s];
    const std::span<const float> vector =
        with_vector ? segment.vector(row) : std::span<const float>();
    return {segment.comment(row), {vector.begin(), vector.end()}};
  }

 private:
  std::shared_ptr<SearchableSegment<D>> searchable(const SharedSegment& segment) const {
    const auto found = std::ranges::find(segments_, segment, &SearchableSegment<D>::segment);
    return found == segments_.end() ? nullptr : *found;
  }

  D device_;
  IndexContents contents_;
  std::vector<std::shared_ptr<SearchableSegment<D>>> segments_;
  std::vector<std::size_t> first_rows_{0};
};

}  // namespace topiccomment::detail
