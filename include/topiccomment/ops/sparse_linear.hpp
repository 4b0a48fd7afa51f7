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
  tape.record([=, owner = &tape, parameter = &weight](const D& device) {
    detail::require(parameter->row_gradient().rows.ids == nullptr, "backward: ", parameter->name(),
                    " is row-sparse, as an embedding is, and can be used only once between two "
                    "steps of the optimiser; put the whole batch into one call");
    const MatrixView<T> rows = owner->matrix({batch.touched.capacity, table.cols});
    parameter->set_row_gradient({batch.touched, rows}, owner->lease());
    device.run(detail::SparseWeightGradient<T>{batch, output.gradient, rows});
  });
  return output;
}

}  // namespace topiccomment
