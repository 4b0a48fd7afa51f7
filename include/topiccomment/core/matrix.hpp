#pragma once

// Matrices, with the small jobs on them that every layer needs.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/host_device.hpp"
#include "topiccomment/core/matrix_types.hpp"

namespace topiccomment {

namespace detail {

TOPICCOMMENT_HOST_DEVICE constexpr std::size_t ceil_div(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit;
}

TOPICCOMMENT_HOST_DEVICE constexpr std::size_t round_up(std::size_t count, std::size_t unit) {
  return ceil_div(count, unit) * unit;
}

/// At most `most` of `all`, in order.
template <Plain T>
std::vector<T> evenly_spaced(std::span<const T> all, std::size_t most) {
  std::vector<T> chosen(all.size() < most ? all.size() : most);
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = all[i * all.size() / chosen.size()];
  return chosen;
}

inline Matrix<float> column_means(const Matrix<float>& vectors) {
  Matrix<float> means(1, vectors.cols());
  for (std::size_t r = 0; r < vectors.rows(); ++r) {
    for (std::size_t c = 0; c < vectors.cols(); ++c) means(0, c) += vectors(r, c);
  }
  for (float& mean : means.view().elements()) mean /= static_cast<float>(vectors.rows());
  return means;
}

inline bool all_finite(std::span<const float> values) {
  // No early exit, so that the loop vectorises.
  unsigned bad = 0;
  for (const float value : values) bad |= std::isfinite(value) ? 0U : 1U;
  return bad == 0;
}

inline void require_fit(bool fits, const char* operation, Shape left, Shape right) {
  require(fits, operation, ": shapes ", left, " and ", right, " do not fit");
}

}  // namespace detail

/// At most `most` rows, in order. A `phase` of 1/2 takes those midway between the usual ones.
inline Matrix<float> evenly_spaced_rows(MatrixView<const float> all, std::size_t most,
                                        double phase = 0) {
  Matrix<float> chosen(std::min(all.rows, most), all.cols);
  const auto shift = static_cast<std::size_t>(phase * static_cast<double>(all.rows));
  for (std::size_t r = 0; r < chosen.rows(); ++r)
    std::copy_n(all.row((r * all.rows + shift) / chosen.rows()), all.cols, &chosen(r, 0));
  return chosen;
}

}  // namespace topiccomment
