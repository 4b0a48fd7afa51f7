#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <limits>
#include <mutex>
#include <span>
#include <vector>

#include "topiccomment/core/thread_pool.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/cpu/instruction_set.hpp"
#include "topiccomment/cpu/search/coded_query.hpp"

namespace topiccomment::detail::cpu {

/// One query's best hits so far. All threads share them, so each screens by the best threshold.
struct SharedBest {
  TopK hits{1};
  std::atomic<float> threshold = -std::numeric_limits<float>::infinity();
  std::mutex mutex;

  void offer(Hit hit) {
    if (hit.score < threshold.load(std::memory_order_relaxed)) return;
    const std::lock_guard lock(mutex);
    hits.offer(hit);
    threshold.store(std::max(threshold.load(), hits.threshold()), std::memory_order_relaxed);
  }

  /// What a bound must reach: the threshold, less a margin for the rounding of scores.
  double limit() const {
    const double score = threshold.load(std::memory_order_relaxed);
    return score - 0x1p-21 * std::abs(score) - std::numeric_limits<float>::min();
  }
};

/// Some queries against one pool: what its threads share.
struct Pass {
  Pass(ThreadPool& threads, InstructionSet set, const SketchedVectors& searched,
       MatrixView<const float> asked, const SearchOptions& wanted,
       Allowance allowed = Allowance::worst_case)
      : instructions(set),
        pool(searched),
        queries(asked),
        options(wanted),
        allowance(allowed),
        coded(queries.rows),
        best(queries.rows) {
    threads.for_tiles(queries.rows, 16, [&](Tile tile) {
      const DenormalGuard exact(Denormals::keep);
      for (std::size_t q = tile.begin; q < tile.end; ++q)
        coded[q] = CodedQuery(pool.sketch, queries.slice(q, 1).elements(), allowance);
    });
    forget_hits();
    for (std::size_t q = 0; q < options.min_scores.size(); ++q)
      best[q].threshold = options.min_scores[q];
  }

  /// Keeps only the thresholds, so that rows can be visited again.
  void forget_hits() {
    for (SharedBest& one : best) one.hits = TopK(options.k);
  }

  void write(std::span<std::vector<Hit>> results) const {
    for (std::size_t q = 0; q < best.size(); ++q) {
      results[q].assign(best[q].hits.unsorted().begin(), best[q].hits.unsorted().end());
      keep_best(results[q], options.k);
    }
  }

  InstructionSet instructions;
  const SketchedVectors& pool;
  MatrixView<const float> queries;
  SearchOptions options;
  Allowance allowance;
  std::vector<CodedQuery> coded;
  std::vector<SharedBest> best;
};

}  // namespace topiccomment::detail::cpu
