#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <vector>

#include "topiccomment/cpu/varimax.hpp"

namespace topiccomment::detail::cpu {

struct TriedAngle {
  float radians, cosine, sine;
};

/// The rotation in the plane of two axes that most raises the sum of the cubed coordinates. That
/// sum has several peaks, so each of `angles` is tried.
inline float skew_angle(const float* first, const float* second, std::size_t points,
                        std::span<const TriedAngle> angles) {
  const auto x = as_array(first, points);
  const auto y = as_array(second, points);
  const float xxx = x.cube().sum();
  const float yyy = y.cube().sum();
  const float xxy = (x.square() * y).sum();
  const float xyy = (x * y.square()).sum();
  const auto cubes_along = [&](float c, float s) {
    return c * c * c * xxx + 3 * c * s * (c * xxy + s * xyy) + s * s * s * yyy;
  };
  float best_angle = 0;
  float best = xxx + yyy;
  for (const auto [angle, c, s] : angles) {
    if (const float cubes = cubes_along(c, s) + cubes_along(-s, c); cubes > best) {
      best = cubes;
      best_angle = angle;
    }
  }
  return best_angle;
}

/// The rotation R that puts each of points . R far out on the high side of one axis. Varimax likes
/// either side as well, and so may leave a cluster at the low end of the axes, with no name.
inline Matrix<float> skew_rotation(ThreadPool& threads, MatrixView<const float> points) {
  std::vector<TriedAngle> angles;
  for (int degrees = 1; degrees < 360; ++degrees) {
    const float radians = 2 * std::numbers::pi_v<float> * static_cast<float>(degrees) / 360;
    angles.push_back({radians, std::cos(radians), std::sin(radians)});
  }
  return rotate_by_pairs(threads, points, [&](const float* x, const float* y, std::size_t count) {
    return skew_angle(x, y, count, angles);
  });
}

}  // namespace topiccomment::detail::cpu
