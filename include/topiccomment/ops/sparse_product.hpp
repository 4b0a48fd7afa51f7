#pragma once

#include <cstddef>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/lanes.hpp"
#include "topiccomment/core/tasks.hpp"

namespace topiccomment {
namespace detail {

/// Adds row i of `values` to row rows.ids[i] of `to`. The ids differ, so no two rows collide.
template <std::floating_point T>
struct AddToRows {
  TouchedRows rows;
  MatrixView<const T> values;
  MatrixView<T> to;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i, Lanes auto lanes) const {
    if (i >= *rows.count) return;  // a replayed step is launched for the largest batch
    const T* from = values.row(i);
    T* row = to.row(rows.ids[i]);
    each_column(lanes, to.cols, [=](std::size_t c) { row[c] += from[c]; });
  }
};

}  // namespace detail

/// y = X W for a sparse X (documents x words) and a dense W (words x out). It adds to W's whole
/// gradient, so other operations may use W too; sparse_linear is quicker where none does.
///
/// Throws ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> sparse_product(Tape<D>& tape, const SparseBatchView<T>& batch, Variable<T> weight) {
  detail::require_fit(batch.words == weight.rows(), "sparse_product", batch.shape(),
                      weight.shape());
  const Variable<T> output = tape.variable({batch.documents, weight.cols()});
  tape.device().run(detail::SparseProduct<T>{batch, weight.value, output.value});
  tape.describe("sparse_product", {weight}, output);
  tape.record([=, owner = &tape](const D& device) {
    const MatrixView<T> rows = owner->matrix({batch.touched.capacity, weight.cols()});
    device.run(detail::SparseWeightGradient<T>{batch, output.gradient, rows});
    device.for_each_row(rows.shape(), detail::AddToRows<T>{batch.touched, rows, weight.gradient});
  });
  return output;
}

}  // namespace topiccomment
