#pragma once

// Exact scores for the few rows that pass the screens. Those lie far apart, so they are gathered
// first, and each step sends for what the next will read.

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <span>
#include <utility>

#include "topiccomment/cpu/prefetch.hpp"
#include "topiccomment/cpu/search/query_plan.hpp"
#include "topiccomment/cpu/simd.hpp"

namespace topiccomment::detail::cpu {

/// One query's best hits so far, which all threads add to.
class SharedTopK {
 public:
  /// `floor` is a score that k rows are known to reach.
  explicit SharedTopK(std::size_t k, float floor = no_match)
      : best_(k), threshold_(std::max(floor, std::numeric_limits<float>::lowest())) {}

  /// No score below this can enter. It is above `no_match`.
  float threshold() const { return threshold_.load(std::memory_order_relaxed); }

  /// One copy serves every instruction set. It is flattened so that its comparisons are inlined.
  [[gnu::noinline, gnu::flatten]] void offer(std::span<const Hit> hits) {
    if (hits.empty()) return;
    const std::lock_guard lock(mutex_);
    for (const Hit& hit : hits) best_.offer(hit);
    if (best_.threshold() > threshold())
      threshold_.store(best_.threshold(), std::memory_order_relaxed);
  }

  /// In no order, once the threads are done.
  std::span<const Hit> hits() const { return best_.unsorted(); }

 private:
  std::mutex mutex_;
  TopK best_;
  std::atomic<float> threshold_;
};

/// For one query and one segment, whose first row has the number `first_row` in the hits.
class Rescorer {
 public:
  Rescorer(InstructionSet instructions, const ScoredRows& segment, std::size_t first_row,
           const QueryPlan& plan, SharedTopK& best)
      : instructions_(instructions),
        rows_(segment.rows),
        families_(segment.screens.families),
        first_row_(first_row),
        plan_(plan),
        query_(plan.matched.view()),
        best_(best) {}

  /// A row that passed the screens, with its posting sum and the most that its vector adds.
  TOPICCOMMENT_INLINE void add(std::size_t row, std::uint64_t posting_sum, float dense_bound) {
    prefetch(&rows_.starts[row]);
    if (posting_sum == 0) prefetch(&families_[row]);
    waiting_[count_++] = {static_cast<std::uint32_t>(row), dense_bound,
                          posting_sum * plan_.bounds.postings.term_sum_unit};
  }

  /// A row of which nothing is known. A Rescorer takes rows of one of the two kinds.
  TOPICCOMMENT_INLINE void add(std::size_t row) {
    prefetch(&rows_.starts[row]);
    waiting_[count_++] = {static_cast<std::uint32_t>(row), plan_.true_ceiling, 0};
    screened_ = false;
  }

  /// Whether it must be flushed before another group's rows are added.
  bool is_full() const { return count_ + group_rows > capacity; }

  /// Scores the rows that were added, and offers those that may be among the best. Its callers
  /// share one copy for each instruction set.
  [[gnu::noinline]] void flush() {
    run_floats(instructions_, [this]<Simd S>(S /*set*/) { score_waiting(); });
  }

 private:
  static constexpr std::size_t capacity = 2 * group_rows;

  struct Waiting {
    std::uint32_t row;
    float dense_bound;
    std::uint64_t terms;  ///< A bound on its `term_sum`: at first, only on its postings' part.
  };

  struct Family {
    std::size_t first_row = std::numeric_limits<std::size_t>::max();
    float score = 0;
  };

  bool has_terms() const { return !plan_.matched.terms().empty(); }

  TOPICCOMMENT_INLINE void score_waiting() {
    threshold_ = best_.threshold();
    const float least = screened_ ? threshold_ - plan_.slack : threshold_;
    found_ = 0;
    keep_if([&](const Waiting& waiting) {
      const std::size_t row = waiting.row;
      if (screened_ && !plan_.approximate && waiting.terms == 0 && families_[row] != row) {
        note(row, family_score(row));
        return false;
      }
      if (has_terms()) prefetch(rows_.terms.row(rows_.starts[row]), 192);
      if (query_.bias != nullptr) prefetch(&query_.bias[row]);
      if (query_.source_scores != nullptr) {
        prefetch(&rows_.threads[row]);
        prefetch(&rows_.source_shares[row]);
      }
      return true;
    });
    keep_if([&](Waiting& waiting) {
      const std::size_t row = waiting.row;
      waiting.terms += screened_ ? frequent_sum(row) : term_sum(rows_, query_, row);
      const float own_bound = sparse_score(query_, row, waiting.terms) + waiting.dense_bound;
      if (with_source(rows_, query_, row, own_bound) < least) return false;
      if (query_.dense == nullptr) return true;
      prefetch(rows_.dense.row(row), std::min<std::size_t>(2 * query_.dimensions + 56, 1024));
      prefetch(&rows_.dense_scales[row]);
      return true;
    });
    // A score never falls as its term sum rises, so a bound on that gives a bound on the score.
    for (const Waiting& waiting : std::span(waiting_).first(std::exchange(count_, 0))) {
      const float bound = exact_score(rows_, query_, waiting.row, waiting.terms);
      if (bound >= least) note(waiting.row, screened_ ? score(waiting.row) : bound);
    }
    best_.offer(std::span(hits_).first(found_));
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

  TOPICCOMMENT_INLINE float score(std::size_t row) const {
    return exact_score(rows_, query_, row, term_sum(rows_, query_, row));
  }

  /// The part of the `term_sum` from terms that have bitmaps. They come first, and need no hashing.
  TOPICCOMMENT_INLINE std::uint64_t frequent_sum(std::size_t row) const {
    if (!has_terms()) return 0;
    const std::span<const std::uint32_t> weights = plan_.frequent_weights;
    std::uint64_t sum = 0;
    std::size_t id = 0;
    const std::uint32_t* const end = rows_.terms.row(rows_.starts[row + 1]);
    for (const std::uint32_t* at = rows_.terms.row(rows_.starts[row]); at != end; ++at) {
      id += *at >> 16;
      if (id >= weights.size()) break;
      sum += std::uint64_t{weights[id]} * (*at & full_weight);
    }
    return sum;
  }

  TOPICCOMMENT_INLINE float family_score(std::size_t row) {
    Family& known = recent_families_[families_[row] % recent_families_.size()];
    if (known.first_row != families_[row]) known = {families_[row], score(row)};
    return known.score;
  }

  InstructionSet instructions_;
  const RowsView& rows_;
  Column<std::uint32_t> families_;
  std::size_t first_row_;
  const QueryPlan& plan_;
  QueryView query_;
  SharedTopK& best_;
  bool screened_ = true;
  float threshold_ = no_match;
  std::size_t count_ = 0;
  std::size_t found_ = 0;
  std::array<Waiting, capacity> waiting_;
  std::array<Hit, capacity> hits_;
  std::array<Family, 32> recent_families_{};
};

}  // namespace topiccomment::detail::cpu
