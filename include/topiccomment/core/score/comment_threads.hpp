#pragma once

// The threads of some rows, with the terms of their source articles. A source is scored once for
// each query, on the host, and every device adds that number to the thread's rows.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "topiccomment/core/score/screens.hpp"
#include "topiccomment/core/top_k.hpp"

namespace topiccomment::detail {

inline constexpr std::uint32_t full_source_weight = 0xff;

/// Rows with no thread share an entry whose key is `no_thread`.
struct CommentThreadsView {
  Column<std::uint64_t> keys;      ///< As in CommentThread.
  Column<std::uint64_t> versions;  ///< The same.

  /// An inverted index of the sources. A posting is a thread above its weight of one byte.
  Column<std::uint64_t> term_keys;
  Column<std::uint32_t> dictionary;
  Column<std::uint32_t> list_starts;  ///< With the end as a last entry.
  Column<std::uint32_t> postings;

  std::size_t size() const { return keys.rows; }
  bool has_sources() const { return postings.rows > 0; }
};

/// Calls `visit(name, array)` for each of its arrays.
void for_each_array(std::convertible_to<CommentThreadsView> auto& threads, const auto& visit) {
  visit("threads.keys", threads.keys);
  visit("threads.versions", threads.versions);
  visit("threads.terms.keys", threads.term_keys);
  visit("threads.terms.dictionary", threads.dictionary);
  visit("threads.terms.list_starts", threads.list_starts);
  visit("threads.terms.postings", threads.postings);
}

/// `weight` times the product of `terms` with each thread's source. The sums are integers, so a
/// source's score does not depend on the others.
inline std::vector<float> score_sources(const CommentThreadsView& threads, const TermVector& terms,
                                        float weight = 1) {
  const FixedWeights fixed(terms);
  const std::vector<std::uint32_t> ids = find_terms(threads.term_keys, threads.dictionary, terms);
  // The lists are short and lie far apart, so all are found first, and each is sent for early.
  constexpr std::size_t ahead = 12;
  std::vector<std::span<const std::uint32_t>> lists(ids.size() + ahead);
  for (std::size_t t = 0; t < ids.size(); ++t) {
    if (ids[t] == no_term) continue;
    lists[t] = {threads.postings.data + threads.list_starts[ids[t]],
                threads.postings.data + threads.list_starts[ids[t] + 1]};
  }
  std::vector<std::int64_t> sums(threads.size());
  for (std::size_t t = 0; t < terms.size(); ++t) {
    for (std::size_t p = 0; p < lists[t + ahead].size(); p += 16)
      __builtin_prefetch(&lists[t + ahead][p]);
    const std::int64_t factor = fixed(terms[t]);
    for (const std::uint32_t posting : lists[t])
      sums[posting >> 8] += factor * (posting & full_source_weight);
  }
  const auto unit = static_cast<float>(weight * fixed.unit(full_source_weight));
  std::vector<float> scores(sums.size());
  std::ranges::transform(sums, scores.begin(),
                         [unit](std::int64_t sum) { return unit * static_cast<float>(sum); });
  return scores;
}

/// The `count` best of the threads that score above `least` and pass `keep`, from the best down.
template <std::predicate<std::size_t> Keep>
std::vector<Hit> best_threads(std::span<const float> scores, std::size_t count, float least,
                              const Keep& keep) {
  TopK best(count);
  for (std::size_t thread = 0; thread < scores.size(); ++thread) {
    if (scores[thread] <= least || !keep(thread)) continue;
    best.offer({thread, scores[thread]});
    least = std::max(least, best.threshold());
  }
  std::vector<Hit> threads(best.unsorted().begin(), best.unsorted().end());
  keep_best(threads, count);
  return threads;
}

/// Where the threads' rows lie. It is quick to make, so no file holds it.
class ThreadPlaces {
 public:
  static constexpr std::size_t sample_size = 512;

  ThreadPlaces() = default;

  ThreadPlaces(const RowsView& rows, std::size_t threads)
      : has_unsourced(ceil_div(rows.threads.rows, group_rows)),
        starts_(threads + 1),
        rows_(rows.threads.rows) {
    // A counting sort: each thread's end is lowered to its start as its rows are placed.
    for (const std::uint32_t thread : rows.threads.elements()) ++starts_[thread];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (auto row = static_cast<std::uint32_t>(rows_.size()); row-- > 0;) {
      rows_[--starts_[rows.threads[row]]] = row;
      sourced_rows += rows.source_shares[row] != 0;
      if (rows.source_shares[row] == 0) has_unsourced[row / group_rows] = 1;
    }
    for (std::size_t i = 0; i < sample_size && !rows_.empty(); ++i)
      sample.push_back(rows.threads[i * rows_.size() / sample_size]);
  }

  /// In rising order.
  std::span<const std::uint32_t> rows_of(std::size_t thread) const {
    return std::span(rows_).subspan(starts_[thread], starts_[thread + 1] - starts_[thread]);
  }

  std::vector<std::uint8_t> has_unsourced;  ///< For each group of rows.
  std::vector<std::uint32_t> sample;        ///< The threads of evenly spaced rows.
  std::size_t sourced_rows = 0;

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> rows_;
};

}  // namespace topiccomment::detail
