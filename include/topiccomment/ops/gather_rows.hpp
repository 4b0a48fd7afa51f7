#pragma once

#include "topiccomment/core/tasks.hpp"
#include "topiccomment/ops/sparse_rows.hpp"

namespace topiccomment {
namespace detail {

/// Each source row collects from its own copies, so no two lanes add to one element.
template <std::floating_point T>
struct GatherBackward {
  SparseBatchView<T> picks;
  MatrixView<const T> upstream;
  MatrixView<T> gradient;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t source, Lanes auto lanes) const {
    T* to = gradient.row(picks.touched.ids[source]);
    for (std::size_t i = picks.by_word.offsets[source]; i < picks.by_word.offsets[source + 1];
         ++i) {
      const T* from = upstream.row(picks.by_word.indices[i]);
      each_column(lanes, gradient.cols, [=](std::size_t c) { to[c] += from[c]; });
    }
  }
};

}  // namespace detail

/// y[r] = x[rows[r]]; a row may be taken twice or never. Throws ArgumentError for one past the end.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> gather_rows(Tape<D>& tape, Variable<T> x, Ids rows) {
  const SparseBatchView<T> picks = detail::one_hot(tape, x.rows(), rows);
  const Variable<T> y = tape.variable({rows.size(), x.cols()});
  tape.device().run(detail::SparseProduct<T>{picks, x.value, y.value});
  tape.describe("gather_rows", {x}, y);
  tape.record([=](const D& device) {
    device.for_each_row({picks.touched.capacity, x.cols()},
                        detail::GatherBackward<T>{picks, y.gradient, x.gradient});
  });
  return y;
}

}  // namespace topiccomment
