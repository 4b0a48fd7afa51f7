#pragma once

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "topiccomment/cpu/matrix_product.hpp"
#include "topiccomment/cpu/search/principal_axes.hpp"

namespace topiccomment::detail::cpu {

/// Returns the mean row.
inline std::vector<float> take_off_mean(Matrix<float>& rows) {
  std::vector<float> mean(rows.cols());
  const auto count = static_cast<float>(rows.rows());
  for (std::size_t r = 0; r < rows.rows(); ++r) {
    for (std::size_t c = 0; c < rows.cols(); ++c) mean[c] += rows(r, c) / count;
  }
  for (std::size_t r = 0; r < rows.rows(); ++r) {
    for (std::size_t c = 0; c < rows.cols(); ++c) rows(r, c) -= mean[c];
  }
  return mean;
}

/// The pool's principal axes, one a row, if they gather its variance into clearly fewer dimensions.
/// Otherwise none: they would only smear a query that lies near a few of the pool's own axes.
inline Matrix<float> sketch_axes(InstructionSet instructions, MatrixView<const float> vectors) {
  const std::size_t size = vectors.cols;
  // Rotating costs dimensions x dimensions a row, which a small or a wide pool never earns.
  if (vectors.rows < 32'768 || size > 256) return {};
  Matrix<float> sample = evenly_spaced_rows(vectors, 16'384);
  take_off_mean(sample);
  Matrix<float> products(size, size);
  multiply_add<float>(instructions, {&sample(0, 0), 1, size, &sample(0, 0), size, &products(0, 0),
                                     size, size, size, sample.rows()});
  double trace = 0;
  for (std::size_t i = 0; i < size; ++i) trace += products(i, i);
  if (!std::isnormal(trace)) return {};
  Matrix<double> covariance(size, size);
  for (std::size_t i = 0; i < size * size; ++i) covariance.view()[i] = products.view()[i] / trace;
  const PrincipalAxes principal = principal_axes(std::move(covariance));

  // The variances add up to 1 either way. Their roots add up to less the fewer hold it.
  double before = 0;
  double after = 0;
  for (std::size_t i = 0; i < size; ++i) {
    before += std::sqrt(products(i, i) / trace);
    after += std::sqrt(std::abs(principal.shares[i]));
  }
  if (!(after < 0.98 * before)) return {};
  Matrix<float> axes(size, size);
  transpose_block(&principal.axes(0, 0), size, {size, size}, &axes(0, 0), size);
  return axes;
}

}  // namespace topiccomment::detail::cpu
