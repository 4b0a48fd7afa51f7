#pragma once

// The host's side of selection, for both searches: pages of hits, and retries after an overflow.

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "../search_rounds.cuh"
#include "context.cuh"

namespace topiccomment::detail::cuda {

/// The hits of one batch of queries in one part of a pool.
class HitPages {
 public:
  /// Queues one attempt at a page.
  using Search = std::function<void(const Selection&, Start)>;

  /// `states` has one for each query, and may have more. Of those, only a screen's scale and slack
  /// need be set.
  HitPages(Context& context, std::vector<QueryState> states, Search search)
      : context_(context), states_(std::move(states)), search_(std::move(search)) {}

  /// Appends each query's best `k` hits, with rows numbered from `first_row`.
  void append(std::size_t k, std::size_t first_row, std::span<std::vector<Hit>> results) {
    for (std::size_t q = 0; q < results.size(); ++q)
      states_[q].ceiling = std::numeric_limits<Key>::max();
    for (std::size_t left = k; left > 0;) {
      const std::size_t page = std::min<std::size_t>(left, most_hits);
      left = next_page(page, first_row, results) ? left - page : 0;
    }
  }

 private:
  /// Returns whether any query may have more hits.
  bool next_page(std::size_t k, std::size_t first_row, std::span<std::vector<Hit>> results) {
    Matrix<Key> keys(results.size(), k + 1);
    bool overflowed = attempt(Start::afresh, keys);
    while (overflowed) overflowed = attempt(Start::from_floors, keys);

    bool more = false;
    for (std::size_t q = 0; q < results.size(); ++q) {
      for (std::size_t i = 0; i < k && keys(q, i) != 0; ++i) {
        const Hit hit = key_hit(keys(q, i));
        results[q].push_back({first_row + hit.row, hit.score});
      }
      states_[q].ceiling = keys(q, k - 1);
      more = more || keys(q, k - 1) != 0;
    }
    return more;
  }

  /// Starts each query just below the k-th of `keys`, if it has one, and overwrites them. Returns
  /// whether a list overflowed.
  bool attempt(Start start, Matrix<Key>& keys) {
    const std::size_t k = keys.cols() - 1;
    for (std::size_t q = 0; q < keys.rows(); ++q) {
      const Key last = keys(q, k - 1);
      states_[q].floor = last == 0 ? 0 : last - 1;
      states_[q].screen.threshold =
          last == 0 ? -std::numeric_limits<float>::infinity() : key_hit(last).score;
    }
    SearchScratch& scratch = context_.search;
    const Selection selection{
        send<QueryState>(context_, scratch.states, states_),
        scratch.candidates.reserve(context_.memory(), keys.rows() * most_candidates),
        {scratch.results.reserve(context_.memory(), keys.view().size()), keys.rows(), keys.cols()}};
    search_(selection, start);
    context_.download(std::as_writable_bytes(keys.view().elements()), selection.results.data);
    for (std::size_t q = 0; q < keys.rows(); ++q) {
      if (keys(q, k) != 0) return true;
    }
    return false;
  }

  Context& context_;
  std::vector<QueryState> states_;
  Search search_;
};

}  // namespace topiccomment::detail::cuda
