#pragma once

#include "topiccomment/core/quick_math.hpp"
#include "topiccomment/ops/column_sums.hpp"
#include "topiccomment/ops/sequences.hpp"
#include "topiccomment/ops/softmax.hpp"

namespace topiccomment {

/// What attention reads: a key and a value for each word of each source.
template <std::floating_point T>
struct AttentionMemory {
  Variable<T> keys;
  Variable<T> values;
  Sequences sources;
};

namespace detail {

template <std::floating_point T>
struct AttentionForward {
  Variable<T> queries, keys, values, context;
  const T* direction;
  Sequences::OnDevice askers, sources;
  MatrixView<T> scores, weights;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const std::size_t first = sources.starts[askers.owners[row]];
    const std::size_t length = sources.starts[askers.owners[row] + 1] - first;
    for (std::size_t s = 0; s < length; ++s) {
      const T score = sum_columns(lanes, keys.value.cols, [&](std::size_t c) {
        return direction[c] * quick_tanh(queries.value(row, c) + keys.value(first + s, c));
      });
      if (lanes.index == 0) scores(row, s) = score;
    }
    lanes.wait();
    softmax_row(scores.row(row), weights.row(row), length, lanes);
    lanes.wait();
    T* result = context.value.row(row);
    each_column(lanes, values.value.cols, [&](std::size_t c) { result[c] = 0; });
    for (std::size_t s = 0; s < length; ++s) {
      each_column(lanes, values.value.cols, [&, weight = weights(row, s)](std::size_t c) {
        result[c] += weight * values.value(first + s, c);
      });
    }
  }
};

/// A source's lanes walk all of its queries, so that no one else adds to its keys and values.
template <std::floating_point T>
struct AttentionBackward {
  AttentionForward<T> f;
  MatrixView<T> direction_gradients;  ///< A row for each source.

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t source, Lanes auto lanes) const {
    const std::size_t first = f.sources.starts[source];
    const std::size_t width = f.values.value.cols;
    for (std::size_t row = f.askers.starts[source]; row < f.askers.starts[source + 1]; ++row) {
      const T* upstream = f.context.gradient.row(row);
      for (std::size_t word = first; word < f.sources.starts[source + 1]; ++word) {
        const T weight = f.weights(row, word - first);
        const T score_gradient =
            weight * sum_columns(lanes, width, [&](std::size_t c) {
              return upstream[c] * (f.values.value(word, c) - f.context.value(row, c));
            });
        each_column(lanes, width,
                    [&](std::size_t c) { f.values.gradient(word, c) += weight * upstream[c]; });
        each_column(lanes, f.keys.value.cols, [&](std::size_t c) {
          const T squashed = quick_tanh(f.queries.value(row, c) + f.keys.value(word, c));
          const T inner = score_gradient * f.direction[c] * (1 - squashed * squashed);
          f.queries.gradient(row, c) += inner;
          f.keys.gradient(word, c) += inner;
          direction_gradients(source, c) += score_gradient * squashed;
        });
      }
    }
  }
};

}  // namespace detail

/// Additive attention (Bahdanau, Cho and Bengio, 2015). The queries of sequence s in `askers` read
/// source s:
///
///     context = sum_j softmax_j(direction . tanh(query + key_j)) value_j
///
/// Throws ArgumentError if the shapes do not fit, or a source is empty.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> additive_attention(Tape<D>& tape, Variable<T> queries, const Sequences& askers,
                               const AttentionMemory<T>& memory, Variable<T> direction) {
  constexpr const char* name = "additive_attention";
  const Sequences& sources = memory.sources;
  detail::require_fit(memory.keys.shape() == Shape{sources.rows(), queries.cols()}, name,
                      queries.shape(), memory.keys.shape());
  detail::require_fit(memory.values.rows() == sources.rows(), name, memory.keys.shape(),
                      memory.values.shape());
  detail::require_fit(direction.shape() == Shape{1, queries.cols()}, name, queries.shape(),
                      direction.shape());
  detail::require(askers.rows() == queries.rows() && askers.size() == sources.size(), name,
                  ": the queries do not divide into one sequence for each source");
  for (std::size_t s = 0; s < sources.size(); ++s)
    detail::require(sources.length(s) > 0, name, ": source ", s, " is empty");

  const Shape pairs{queries.rows(), sources.longest()};
  const detail::AttentionForward<T> forward{queries,
                                            memory.keys,
                                            memory.values,
                                            tape.variable({pairs.rows, memory.values.cols()}),
                                            direction.value.data,
                                            askers.on_device,
                                            sources.on_device,
                                            tape.matrix(pairs),
                                            tape.matrix(pairs)};
  tape.device().for_each_row(queries.shape(), forward);
  tape.describe(name, {queries, memory.keys, memory.values, direction}, forward.context);
  tape.record([=, owner = &tape, count = sources.size()](const D& device) {
    const MatrixView<T> each = owner->matrix({count, queries.cols()});
    device.zero(each.elements());
    device.for_each_row({count, 256}, detail::AttentionBackward<T>{forward, each});
    detail::add_column_sums(*owner, each, direction.gradient);
  });
  return forward.context;
}

}  // namespace topiccomment
