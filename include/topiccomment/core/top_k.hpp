#pragma once

// The rules of scoring and ordering that every device shares.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "topiccomment/core/hit.hpp"
#include "topiccomment/core/host_device.hpp"

namespace topiccomment::detail {

/// The options of `count` of the queries, from `first`.
inline SearchOptions for_queries(SearchOptions options, std::size_t first, std::size_t count) {
  if (!options.min_scores.empty()) options.min_scores = options.min_scores.subspan(first, count);
  return options;
}

/// Higher scores first; ties go to the row inserted first.
inline bool ranks_before(const Hit& a, const Hit& b) {
  return a.score > b.score || (a.score == b.score && a.row < b.row);
}

/// The score that counts. A product of two floats is exact in double, so fused and unfused
/// arithmetic agree, and with one fixed order of sums every device gets the same bits.
TOPICCOMMENT_HOST_DEVICE inline float exact_dot(const float* a, const float* b, std::size_t size) {
  constexpr std::size_t lanes = 8;
  double sums[lanes] = {};
  std::size_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      sums[lane] += static_cast<double>(a[i + lane]) * static_cast<double>(b[i + lane]);
    }
  }
  double total =
      ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
  for (; i < size; ++i) total += static_cast<double>(a[i]) * static_cast<double>(b[i]);
  return static_cast<float>(total);
}

/// Sorts `hits`, best first, and keeps at most `k`.
inline void keep_best(std::vector<Hit>& hits, std::size_t k) {
  std::sort(hits.begin(), hits.end(), ranks_before);
  hits.resize(std::min(k, hits.size()));
}

/// The best k >= 1 hits so far, in a heap with the worst on top.
class TopK {
 public:
  explicit TopK(std::size_t k) : k_(k) {}

  /// No score below this can enter.
  float threshold() const {
    return heap_.size() < k_ ? -std::numeric_limits<float>::infinity() : heap_.front().score;
  }

  void offer(Hit hit) {
    if (heap_.size() == k_) {
      if (!ranks_before(hit, heap_.front())) return;
      std::pop_heap(heap_.begin(), heap_.end(), ranks_before);
      heap_.pop_back();
    }
    heap_.push_back(hit);
    std::push_heap(heap_.begin(), heap_.end(), ranks_before);
  }

  std::span<const Hit> unsorted() const { return heap_; }

 private:
  std::size_t k_;
  std::vector<Hit> heap_;
};

}  // namespace topiccomment::detail
