#pragma once

#include <algorithm>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/ops/column_sums.hpp"
#include "topiccomment/ops/gather_rows.hpp"
#include "topiccomment/ops/linear.hpp"
#include "topiccomment/ops/lstm_cell.hpp"
#include "topiccomment/ops/sparse_rows.hpp"

namespace topiccomment {

/// For H units. Columns hold the input, forget and output gates, the candidate, then the cell.
template <std::floating_point T>
struct LstmWeights {
  Variable<T> input;      ///< inputs x 4H
  Variable<T> recurrent;  ///< H x 4H
  Variable<T> gain;       ///< 1 x 5H
  Variable<T> shift;      ///< 1 x 5H
};

template <Device D, std::same_as<Scalar<D>> T>
LstmState<T> gather_rows(Tape<D>& tape, const LstmState<T>& state, Ids rows) {
  return {gather_rows(tape, state.hidden, rows), gather_rows(tape, state.cell, rows)};
}

namespace detail {

/// `lstm` from the `products` x W, which it overwrites. Going backward, it leaves their gradient
/// there.
template <Device D, std::same_as<Scalar<D>> T>
LstmState<T> lstm_steps(Tape<D>& tape, MatrixView<T> products, Ids running,
                        const LstmState<T>& initial, const LstmWeights<T>& weights) {
  using Product = MatrixProduct<T>;
  using Part = LstmPart;
  const std::size_t rows = products.rows;
  const std::size_t units = weights.recurrent.rows();
  const LstmState<T> all{tape.variable({rows, units}), tape.variable({rows, units})};
  const LstmRecord<T> record{products, tape.matrix({rows, Part::count * units}),
                             tape.matrix({rows, Part::count * units}),
                             tape.matrix({rows, Part::count}), tape.matrix({rows, units})};

  tape.describe(
      "lstm cell",
      {products, initial.hidden, initial.cell, weights.recurrent, weights.gain, weights.shift},
      all.cell);
  tape.describe("lstm hidden", {all.cell}, all.hidden);
  tape.record([=, owner = &tape](const D& device) {
    device.run(Product{.left = record.hidden_before,
                       .right = record.gates,
                       .result = weights.recurrent.gradient,
                       .transpose_left = true,
                       .accumulate = true});
    add_column_sums(*owner, record.squashed, weights.gain.gradient, record.normalised.data);
    add_column_sums(*owner, record.squashed, weights.shift.gradient);
  });

  LstmState<T> state = initial;
  std::size_t first = 0;
  for (const std::size_t count : running) {
    const LstmCellForward<T> step{record.slice(first, count), state.slice(0, count),
                                  all.slice(first, count), weights.gain.value.data,
                                  weights.shift.value.data};
    const MatrixView<T> gates = step.record.gates;
    const MatrixView<T> recurrent = weights.recurrent.value;
    tape.device().run(Product{
        .left = step.before.hidden.value, .right = recurrent, .result = gates, .accumulate = true});
    tape.device().for_each_row({count, units}, step);
    tape.record([=](const D& device) {
      device.for_each_row({count, units}, LstmCellBackward<T>{step});
      device.run(Product{.left = gates,
                         .right = recurrent,
                         .result = step.before.hidden.gradient,
                         .transpose_right = true,
                         .accumulate = true});
    });
    state = step.after;
    first += count;
  }
  return all;
}

}  // namespace detail

/// A layer-normalised LSTM (Ba, Kiros and Hinton, 2016) over whole sequences:
///
///     i, f, o, g = x W + h R, each normalised by itself
///     c' = sigmoid(f + 1) c + sigmoid(i) tanh(g)
///     h' = sigmoid(o) tanh(norm(c'))
///
/// `x` holds the first step of every sequence, then the second steps, and so on. The longest
/// sequences come first, and `running[t]` of them reach step t, so nothing is padded. The result
/// has a row for each of x. Throws ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
LstmState<T> lstm(Tape<D>& tape, Variable<T> x, Ids running, const LstmState<T>& initial,
                  const LstmWeights<T>& weights) {
  using Part = detail::LstmPart;
  const std::size_t rows = x.rows();
  const std::size_t units = weights.recurrent.rows();
  detail::require(!running.empty() && std::is_sorted(running.rbegin(), running.rend()) &&
                      std::accumulate(running.begin(), running.end(), std::size_t{0}) == rows,
                  "lstm: the running sequences must never grow, and add up to ", rows, " rows");
  const auto expect = [](Variable<T> given, Shape shape) {
    detail::require_fit(given.shape() == shape, "lstm", given.shape(), shape);
  };
  expect(weights.input, {x.cols(), Part::gates * units});
  expect(weights.recurrent, {units, Part::gates * units});
  expect(weights.gain, {1, Part::count * units});
  expect(weights.shift, {1, Part::count * units});
  expect(initial.hidden, {running[0], units});
  expect(initial.cell, {running[0], units});

  // Only h R has to wait for the step before. All else is one large product, before the loop or,
  // going backward, after it.
  const MatrixView<T> products = tape.matrix({rows, Part::gates * units});
  tape.device().run(detail::MatrixProduct<T>{x.value, weights.input.value, products});
  tape.describe("lstm inputs", {x, weights.input}, {products, {}});
  tape.record(
      [=](const D& device) { detail::product_backward(device, x, weights.input, products); });
  return detail::lstm_steps(tape, products, running, initial, weights);
}

}  // namespace topiccomment
