#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "topiccomment/commenter/suggestion.hpp"
#include "topiccomment/io/index_folder.hpp"
#include "topiccomment/search/hybrid_search.hpp"
#include "topiccomment/search/vector_index.hpp"

namespace topiccomment::detail {

/// A segment less its removals. What a scorer reads is verified at its first search.
template <Device D>
class SearchableSegment {
 public:
  using Results = std::vector<std::vector<Hit>>;

  SearchableSegment(Segment opened, std::vector<std::size_t> removed_rows, std::size_t first)
      : segment(std::move(opened)), removed(std::move(removed_rows)), first_row(first) {}

  /// It may leave out hits below a query's floor.
  Results search(const D& device, std::span<const HybridQuery> queries, Scorer scorer,
                 std::size_t k, std::span<const float> floors) {
    for (const HybridQuery& query : queries)
      require_intact(query.vector.empty() || query.vector.size() == segment.shape().cols,
                     segment.file().source(), "its vectors do not fit the model");
    if (scorer == Scorer::topic) return search_topics(device, queries, k);
    HybridPool pool = hybrid_pool();
    if (scorer == Scorer::lexical) pool.bias = {};
    return hybrid_search(device.host_threads(), pool, queries, k, floors);
  }

  const Segment segment;
  const std::vector<std::size_t> removed;
  const std::size_t first_row;

 private:
  Results search_topics(const D& device, std::span<const HybridQuery> queries, std::size_t k) {
    std::vector<float> vectors;
    std::vector<std::size_t> known;  // only these are searched: a blank ties with every row
    for (std::size_t q = 0; q < queries.size(); ++q) {
      if (!queries[q].vector.empty()) known.push_back(q);
      vectors.insert(vectors.end(), queries[q].vector.begin(), queries[q].vector.end());
    }
    Results found =
        topic_index(device).search({vectors.data(), known.size(), segment.shape().cols}, {.k = k});
    Results results(queries.size());
    for (std::size_t i = 0; i < known.size(); ++i) results[known[i]] = std::move(found[i]);
    return results;
  }

  std::vector<std::uint8_t> live_rows() const {
    const auto suggestible = segment.suggestible();
    std::vector<std::uint8_t> mask(suggestible.begin(), suggestible.end());
    for (const std::size_t row : removed) mask[row] = 0;
    return mask;
  }

  const HybridPool& hybrid_pool() {
    const std::lock_guard lock(mutex_);
    if (hybrid_) return *hybrid_;
    hybrid_mask_ = live_rows();
    hybrid_.emplace(segment.hybrid_pool()).mask = hybrid_mask_;
    return *hybrid_;
  }

  const VectorIndex<D>& topic_index(const D& device) {
    const std::lock_guard lock(mutex_);
    if (topics_) return *topics_;
    topic_mask_ = live_rows();
    std::ranges::transform(topic_mask_, segment.has_vector(), topic_mask_.begin(),
                           std::logical_and{});
    PoolView pool = segment.topic_pool();
    pool.mask = topic_mask_.data();
    return topics_.emplace(device, pool);
  }

  std::mutex mutex_;
  std::vector<std::uint8_t> hybrid_mask_;
  std::vector<std::uint8_t> topic_mask_;
  std::optional<HybridPool> hybrid_;
  std::optional<VectorIndex<D>> topics_;
};

/// Searches several segments as one pool, whose rows are numbered in the order of insertion.
template <Device D>
class CommentPool {
 public:
  explicit CommentPool(D device) : device_(std::move(device)) {}

  void add(Segment segment, std::vector<std::size_t> removed = {}) {
    const std::size_t rows = segment.shape().rows;
    parts_.push_back(std::make_unique<Part>(std::move(segment), std::move(removed), rows_));
    rows_ += rows;
  }

  /// How many comments it holds.
  std::size_t size() const {
    std::size_t removed = 0;
    for (const auto& part : parts_) removed += part->removed.size();
    return rows_ - removed;
  }

  std::vector<std::vector<Hit>> search(std::span<const HybridQuery> queries, Scorer scorer,
                                       std::size_t k) const {
    std::vector<std::vector<Hit>> best(queries.size());
    std::vector<float> floors(queries.size(), no_match);
    for (const auto& part : parts_) {
      const auto found = part->search(device_, queries, scorer, k, floors);
      for (std::size_t q = 0; q < queries.size(); ++q) {
        for (const Hit& hit : found[q]) best[q].push_back({part->first_row + hit.row, hit.score});
        keep_best(best[q], k);
        if (k > 0 && best[q].size() == k) floors[q] = best[q].back().score;
      }
    }
    return best;
  }

  Suggestion suggestion(Hit hit) const {
    const Part& part = **std::prev(std::ranges::upper_bound(parts_, hit.row, {}, &Part::first_row));
    return {part.segment.comment(hit.row - part.first_row), hit.score};
  }

  void write(IndexFolderWriter& folder) const {
    for (const auto& part : parts_) {
      part->segment.file().verify_all();  // a copy must not spread damage
      folder.add(part->segment, part->removed);
    }
  }

 private:
  using Part = SearchableSegment<D>;

  D device_;
  std::vector<std::unique_ptr<Part>> parts_;
  std::size_t rows_ = 0;
};

}  // namespace topiccomment::detail
