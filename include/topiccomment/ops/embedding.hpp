#pragma once

#include "topiccomment/ops/sparse_linear.hpp"
#include "topiccomment/ops/sparse_rows.hpp"

namespace topiccomment {

/// y[r] = table[ids[r]], for a row-sparse parameter: only the rows looked up get a gradient.
/// Throws ArgumentError for an id past the table, and as sparse_linear does.
template <Device D>
Variable<Scalar<D>> embedding(Tape<D>& tape, Ids ids, Parameter<D>& table) {
  const auto y = sparse_linear(tape, detail::one_hot(tape, table.value().rows, ids), table);
  tape.describe("embedding", {table.value()}, y);
  return y;
}

}  // namespace topiccomment
