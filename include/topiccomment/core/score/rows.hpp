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
#include <functional>
#include <span>
#include <utility>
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

/// Terms have ids by falling document frequency among these rows.
struct RowsView {
  Column<std::uint64_t> keys;        ///< By id.
  Column<std::uint32_t> dictionary;  ///< A hash table of ids by key, with some slots `no_term`.
  Column<std::uint32_t> starts;      ///< Into `terms`, with the end as a last entry.
  /// The forward index: the step from the row's previous id, above a 16-bit weight. Entries of
  /// weight 0 bridge a step that is too long.
  Column<std::uint32_t> terms;
  MatrixView<const std::int16_t> dense;
  Column<float> dense_scales;  ///< What a row of `dense` is multiplied by; 0 if it has no vector.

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
  double unit;         ///< The score of a term sum of 1.
  const float* dense;  ///< Or null.
  const float* bias;   ///< One for each row, or null.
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

TOPICCOMMENT_HOST_DEVICE inline float dense_score(const RowsView& rows, const float* query,
                                                  std::size_t row) {
  constexpr std::size_t lanes = 16;
  const std::int16_t* values = rows.dense.row(row);
  double sums[lanes] = {};
  std::size_t i = 0;
  for (; i + lanes <= rows.dense.cols; i += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane)
      sums[lane] += static_cast<double>(query[i + lane]) * values[i + lane];
  }
  for (std::size_t lane = 0; lane < 8; ++lane) sums[lane] += sums[lane + 8];
  for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += sums[lane + 4];
  double total = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  for (; i < rows.dense.cols; ++i) total += static_cast<double>(query[i]) * values[i];
  return static_cast<float>(total * rows.dense_scales[row]);
}

/// The score, or `no_match`. `terms` is the row's `term_sum`.
TOPICCOMMENT_HOST_DEVICE inline float exact_score(const RowsView& rows, const QueryView& query,
                                                  std::size_t row, std::uint64_t terms) {
  if (query.dense != nullptr && rows.dense_scales[row] != 0)
    return sparse_score(query, row, terms) + dense_score(rows, query.dense, row);
  return terms != 0 ? sparse_score(query, row, terms) : no_match;
}

/// A query with its terms looked up among some rows. The query and the bias must outlive it.
class MatchedQuery {
 public:
  MatchedQuery(const RowsView& rows, const Query& query, const float* bias)
      : dense_(query.dense.empty() ? nullptr : query.dense.data()), bias_(bias) {
    constexpr std::uint32_t heaviest_weight = 1 << 24;
    require<InputError>(std::ranges::adjacent_find(query.terms, std::greater_equal{},
                                                   &WeightedTerm::key) == query.terms.end(),
                        "the keys of a query's terms must rise");
    const std::size_t slots = rows.dictionary.rows;
    float heaviest = std::numeric_limits<float>::min();
    for (const WeightedTerm& term : query.terms) {
      heaviest = std::max(heaviest, term.weight);
      __builtin_prefetch(&rows.dictionary[first_slot(term.key, slots)]);
    }
    for (const WeightedTerm& term : query.terms) {
      const std::uint32_t id = rows.dictionary[first_slot(term.key, slots)];
      if (id != no_term) __builtin_prefetch(&rows.keys[id]);
    }
    const double factor = heaviest_weight / static_cast<double>(heaviest);
    unit_ = 1 / (factor * full_weight);
    terms_.reserve(query.terms.size());
    for (const WeightedTerm& term : query.terms) {
      const std::uint32_t id = find(rows, term.key);
      if (id != no_term)
        terms_.push_back({id, fixed_weight(term.weight * factor, heaviest_weight)});
    }
    std::size_t size = std::bit_ceil(3 * terms_.size());
    while (!fill_table(size)) size *= 2;
  }

  /// Those that some row holds.
  std::span<const QueryTerm> terms() const { return terms_; }
  QueryView view() const { return {{table_.data(), table_.size(), 1}, unit_, dense_, bias_}; }

 private:
  /// Fails if some terms keep pushing each other out.
  bool fill_table(std::size_t size) {
    table_.assign(size, {});
    for (QueryTerm term : terms_) {
      std::size_t slot = term.id & (size - 1);
      for (std::size_t moves = 0; term.id != no_term; ++moves) {
        if (moves == 100) return false;
        std::swap(term, table_[slot]);
        slot ^= (term.id & (size - 1)) ^ first_slot(term.id, size);  // the other of its two
      }
    }
    return true;
  }

  static std::uint32_t find(const RowsView& rows, std::uint64_t key) {
    const std::size_t slots = rows.dictionary.rows;
    for (std::size_t slot = first_slot(key, slots);; slot = (slot + 1) & (slots - 1)) {
      const std::uint32_t id = rows.dictionary[slot];
      if (id == no_term || rows.keys[id] == key) return id;
    }
  }

  std::vector<QueryTerm> terms_;
  std::vector<QueryTerm> table_;
  double unit_ = 0;
  const float* dense_;
  const float* bias_;
};

}  // namespace topiccomment::detail
