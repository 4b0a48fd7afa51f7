#pragma once

// Adam reads and writes each array once, so it runs at the speed of memory.

#include <cmath>

#include "for_each.cuh"
#include "topiccomment/core/tasks.hpp"

namespace topiccomment::detail::cuda {

__device__ inline void adam_element(const AdamState<float>& state, std::size_t i, float gradient) {
  const AdamCoefficients<float> c = *state.coefficients;
  gradient *= c.gradient_factor;
  const float mean = c.beta1 * state.first_moment[i] + (1 - c.beta1) * gradient;
  const float square = c.beta2 * state.second_moment[i] + (1 - c.beta2) * gradient * gradient;
  const float value = state.value[i];  // read before the stores, so that all loads fly together
  state.first_moment[i] = mean;
  state.second_moment[i] = square;
  state.value[i] = value - c.step_size * mean / (sqrtf(square) + c.epsilon);
}

struct AdamDense {
  AdamUpdate<float> task;
  __device__ void operator()(std::size_t i) const {
    adam_element(task.state, i, task.gradient[i]);
    task.gradient[i] = 0;
  }
};

/// One block a touched row, striding, since only the device knows how many there are.
template <std::same_as<float> T>
__global__ void adam_rows_kernel(AdamRowUpdate<T> task) {
  const std::size_t cols = task.state.value.cols;
  for (std::size_t i = blockIdx.x; i < *task.rows.count; i += gridDim.x) {
    for (std::size_t c = threadIdx.x; c < cols; c += blockDim.x) {
      adam_element(task.state, task.rows.ids[i] * cols + c, task.gradient[i * cols + c]);
    }
  }
}

inline void adam(cudaStream_t stream, const AdamUpdate<float>& task) {
  for_each(stream, task.state.value.size(), AdamDense{task});
}

inline void adam(cudaStream_t stream, const AdamRowUpdate<float>& task) {
  launch(adam_rows_kernel<float>, {smaller<std::size_t>(task.rows.capacity, 2048), 1, 256}, stream,
         task);
}

}  // namespace topiccomment::detail::cuda
