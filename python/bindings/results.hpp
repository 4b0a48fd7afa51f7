#pragma once

// Results as tuples, in the order of the fields of results.py, and as NumPy arrays.

#include <nanobind/ndarray.h>

#include <span>

#include "calls.hpp"

namespace bindings {

using FloatRows = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

inline tc::MatrixView<const float> view_of(const FloatRows& rows) {
  return {rows.data(), rows.shape(0), rows.shape(1)};
}

/// It takes over the matrix's memory.
template <tc::Plain T>
nb::ndarray<nb::numpy, T> numpy_array(tc::Matrix<T> matrix) {
  auto* kept = new tc::Matrix<T>(std::move(matrix));
  const nb::capsule owner(kept,
                          [](void* held) noexcept { delete static_cast<tc::Matrix<T>*>(held); });
  return {kept->view().data, {kept->rows(), kept->cols()}, owner};
}

nb::list python_texts(std::span<const std::string> texts);
nb::tuple python_value(const tc::Suggestions& found);
nb::tuple python_value(const tc::Replies& written);
nb::tuple python_value(const tc::IndexSummary& summary);
/// One for each figure of each row.
nb::list python_value(std::span<const tc::EvaluationRow> rows);

template <std::copyable Answer>
nb::list python_values(const std::vector<Answer>& answers) {
  nb::list values;
  for (const Answer& answer : answers) values.append(python_value(answer));
  return values;
}

}  // namespace bindings
