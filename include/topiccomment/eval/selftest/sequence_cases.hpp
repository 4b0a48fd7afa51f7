#pragma once

#include <string_view>

#include "topiccomment/eval/selftest/case_inputs.hpp"
#include "topiccomment/ops/add.hpp"
#include "topiccomment/ops/add_at.hpp"
#include "topiccomment/ops/attention.hpp"
#include "topiccomment/ops/concat.hpp"
#include "topiccomment/ops/embedding.hpp"
#include "topiccomment/ops/gated_softmax_loss.hpp"
#include "topiccomment/ops/gather_columns.hpp"
#include "topiccomment/ops/lstm.hpp"

namespace topiccomment::detail {

/// The operations on rows that belong to sequences, or nothing for another name.
template <Device D>
Forward<D> make_sequence_operation(std::string_view name, CaseSizes sizes, CaseInputs<D>& in) {
  using T = Scalar<D>;
  const std::size_t rows = sizes.documents, cols = sizes.columns, words = sizes.words;
  const Shape shape{rows, cols};
  const std::vector<std::uint32_t> lengths = case_lengths(rows);
  const std::vector<std::uint32_t> targets = case_ids(rows, words);
  if (name == "embedding") {
    return [=, &table = in.parameter({words, cols}, Learning::row_sparse)](Tape<D>& t) {
      return embedding(t, targets, table);
    };
  }
  if (name == "gather_rows")
    return [x = in.dense(shape), ids = case_ids(rows + 2, rows)](Tape<D>& t) {
      return gather_rows(t, x, ids);
    };
  if (name == "gather_columns") {
    std::vector<std::uint32_t> kept;
    for (std::uint32_t c = 0; c < words; c += 1 + c % 3) kept.push_back(c);
    return [=, x = in.dense({rows, words})](Tape<D>& t) { return gather_columns(t, x, kept); };
  }
  if (name == "add_at") {
    std::vector<std::size_t> places;
    for (std::size_t row = rows; row-- > 0;) places.push_back(row * words + targets[row]);
    return [=, x = in.dense({rows, words}), values = in.dense({rows, 1})](Tape<D>& t) {
      const Variable<T> twice = add(t, x, x);
      add_at(t, twice, places, values);
      return twice;
    };
  }
  if (name == "lstm") {
    const auto count = static_cast<std::uint32_t>(ceil_div(rows, 4));
    const std::array running{count + 1, count, 1U};
    const std::size_t units = cols + 2;
    const LstmState<T> initial{in.dense({count + 1, units}), in.dense({count + 1, units})};
    const LstmWeights<T> weights{in.dense({3, 4 * units}), in.dense({units, 4 * units}),
                                 in.dense({1, 5 * units}), in.dense({1, 5 * units})};
    return [=, x = in.dense({2 * count + 2, 3})](Tape<D>& t) {
      const LstmState<T> all = lstm(t, x, running, initial, weights);
      return concat(t, all.hidden, all.cell);
    };
  }
  if (name == "additive_attention") {
    const std::vector<std::uint32_t> sources(lengths.rbegin(), lengths.rend());
    return [=, queries = in.dense(shape), keys = in.dense(shape),
            values = in.dense({rows, cols + 1}), direction = in.dense({1, cols})](Tape<D>& t) {
      return additive_attention(t, queries, sequences(t, lengths),
                                {keys, values, sequences(t, sources)}, direction);
    };
  }
  if (name != "gated_softmax_loss") return {};
  return
      [=, hidden = in.dense(shape), weight = in.dense({cols, words}), bias = in.dense({1, words}),
       topics = in.dense({lengths.size(), words}, 3), open = case_ids(rows, 2)](Tape<D>& t) {
        return gated_softmax_loss(t, hidden, sequences(t, lengths), weight, bias, targets,
                                  {topics, open});
      };
}

}  // namespace topiccomment::detail
