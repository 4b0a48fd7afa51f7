#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <vector>

#include "topiccomment/core/matrix.hpp"
#include "topiccomment/core/thread_pool.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/cpu/eigen_maps.hpp"

namespace topiccomment::detail::cpu {

/// Kaiser's angle: the rotation in the plane of two axes that most raises the variance of the
/// squared coordinates, so that each point comes to lie near one axis or the other.
inline float varimax_angle(const float* first, const float* second, std::size_t points) {
  const auto x = as_array(first, points);
  const auto y = as_array(second, points);
  const auto u = x.square() - y.square();
  const auto v = 2 * x * y;
  const float u_sum = u.sum();
  const float v_sum = v.sum();
  const auto n = static_cast<float>(points);
  return std::atan2(2 * ((u * v).sum() - u_sum * v_sum / n),
                    (u.square() - v.square()).sum() - (u_sum * u_sum - v_sum * v_sum) / n) /
         4;
}

inline void rotate_axes(MatrixView<float> axes, std::size_t first, std::size_t second,
                        float angle) {
  const float cosine = std::cos(angle);
  const float sine = std::sin(angle);
  float* x = axes.row(first);
  float* y = axes.row(second);
  for (std::size_t i = 0; i < axes.cols; ++i) {
    const float old_x = x[i];
    x[i] = cosine * old_x + sine * y[i];
    y[i] = cosine * y[i] - sine * old_x;
  }
}

/// A rotation R (dimensions x dimensions) of the points, made by rotating each pair of axes by
/// `best_angle` until none moves. Each new axis points toward the long tail of its coordinates, and
/// the longest tails come first.
template <std::invocable<const float*, const float*, std::size_t> BestAngle>
Matrix<float> rotate_by_pairs(ThreadPool& threads, MatrixView<const float> points,
                              const BestAngle& best_angle) {
  constexpr std::size_t most_sweeps = 30;
  constexpr float settled_angle = 1e-3F;
  const std::size_t size = points.cols;
  // A row is an axis: the points' coordinates on it, then its direction, which rotates with them.
  Matrix<float> axes(size, points.rows + size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t p = 0; p < points.rows; ++p) axes(i, p) = points(p, i);
    axes(i, points.rows + i) = 1;
  }

  std::vector<float> widest(size, 1);
  for (std::size_t sweep = 0; sweep < most_sweeps && std::ranges::max(widest) > settled_angle;
       ++sweep) {
    std::ranges::fill(widest, 0.0F);
    // Pairs with the same sum, modulo the size, share no axis and so can rotate at once.
    for (std::size_t sum = 0; sum < size; ++sum) {
      threads.for_tiles(size, 4, [&](Tile tile) {
        for (std::size_t i = tile.begin; i < tile.end; ++i) {
          const std::size_t j = (sum + size - i) % size;
          if (i >= j) continue;
          const float angle = best_angle(&axes(i, 0), &axes(j, 0), points.rows);
          rotate_axes(axes.view(), i, j, angle);
          widest[i] = std::max(widest[i], std::abs(angle));
        }
      });
    }
  }

  std::vector<Hit> strongest;
  for (std::size_t i = 0; i < size; ++i)
    strongest.push_back({i, as_array(&axes(i, 0), points.rows).square().square().sum()});
  keep_best(strongest, size);

  Matrix<float> rotation(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    const float* axis = &axes(strongest[i].row, 0);
    const float sign = as_array(axis, points.rows).cube().sum() < 0 ? -1 : 1;
    for (std::size_t r = 0; r < size; ++r) rotation(r, i) = sign * axis[points.rows + r];
  }
  return rotation;
}

/// The rotation R that makes points . R as sparse as it can.
inline Matrix<float> varimax(ThreadPool& threads, MatrixView<const float> points) {
  return rotate_by_pairs(threads, points, varimax_angle);
}

}  // namespace topiccomment::detail::cpu
