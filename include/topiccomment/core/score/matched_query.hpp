#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/core/score/comment_threads.hpp"

namespace topiccomment::detail {

/// A query with its terms looked up among some rows, and their sources scored. The query and the
/// bias must outlive it.
class MatchedQuery {
 public:
  MatchedQuery(const RowsView& rows, const CommentThreadsView& threads, const Query& query,
               const float* bias)
      : dense_(std::span(query.dense).first(std::min(query.dense.size(), rows.dense.cols))),
        bias_(bias),
        own_weight_(query.mix.own) {
    require<InputError>(std::ranges::adjacent_find(query.terms, std::greater_equal{},
                                                   &WeightedTerm::key) == query.terms.end(),
                        "the keys of a query's terms must rise");
    const FixedWeights fixed(query.terms);
    unit_ = fixed.unit(full_weight);
    const std::vector<std::uint32_t> ids = find_terms(rows.keys, rows.dictionary, query.terms);
    terms_.reserve(ids.size());
    for (std::size_t t = 0; t < ids.size(); ++t) {
      if (ids[t] != no_term) terms_.push_back({ids[t], fixed(query.terms[t])});
    }
    std::size_t size = std::bit_ceil(3 * terms_.size());
    while (!fill_table(size)) size *= 2;
    if (query.mix.source > 0 && threads.has_sources())
      source_scores_ = score_sources(threads, query.terms, query.mix.source);
  }

  /// Those that some row holds.
  std::span<const QueryTerm> terms() const { return terms_; }
  /// The part of the query's that the rows have too.
  std::span<const float> dense() const { return dense_; }
  /// Empty if the sources do not count.
  const std::vector<float>& source_scores() const { return source_scores_; }

  QueryView view() const {
    return {.table = {table_.data(), table_.size(), 1},
            .unit = unit_,
            .dense = dense_.empty() ? nullptr : dense_.data(),
            .dimensions = dense_.size(),
            .bias = bias_,
            .source_scores = source_scores_.empty() ? nullptr : source_scores_.data(),
            .own_weight = own_weight_};
  }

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

  std::vector<QueryTerm> terms_;
  std::vector<QueryTerm> table_;
  std::vector<float> source_scores_;
  double unit_ = 0;
  std::span<const float> dense_;
  const float* bias_;
  float own_weight_;
};

}  // namespace topiccomment::detail
