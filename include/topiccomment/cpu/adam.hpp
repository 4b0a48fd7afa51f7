#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>

#include "topiccomment/core/tasks.hpp"
#include "topiccomment/cpu/context.hpp"
#include "topiccomment/cpu/eigen_maps.hpp"

namespace topiccomment::detail::cpu {

template <std::floating_point T>
void adam_span(const AdamState<T>& state, std::size_t first, const T* gradients,
               std::size_t count) {
  const AdamCoefficients<T> c = *state.coefficients;
  const auto gradient = c.gradient_factor * as_array(gradients, count);
  auto mean = as_array(state.first_moment + first, count);
  auto square = as_array(state.second_moment + first, count);
  mean = c.beta1 * mean + (1 - c.beta1) * gradient;
  square = c.beta2 * square + (1 - c.beta2) * gradient.square();
  as_array(state.value.data + first, count) -= c.step_size * mean / (square.sqrt() + c.epsilon);
}

template <std::floating_point T>
void compute(Context& context, const AdamUpdate<T>& task) {
  context.threads.for_tiles(task.state.value.size(), 1 << 15, [&](Tile tile) {
    // Short spans keep all four arrays streaming from memory at once.
    constexpr std::size_t span = 64;
    for (std::size_t first = tile.begin; first < tile.end; first += span) {
      const std::size_t count = std::min(span, tile.end - first);
      adam_span<T>(task.state, first, task.gradient + first, count);
      std::fill_n(task.gradient + first, count, T{0});
    }
  });
}

template <std::floating_point T>
void compute(Context& context, const AdamRowUpdate<T>& task) {
  const std::size_t cols = task.state.value.cols;
  context.threads.for_tiles(*task.rows.count, 64, [&](Tile tile) {
    for (std::size_t i = tile.begin; i < tile.end; ++i) {
      adam_span(task.state, task.rows.ids[i] * cols, task.gradient + i * cols, cols);
    }
  });
}

}  // namespace topiccomment::detail::cpu
