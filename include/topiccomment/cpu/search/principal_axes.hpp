#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "topiccomment/core/matrix.hpp"
#include "topiccomment/core/top_k.hpp"

namespace topiccomment::detail::cpu {

struct PrincipalAxes {
  Matrix<float> axes;         ///< Orthonormal, one a column, the widest spread first.
  std::vector<float> shares;  ///< Of the whole variance, along each.
};

/// Jacobi's step: the rotation in the plane of two axes that leaves them uncorrelated. `axes` has
/// one a row.
inline void decorrelate(Matrix<double>& covariance, Matrix<double>& axes, std::size_t a,
                        std::size_t b) {
  const double angle = std::atan2(2 * covariance(a, b), covariance(a, a) - covariance(b, b)) / 2;
  const auto rotate = [cosine = std::cos(angle), sine = std::sin(angle)](double& x, double& y) {
    const double old_x = x;
    x = cosine * old_x + sine * y;
    y = cosine * y - sine * old_x;
  };
  for (std::size_t i = 0; i < axes.cols(); ++i) rotate(covariance(a, i), covariance(b, i));
  for (std::size_t i = 0; i < axes.cols(); ++i) rotate(covariance(i, a), covariance(i, b));
  for (std::size_t i = 0; i < axes.cols(); ++i) rotate(axes(a, i), axes(b, i));
}

/// Of a covariance whose trace is at most 1. Any orthonormal axes keep search exact, so a few
/// sweeps are enough.
inline PrincipalAxes principal_axes(Matrix<double> covariance) {
  constexpr int sweeps = 5;
  const std::size_t size = covariance.rows();
  Matrix<double> axes(size, size);
  for (std::size_t i = 0; i < size; ++i) axes(i, i) = 1;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t a = 0; a < size; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        if (std::abs(covariance(a, b)) > 1e-6) decorrelate(covariance, axes, b, a);
      }
    }
  }
  std::vector<Hit> widest;
  for (std::size_t i = 0; i < size; ++i)
    widest.push_back({i, static_cast<float>(covariance(i, i))});
  keep_best(widest, size);
  PrincipalAxes result{Matrix<float>(size, size), {}};
  for (std::size_t i = 0; i < size; ++i) {
    result.shares.push_back(widest[i].score);
    for (std::size_t r = 0; r < size; ++r)
      result.axes(r, i) = static_cast<float>(axes(widest[i].row, r));
  }
  return result;
}

}  // namespace topiccomment::detail::cpu
