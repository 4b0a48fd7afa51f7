#pragma once

#include <algorithm>
#include <numeric>
#include <string>

#include "topiccomment/nn/linear.hpp"
#include "topiccomment/ops/gather_rows.hpp"
#include "topiccomment/ops/lstm.hpp"
#include "topiccomment/ops/sequences.hpp"

namespace topiccomment {

/// Which way an Lstm reads each sequence.
enum class Direction { forward, backward };

namespace detail {

/// Moves rows between their order in Sequences and the step-by-step order that `lstm` takes.
struct StepOrder {
  Ids running;        ///< How many sequences reach each step.
  Ids longest_first;  ///< The sequences.
  Ids to_steps;       ///< For each row in step order, the row that it came from.
  Ids from_steps;     ///< The reverse.
  Ids last_steps;     ///< Where each sequence ends, in step order.
};

template <Device D>
StepOrder step_order(Tape<D>& tape, const Sequences& sequences, Direction direction) {
  const auto array = [&](std::size_t size) {
    return tape.template host_array<std::uint32_t>(size);
  };
  const auto order = array(sequences.size());
  std::iota(order.begin(), order.end(), 0U);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(sequences.length(b), a) < std::pair(sequences.length(a), b);
  });
  require(!order.empty() && sequences.length(order.back()) > 0, "Lstm: a sequence is empty");

  const auto running = array(sequences.longest());
  const auto to_steps = array(sequences.rows());
  const auto from_steps = array(sequences.rows());
  const auto last_steps = array(sequences.size());
  std::uint32_t next = 0;
  for (std::uint32_t step = 0; step < running.size(); ++step) {
    running[step] = 0;
    for (const std::uint32_t s : order) {
      if (sequences.length(s) <= step) break;
      const std::uint32_t row = direction == Direction::forward
                                    ? sequences.starts[s] + step
                                    : sequences.starts[s + 1] - 1 - step;
      to_steps[next] = row;
      from_steps[row] = last_steps[s] = next++;
      ++running[step];
    }
  }
  return {running, order, to_steps, from_steps, last_steps};
}

}  // namespace detail

/// One layer of `lstm`, on sequences that lie end to end.
template <Device D>
class Lstm {
 public:
  using T = Scalar<D>;

  struct Result {
    Variable<T> outputs;  ///< A row for each input row.
    LstmState<T> last;    ///< A row for each sequence.
  };

  /// `shape` is inputs x units.
  Lstm(Parameters<D>& parameters, const std::string& name, Shape shape,
       Direction direction = Direction::forward)
      : direction_(direction) {
    const Shape norm{1, detail::LstmPart::count * shape.cols};
    const auto matrix = [&](const char* part, std::size_t rows) {
      return parameters
          .add(name + part, {rows, detail::LstmPart::gates * shape.cols},
               detail::glorot({rows, shape.cols}))
          .variable();
    };
    weights_ = {matrix(".input", shape.rows), matrix(".recurrent", shape.cols),
                parameters.add(name + ".gain", norm, {.centre = 1}).variable(),
                parameters.add(name + ".shift", norm).variable()};
  }

  /// Starts from `initial`, a row for each sequence, or from zeros. Throws ArgumentError if a
  /// sequence is empty or the shapes do not fit.
  Result operator()(Tape<D>& tape, Variable<T> inputs, const Sequences& sequences,
                    const LstmState<T>* initial = nullptr) const {
    detail::require_fit(inputs.rows() == sequences.rows(), "Lstm", inputs.shape(),
                        {sequences.rows(), inputs.cols()});
    if (initial != nullptr && sequences.longest() == 1 && sequences.rows() == sequences.size()) {
      // A decoder's one step is in step order already.
      const auto running = static_cast<std::uint32_t>(sequences.size());
      const LstmState<T> next = run(tape, inputs, {&running, 1}, *initial);
      return {next.hidden, next};
    }
    const detail::StepOrder order = detail::step_order(tape, sequences, direction_);
    const Shape state{sequences.size(), weights_.recurrent.rows()};
    const LstmState<T> first = initial != nullptr
                                   ? gather_rows(tape, *initial, order.longest_first)
                                   : LstmState<T>{tape.zeros(state), tape.zeros(state)};
    const LstmState<T> all =
        run(tape, gather_rows(tape, inputs, order.to_steps), order.running, first);
    return {gather_rows(tape, all.hidden, order.from_steps),
            gather_rows(tape, all, order.last_steps)};
  }

  /// Internal, and ends training: writes x W for each row of `inputs`. From now on the layer takes
  /// copies of those rows in place of its inputs, and overwrites them.
  void multiply_ahead(const D& device, MatrixView<const T> inputs, MatrixView<T> products) {
    device.run(detail::MatrixProduct<T>{inputs, weights_.input.value, products});
    takes_products_ = true;
  }

 private:
  LstmState<T> run(Tape<D>& tape, Variable<T> x, Ids running, const LstmState<T>& initial) const {
    return takes_products_ ? detail::lstm_steps(tape, x.value, running, initial, weights_)
                           : lstm(tape, x, running, initial, weights_);
  }

  bool takes_products_ = false;
  Direction direction_;
  LstmWeights<T> weights_;
};

}  // namespace topiccomment
