#pragma once

// One step of a layer-normalised LSTM for one sequence, forward and backward, each as one kernel.

#include <cmath>

#include "topiccomment/autograd/variable.hpp"
#include "topiccomment/core/lanes.hpp"
#include "topiccomment/core/quick_math.hpp"

namespace topiccomment {

/// Both are rows x units.
template <std::floating_point T>
struct LstmState {
  Variable<T> hidden;
  Variable<T> cell;

  LstmState slice(std::size_t first_row, std::size_t count) const {
    return {hidden.slice(first_row, count), cell.slice(first_row, count)};
  }
};

namespace detail {

/// The five vectors that are normalised, in the order in which a row holds them.
struct LstmPart {
  static constexpr std::size_t input = 0, forget = 1, output = 2, candidate = 3, cell = 4;
  static constexpr std::size_t gates = 4, count = 5;
};

/// What the forward pass leaves for the backward one, a row for each step of each sequence.
template <std::floating_point T>
struct LstmRecord {
  MatrixView<T> gates;               ///< x W + h R, and later its gradient.
  MatrixView<T> normalised;          ///< Each part at mean 0 and variance 1.
  MatrixView<T> squashed;            ///< After sigmoid or tanh; later the gradient before them.
  MatrixView<T> inverse_deviations;  ///< One for each part.
  MatrixView<T> hidden_before;

  LstmRecord slice(std::size_t first, std::size_t count) const {
    return {gates.slice(first, count), normalised.slice(first, count), squashed.slice(first, count),
            inverse_deviations.slice(first, count), hidden_before.slice(first, count)};
  }
};

template <std::floating_point T>
struct LstmCellForward {
  LstmRecord<T> record;
  LstmState<T> before, after;
  const T* gain;
  const T* shift;

  TOPICCOMMENT_HOST_DEVICE std::size_t units() const { return after.cell.value.cols; }

  TOPICCOMMENT_HOST_DEVICE T* squashed(std::size_t row, std::size_t part) const {
    return record.squashed.row(row) + part * units();
  }

  /// Normalises one part and squashes it. Since tanh(x) = 2 sigmoid(2 x) - 1, one loop does both.
  TOPICCOMMENT_HOST_DEVICE void activate(std::size_t row, std::size_t part, const T* x,
                                         Lanes auto lanes) const {
    const std::size_t n = units();
    const T mean = sum_columns(lanes, n, [=](std::size_t c) { return x[c]; }) / static_cast<T>(n);
    const T squares =
        sum_columns(lanes, n, [=](std::size_t c) { return (x[c] - mean) * (x[c] - mean); });
    const T inverse = 1 / std::sqrt(squares / static_cast<T>(n) + static_cast<T>(1e-5));
    if (lanes.index == 0) record.inverse_deviations(row, part) = inverse;

    const T stretch = part >= LstmPart::candidate ? 2 : 1;
    const T offset = part == LstmPart::forget ? 1 : 0;  // a new cell leans toward remembering
    T* normalised = record.normalised.row(row) + part * n;
    T* result = squashed(row, part);
    each_column(lanes, n, [=, a = gain + part * n, b = shift + part * n](std::size_t c) {
      const T z = normalised[c] = (x[c] - mean) * inverse;
      result[c] = stretch * quick_sigmoid(stretch * (z * a[c] + b[c] + offset)) - (stretch - 1);
    });
  }

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    for (std::size_t part = 0; part < LstmPart::gates; ++part)
      activate(row, part, record.gates.row(row) + part * units(), lanes);
    const T* input = squashed(row, LstmPart::input);
    const T* forget = squashed(row, LstmPart::forget);
    const T* output = squashed(row, LstmPart::output);
    const T* candidate = squashed(row, LstmPart::candidate);
    const T* shown = squashed(row, LstmPart::cell);

    T* cell = after.cell.value.row(row);
    each_column(lanes, units(), [&](std::size_t c) {
      cell[c] = forget[c] * before.cell.value(row, c) + input[c] * candidate[c];
    });
    activate(row, LstmPart::cell, cell, lanes);
    each_column(lanes, units(), [&](std::size_t c) {
      record.hidden_before(row, c) = before.hidden.value(row, c);
      after.hidden.value(row, c) = output[c] * shown[c];
    });
  }
};

template <std::floating_point T>
struct LstmCellBackward {
  LstmCellForward<T> f;

  /// Back through one part's normalisation, which ignores a shift or a stretch of its input.
  TOPICCOMMENT_HOST_DEVICE void unnormalise(std::size_t row, std::size_t part, T* to,
                                            Lanes auto lanes) const {
    const std::size_t n = f.units();
    const T* z = f.record.normalised.row(row) + part * n;
    const auto upstream = [from = f.squashed(row, part), gain = f.gain + part * n](std::size_t c) {
      return from[c] * gain[c];
    };
    const T shift = sum_columns(lanes, n, upstream) / static_cast<T>(n);
    const T stretch = sum_columns(lanes, n, [=](std::size_t c) { return upstream(c) * z[c]; }) /
                      static_cast<T>(n);
    const T inverse = f.record.inverse_deviations(row, part);
    each_column(lanes, n,
                [=](std::size_t c) { to[c] = inverse * (upstream(c) - shift - stretch * z[c]); });
  }

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    T* input = f.squashed(row, LstmPart::input);
    T* forget = f.squashed(row, LstmPart::forget);
    T* output = f.squashed(row, LstmPart::output);
    T* candidate = f.squashed(row, LstmPart::candidate);
    T* shown = f.squashed(row, LstmPart::cell);
    T* gates = f.record.gates.row(row);

    each_column(lanes, f.units(), [&](std::size_t c) {
      const T upstream = f.after.hidden.gradient(row, c), o = output[c], s = shown[c];
      output[c] = upstream * s * o * (1 - o);
      shown[c] = upstream * o * (1 - s * s);
    });
    unnormalise(row, LstmPart::cell, gates, lanes);  // `gates` is free until the last line
    each_column(lanes, f.units(), [&](std::size_t c) {
      const T upstream = f.after.cell.gradient(row, c) + gates[c];
      const T i = input[c], kept = forget[c], g = candidate[c];
      f.before.cell.gradient(row, c) += upstream * kept;
      input[c] = upstream * g * i * (1 - i);
      forget[c] = upstream * f.before.cell.value(row, c) * kept * (1 - kept);
      candidate[c] = upstream * i * (1 - g * g);
    });
    for (std::size_t part = 0; part < LstmPart::gates; ++part)
      unnormalise(row, part, gates + part * f.units(), lanes);
  }
};

}  // namespace detail
}  // namespace topiccomment
