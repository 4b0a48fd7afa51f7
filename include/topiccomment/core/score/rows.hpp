#pragma once

// The stored rows, and the score that counts. Every device and every caller gets it from
// `exact_score`; whatever else a search reads only decides which rows need scoring.
//
// Terms are summed as integers, and the products of the dense part are exact in double and summed
// in one order. So the bits depend neither on the device nor on which other rows are stored.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "topiccomment/core/score/query.hpp"

namespace topiccomment::detail {

template <Plain T>
using Column = MatrixView<const T>;

inline constexpr std::uint32_t full_weight = 0xffff;  ///< A row's weight of 1.
inline constexpr std::uint32_t no_term = 0xffffffff;

/// From 1 to `most`, even for a NaN.
inline std::uint32_t fixed_weight(double weight, std::uint32_t most) {
  return weight >= 1 ? static_cast<std::uint32_t>(std::min<double>(weight, most)) : 1;
}

/// Where the probing for a key starts, in a hash table whose size is a power of two.
TOPICCOMMENT_HOST_DEVICE inline std::size_t first_slot(std::uint64_t key, std::size_t slots) {
  return (key * 0x9e3779b97f4a7c15ULL >> 32) & (slots - 1);
}

/// The id of a key, or `no_term`. `dictionary` is a hash table of ids, with some slots `no_term`.
inline std::uint32_t find_term(Column<std::uint64_t> keys, Column<std::uint32_t> dictionary,
                               std::uint64_t key) {
  const std::size_t slots = dictionary.rows;
  for (std::size_t slot = first_slot(key, slots);; slot = (slot + 1) & (slots - 1)) {
    const std::uint32_t id = dictionary[slot];
    if (id == no_term || keys[id] == key) return id;
  }
}

/// The same for each of `terms`. The lookups go in step, so that their waits for memory overlap.
inline std::vector<std::uint32_t> find_terms(Column<std::uint64_t> keys,
                                             Column<std::uint32_t> dictionary,
                                             const TermVector& terms) {
  for (const WeightedTerm& term : terms)
    __builtin_prefetch(&dictionary[first_slot(term.key, dictionary.rows)]);
  for (const WeightedTerm& term : terms) {
    const std::uint32_t id = dictionary[first_slot(term.key, dictionary.rows)];
    if (id != no_term) __builtin_prefetch(&keys[id]);
  }
  std::vector<std::uint32_t> ids;
  ids.reserve(terms.size());
  for (const WeightedTerm& term : terms) ids.push_back(find_term(keys, dictionary, term.key));
  return ids;
}

/// A query's weights in fixed point, where the heaviest is 2^24.
class FixedWeights {
 public:
  explicit FixedWeights(const TermVector& terms) {
    float heaviest = std::numeric_limits<float>::min();
    for (const WeightedTerm& term : terms) heaviest = std::max(heaviest, term.weight);
    factor_ = most / static_cast<double>(heaviest);
  }

  std::uint32_t operator()(WeightedTerm term) const {
    return fixed_weight(term.weight * factor_, most);
  }

  /// What a product of 1 stands for, with a stored weight on which `full` stands for 1.
  double unit(std::uint32_t full) const { return 1 / (factor_ * full); }

 private:
  static constexpr std::uint32_t most = 1 << 24;
  double factor_;
};

/// Terms have ids by falling document frequency among these rows.
struct RowsView {
  Column<std::uint64_t> keys;        ///< By id.
  Column<std::uint32_t> dictionary;  ///< As find_term reads it.
  Column<std::uint32_t> starts;      ///< Into `terms`, with the end as a last entry.
  /// The forward index: the step from the row's previous id, above a 16-bit weight. Entries of
  /// weight 0 bridge a step that is too long.
  Column<std::uint32_t> terms;
  MatrixView<const std::int16_t> dense;
  Column<float> dense_scales;  ///< What a row of `dense` is multiplied by; 0 if it has no vector.
  /// Each row's place in the CommentThreadsView, and its share of that thread's source. Both are
  /// empty if no row has a thread.
  Column<std::uint32_t> threads{nullptr, 0, 1};
  Column<float> source_shares{nullptr, 0, 1};

  TOPICCOMMENT_HOST_DEVICE std::size_t size() const { return dense_scales.rows; }

