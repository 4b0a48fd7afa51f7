#pragma once

#include <cstddef>

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment::detail {

/// Adds each run of `run_rows` rows to its own row of `sums`. Each run and strip of columns has one
/// owner, so it needs no atomics.
template <std::floating_point T>
struct SumRuns {
  static constexpr std::size_t strip = 256;

  MatrixView<const T> values;
  const T* factors;
  std::size_t run_rows;
  MatrixView<T> sums;
  bool from_zero;

  template <Device D>
  void run(const D& device) const {
    device.for_each_row({sums.rows * ceil_div(values.cols, strip), 4 * strip}, *this);
  }

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t part, Lanes auto lanes) const {
    if (factors == nullptr)
      return sum(part, lanes, [x = values.data](std::size_t i) { return x[i]; });
    sum(part, lanes, [x = values.data, f = factors](std::size_t i) { return x[i] * f[i]; });
  }

  template <Plain Term>
  TOPICCOMMENT_HOST_DEVICE void sum(std::size_t part, Lanes auto lanes, Term term) const {
    const std::size_t cols = values.cols;
    const std::size_t run = part / ceil_div(cols, strip);
    const std::size_t first = part % ceil_div(cols, strip) * strip;
    const std::size_t width = cols - first < strip ? cols - first : strip;
    const std::size_t end = (run + 1 < sums.rows ? (run + 1) * run_rows : values.rows) * cols;
    T* to = sums.row(run) + first;
    if (from_zero) each_column(lanes, width, [=](std::size_t c) { to[c] = 0; });
    std::size_t at = run * run_rows * cols + first;
    // Four rows at a time, so that their loads fly together and share one store.
    for (; at + 3 * cols < end; at += 4 * cols) {
      each_column(lanes, width, [=](std::size_t c) {
        const std::size_t i = at + c;
        to[c] += (term(i) + term(i + cols)) + (term(i + 2 * cols) + term(i + 3 * cols));
      });
    }
    for (; at < end; at += cols)
      each_column(lanes, width, [=](std::size_t c) { to[c] += term(at + c); });
  }
};

/// sums[c] += sum_r values[r, c] factors[r, c], where no factors means ones. It gives the gradient
/// of whatever all rows share. Runs of rows are summed side by side, which fills a GPU, and then
/// their sums. The shape alone fixes the order, so any number of threads gives the same bits.
template <Device D, std::same_as<Scalar<D>> T>
void add_column_sums(Tape<D>& tape, MatrixView<T> values, MatrixView<T> sums,
                     const T* factors = nullptr) {
  constexpr std::size_t run_rows = 64;
  if (values.rows > run_rows) {
    const MatrixView<T> of_runs = tape.matrix({ceil_div(values.rows, run_rows), values.cols});
    SumRuns<T>{values, factors, run_rows, of_runs, true}.run(tape.device());
    values = of_runs;
    factors = nullptr;
  }
  SumRuns<T>{values, factors, values.rows, sums, false}.run(tape.device());
}

}  // namespace topiccomment::detail
