#pragma once

// Exact scores for the few rows that pass the screens. Those lie far apart, so they are gathered
// first, and each step sends for what the next will read.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <span>
#include <vector>

#include "topiccomment/core/score/search.hpp"

namespace topiccomment::detail::cpu {

/// One query's best hits so far, which all threads add to.
class SharedTopK {
 public:
  /// `floor` is a score that k rows are known to reach.
  explicit SharedTopK(std::size_t k, float floor = no_match)
      : best_(k), threshold_(std::max(floor, std::numeric_limits<float>::lowest())) {}

  /// No score below this can enter. It is above `no_match`.
  float threshold() const { return threshold_.load(std::memory_order_relaxed); }

  void offer(std::span<const Hit> hits) {
    if (hits.empty()) return;
    const std::lock_guard lock(mutex_);
    for (const Hit& hit : hits) best_.offer(hit);
    if (best_.threshold() > threshold())
      threshold_.store(best_.threshold(), std::memory_order_relaxed);
  }

  /// Once the threads are done.
  std::vector<Hit> sorted() const {
    std::vector<Hit> hits(best_.unsorted().begin(), best_.unsorted().end());
    keep_best(hits, hits.size());
    return hits;
  }

 private:
  std::mutex mutex_;
  TopK best_;
  std::atomic<float> threshold_;
};

/// For one query and one segment, whose first row has the number `first_row` in the hits.
class Rescorer {
 public:
  Rescorer(const ScoredRows& segment, std::size_t first_row, const QueryView& query,
           SharedTopK& best)
      : rows_(segment.rows),
        families_(segment.screens.families),
        first_row_(first_row),
        query_(query),
        best_(best) {}

  /// `dense_bound` is the most that the row's dense part adds. `by_family` says that no posting of
  /// the query reaches the row.
  TOPICCOMMENT_INLINE void add(std::size_t row, float dense_bound, bool by_family) {
    __builtin_prefetch(&rows_.starts[row]);
    if (by_family) __builtin_prefetch(&families_[row]);
    waiting_[count_++] = {static_cast<std::uint32_t>(row), dense_bound, by_family, 0};
  }

  /// Whether it must be flushed before another group's rows are added.
  bool is_full() const { return count_ + group_rows > capacity; }

  /// Scores the rows that were added, and offers those that may be among the best.
  TOPICCOMMENT_INLINE void flush() {
    threshold_ = best_.threshold();
    found_ = 0;
    keep_if([&](Waiting& waiting) {
      if (waiting.by_family && families_[waiting.row] != waiting.row) {
        note(waiting.row, family_score(waiting.row));
        return false;
      }
      fetch(rows_.terms.row(rows_.starts[waiting.row]), 160);
      if (query_.bias != nullptr) __builtin_prefetch(&query_.bias[waiting.row]);
      return true;
    });
    keep_if([&](Waiting& waiting) {
      waiting.terms = term_sum(rows_, query_, waiting.row);
      if (sparse_score(query_, waiting.row, waiting.terms) + waiting.dense_bound < threshold_)
        return false;
      if (query_.dense == nullptr) return true;
      fetch(rows_.dense.row(waiting.row), std::min<std::size_t>(2 * rows_.dense.cols + 56, 512));
      __builtin_prefetch(&rows_.dense_scales[waiting.row]);
      return true;
    });
    for (const Waiting& waiting : std::span(waiting_).first(std::exchange(count_, 0)))
      note(waiting.row, exact_score(rows_, query_, waiting.row, waiting.terms));
    best_.offer(std::span(hits_).first(found_));
  }

 private:
  static constexpr std::size_t capacity = 2 * group_rows;

  struct Waiting {
    std::uint32_t row;
    float dense_bound;
    bool by_family;
    std::uint64_t terms;
  };

  struct Family {
    std::uint32_t first_row = std::numeric_limits<std::uint32_t>::max();
    float score = 0;
  };

  TOPICCOMMENT_INLINE static void fetch(const void* from, std::size_t bytes) {
    for (std::size_t at = 0; at < bytes; at += 64)
      __builtin_prefetch(static_cast<const char*>(from) + at);
  }

  template <std::predicate<Waiting&> Keep>
  TOPICCOMMENT_INLINE void keep_if(const Keep& keep) {
    for (Waiting& waiting : std::span(waiting_).first(std::exchange(count_, 0))) {
      if (keep(waiting)) waiting_[count_++] = waiting;
    }
  }

  TOPICCOMMENT_INLINE void note(std::size_t row, float score) {
    if (score >= threshold_) hits_[found_++] = {first_row_ + row, score};
  }

  TOPICCOMMENT_INLINE float family_score(std::size_t row) {
    Family& known = recent_families_[families_[row] % recent_families_.size()];
    if (known.first_row != families_[row])
      known = {families_[row], exact_score(rows_, query_, row, term_sum(rows_, query_, row))};
    return known.score;
  }

  const RowsView& rows_;
  Column<std::uint32_t> families_;
  std::size_t first_row_;
  QueryView query_;
  SharedTopK& best_;
  float threshold_ = no_match;
  std::size_t count_ = 0;
  std::size_t found_ = 0;
  std::array<Waiting, capacity> waiting_;
  std::array<Hit, capacity> hits_;
  std::array<Family, 32> recent_families_{};
};

}  // namespace topiccomment::detail::cpu