  /// Calls `take(id, weight)` for each term of a row, by rising id.
  template <std::invocable<std::uint32_t, std::uint32_t> Take>
  void for_each_term(std::size_t row, const Take& take) const {
    std::uint32_t id = 0;
    for (std::uint32_t i = starts[row]; i < starts[row + 1]; ++i) {
      id += terms[i] >> 16;
      if ((terms[i] & full_weight) != 0) take(id, terms[i] & full_weight);
    }
  }
};

/// A term of a query, with its weight in fixed point.
struct QueryTerm {
  std::uint32_t id = no_term;
  std::uint32_t weight = 0;
};

/// What `exact_score` reads of a query, for one set of rows.
struct QueryView {
  /// A cuckoo hash table: a term is at its id's low bits or at its `first_slot`, so that looking
  /// one up takes no branch.
  Column<QueryTerm> table;
  double unit;                 ///< The score of a term sum of 1.
  const float* dense;          ///< Or null.
  std::size_t dimensions;      ///< Those that both the query and the rows have.
  const float* bias;           ///< One for each row, or null.
  const float* source_scores;  ///< For each thread, with SourceMix::source multiplied in; or null.
  float own_weight;            ///< SourceMix::own.
};

TOPICCOMMENT_HOST_DEVICE inline std::uint64_t term_sum(const RowsView& rows, const QueryView& query,
                                                       std::size_t row) {
  const std::size_t last_slot = query.table.rows - 1;
  std::uint64_t sum = 0;
  std::uint32_t id = 0;
  for (std::uint32_t i = rows.starts[row]; i < rows.starts[row + 1]; ++i) {
    id += rows.terms[i] >> 16;
    const QueryTerm one = query.table[id & last_slot];
    const QueryTerm other = query.table[first_slot(id, query.table.rows)];
    const std::uint32_t weight =
        (one.weight & (0U - (one.id == id))) | (other.weight & (0U - (other.id == id)));
    sum += std::uint64_t{weight} * (rows.terms[i] & full_weight);
  }
  return sum;
}

/// The score but for its dense part. Each cast rounds, so no compiler may fuse the steps.
TOPICCOMMENT_HOST_DEVICE inline float sparse_score(const QueryView& query, std::size_t row,
                                                   std::uint64_t terms) {
  const auto score = static_cast<float>(static_cast<double>(terms) * query.unit);
  return query.bias != nullptr ? score + query.bias[row] : score;
}

TOPICCOMMENT_HOST_DEVICE inline float dense_score(const RowsView& rows, const QueryView& view,
                                                  std::size_t row) {
  constexpr std::size_t lanes = 16;
  const float* query = view.dense;
  const std::int16_t* values = rows.dense.row(row);
  double sums[lanes] = {};
  std::size_t i = 0;
  for (; i + lanes <= view.dimensions; i += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane)
      sums[lane] += static_cast<double>(query[i + lane]) * values[i + lane];
  }
  for (std::size_t lane = 0; lane < 8; ++lane) sums[lane] += sums[lane + 8];
  for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += sums[lane + 4];
  double total = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  for (; i < view.dimensions; ++i) total += static_cast<double>(query[i]) * values[i];
  return static_cast<float>(total * rows.dense_scales[row]);
}

/// From a row's own score to its whole one. It keeps order, so it turns a bound on the one into a
/// bound on the other. Both products are exact in double, so fusing them changes no bit.
TOPICCOMMENT_HOST_DEVICE inline float with_source(const RowsView& rows, const QueryView& query,
                                                  std::size_t row, float own) {
  if (query.source_scores == nullptr || rows.source_shares[row] == 0) return own;
  const double source = query.source_scores[rows.threads[row]];
  return static_cast<float>(static_cast<double>(query.own_weight) * own +
                            rows.source_shares[row] * source);
}

/// The score, or `no_match`. `terms` is the row's `term_sum`.
TOPICCOMMENT_HOST_DEVICE inline float exact_score(const RowsView& rows, const QueryView& query,
                                                  std::size_t row, std::uint64_t terms) {
  const bool has_vectors = query.dense != nullptr && rows.dense_scales[row] != 0;
  if (!has_vectors && terms == 0) return no_match;
  const float sparse = sparse_score(query, row, terms);
  return with_source(rows, query, row,
                     has_vectors ? sparse + dense_score(rows, query, row) : sparse);
}

}  // namespace topiccomment::detail
