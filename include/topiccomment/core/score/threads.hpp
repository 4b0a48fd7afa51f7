#pragma once

// The threads of some rows, with the terms of their source articles. A source is scored once for
// each query, on the host, and every device adds that number to the thread's rows.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "topiccomment/core/score/screens.hpp"

namespace topiccomment::detail {

inline constexpr std::uint32_t full_source_weight = 0xff;

/// Rows with no thread share an entry whose key is `no_thread`.
struct ThreadsView {
  Column<std::uint64_t> keys;      ///< As in Thread.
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
void for_each_array(std::convertible_to<ThreadsView> auto& threads, const auto& visit) {
  visit("threads.keys", threads.keys);
  visit("threads.versions", threads.versions);
  visit("threads.terms.keys", threads.term_keys);
  visit("threads.terms.dictionary", threads.dictionary);
  visit("threads.terms.list_starts", threads.list_starts);
  visit("threads.terms.postings", threads.postings);
}

/// `weight` times the product of `terms` with each thread's source. The sums are integers, so a
/// source's score does not depend on the others.
inline std::vector<float> score_sources(const ThreadsView& threads, const TermVector& terms,
                                        float weight = 1) {
  const FixedWeights fixed(terms);
  const std::vector<std::uint32_t> ids = find_terms(threads.term_keys, threads.dictionary, terms);
  for (const std::uint32_t id : ids) {
    if (id != no_term) __builtin_prefetch(threads.postings.data + threads.list_starts[id]);
  }
  std::vector<std::int64_t> sums(threads.size());
  for (std::size_t t = 0; t < terms.size(); ++t) {
    if (ids[t] == no_term) continue;
    const std::int64_t factor = fixed(terms[t]);
    const std::uint32_t end = threads.list_starts[ids[t] + 1];
    for (std::uint32_t p = threads.list_starts[ids[t]]; p < end; ++p)
      sums[threads.postings[p] >> 8] += factor * (threads.postings[p] & full_source_weight);
  }
  const auto unit = static_cast<float>(weight * fixed.unit(full_source_weight));
  std::vector<float> scores(sums.size());
  std::ranges::transform(sums, scores.begin(),
                         [unit](std::int64_t sum) { return unit * static_cast<float>(sum); });
  return scores;
}

/// Where the threads' rows lie. It is quick to make, so no file holds it.
struct ThreadPlaces {
  ThreadPlaces() = default;

  ThreadPlaces(const RowsView& rows, std::size_t threads)
      : first_rows(threads, no_term),
        last_rows(threads),
        has_unsourced(ceil_div(rows.threads.rows, group_rows)) {
    std::vector<std::size_t> last_group(threads, has_unsourced.size());
    for (std::uint32_t row = 0; row < rows.threads.rows; ++row) {
      const std::uint32_t thread = rows.threads[row];
      const std::size_t group = row / group_rows;
      first_rows[thread] = std::min(first_rows[thread], row);
      last_rows[thread] = row;
      sourced_rows += rows.source_shares[row] != 0;
      if (rows.source_shares[row] == 0) {
        has_unsourced[group] = 1;
      } else if (last_group[thread] != group) {
        last_group[thread] = group;
        in_groups.push_back({static_cast<std::uint32_t>(group), thread});
      }
    }
  }

  struct InGroup {
    std::uint32_t group;
    std::uint32_t thread;
  };

  std::vector<std::uint32_t> first_rows;  ///< For each thread, as is the next.
  std::vector<std::uint32_t> last_rows;
  std::vector<std::uint8_t> has_unsourced;  ///< For each group of rows.
  std::vector<InGroup> in_groups;           ///< Each group's threads that have a source.
  std::size_t sourced_rows = 0;
};

}  // namespace topiccomment::detail
