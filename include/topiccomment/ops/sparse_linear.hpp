#pragma once

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/tasks.hpp"

namespace topiccomment {

/// y = X W for a sparse X (documents x words) and a row-sparse parameter W (words x out).
/// W's gradient holds only the rows of words in the batch.
///
/// Throws ArgumentError if the shapes do not fit or, going backward, if W still holds a gradient:
/// put all of a step's documents into one batch.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> sparse_linear(Tape<D>& tape, const SparseBatchView<T>& batch, Parameter<D>& weight) {
  const MatrixView<T> table = weight.value();
  detail::require_fit(batch.words == table.rows, "sparse_linear", batch.shape(), table.shape());
  detail::require(weight.learning() == Learning::row_sparse, "sparse_linear: add the parameter ",
                  weight.name(), " with Learning::row_sparse");
  const Variable<T> output = tape.variable({batch.documents, table.cols});
  tape.device().run(detail::SparseProduct<T>{batch, table, output.value});
  tape.describe("sparse_linear", {table}, output);
  tape.record([=, owner = &tape, gradient = &weight.row_gradient()](const D& device) {
    detail::require(gradient->rows.ids == nullptr,
                    "sparse_linear: a row-sparse parameter can be used only once between two steps "
                    "of its optimiser; put the whole batch into one call");
    *gradient = {batch.touched, owner->matrix({batch.touched.capacity, table.cols})};
    device.run(detail::SparseWeightGradient<T>{batch, output.gradient, gradient->values});
  });
  return output;
}

}  // namespace topiccomment
