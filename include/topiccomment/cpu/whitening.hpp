#pragma once

#include <cmath>
#include <cstddef>
#include <utility>

#include "topiccomment/core/matrix.hpp"
#include "topiccomment/cpu/search/principal_axes.hpp"

namespace topiccomment::detail::cpu {

/// The map W (dimensions x dimensions) after which points . W spread about as far in every
/// direction. The points must be centred, and of length 1 at most.
inline Matrix<float> whitening(MatrixView<const float> points) {
  const std::size_t size = points.cols;
  Matrix<double> covariance(size, size);
  for (std::size_t p = 0; p < points.rows; ++p) {
    for (std::size_t a = 0; a < size; ++a) {
      const double share = points(p, a) / static_cast<double>(points.rows);
      for (std::size_t b = 0; b < size; ++b) covariance(a, b) += share * points(p, b);
    }
  }
  auto [axes, variances] = principal_axes(std::move(covariance));
  // As if there were also this many points that spread evenly. So a direction that holds only
  // noise stays small, and few points are whitened less than many.
  constexpr float even_points = 1000;
  const float padding = even_points / static_cast<float>(points.rows * size);
  for (std::size_t i = 0; i < axes.view().size(); ++i)
    axes.view()[i] /= std::sqrt(variances[i % size] + padding);
  return axes;
}

}  // namespace topiccomment::detail::cpu
