#pragma once

// The work that each device tunes for itself. A task is the argument list of one primitive, and
// every pointer in it is to device memory.

#include <cmath>
#include <concepts>
#include <cstddef>

#include "topiccomment/core/matrix.hpp"
#include "topiccomment/core/sparse_matrix.hpp"

namespace topiccomment::detail {

/// result = left . right, or += with `accumulate`; either factor may be transposed first.
template <std::floating_point T>
struct MatrixProduct {
  MatrixView<const T> left;
  MatrixView<const T> right;
  MatrixView<T> result;
  bool transpose_left = false;
  bool transpose_right = false;
  bool accumulate = false;
};

/// result = batch . weight: each document sums the weight rows of its words.
template <std::floating_point T>
struct SparseProduct {
  SparseBatchView<T> batch;
  MatrixView<const T> weight;
  MatrixView<T> result;
};

/// The touched rows of transpose(batch) . upstream: row i belongs to word batch.touched.ids[i].
template <std::floating_point T>
struct SparseWeightGradient {
  SparseBatchView<T> batch;
  MatrixView<const T> upstream;
  MatrixView<T> result;
};

/// Normalises each column by the batch's own statistics and moves the running ones toward them.
template <std::floating_point T>
struct BatchNormForward {
  MatrixView<const T> input;
  MatrixView<T> output;
  const T* scale;
  const T* shift;
  T* mean;  ///< Kept for the backward pass, like the next.
  T* inverse_deviation;
  T* running_mean;
  T* running_variance;
  T momentum;
  T epsilon;
};

/// Adds to the three gradients. `scale_gradient` is null where the scale is not learned.
template <std::floating_point T>
struct BatchNormBackward {
  BatchNormForward<T> forward;
  MatrixView<const T> upstream;
  MatrixView<T> input_gradient;
  T* scale_gradient;
  T* shift_gradient;
};

/// loss[d] = -sum_w targets[d, w] log softmax(weight . input[d] + bias)[w].
template <std::floating_point T>
struct DecoderForward {
  MatrixView<const T> input;   ///< documents x topics
  MatrixView<const T> weight;  ///< words x topics
  const T* bias;
  SparseBatchView<T> targets;
  T* loss;
  T* scratch;  ///< Device::decoder_scratch elements, left for the backward pass.
  /// If not null, one for each word: taken off its logit in the documents that hold it.
  const T* own_word_drops = nullptr;
};

/// Adds to the three gradients, and uses up the forward pass's scratch.
template <std::floating_point T>
struct DecoderBackward {
  DecoderForward<T> forward;
  const T* upstream;
  MatrixView<T> input_gradient;
  MatrixView<T> weight_gradient;
  T* bias_gradient;  ///< Null where the bias is not learned.
};

/// Adam's numbers for one step, with both bias corrections folded into its size and epsilon.
template <std::floating_point T>
struct AdamCoefficients {
  T beta1;
  T beta2;
  T step_size;
  T epsilon;
  T gradient_factor = 1;  ///< Below 1 when the gradient is clipped.
};

/// What Adam keeps for one parameter, all of one shape.
template <std::floating_point T>
struct AdamState {
  MatrixView<T> value;
  T* first_moment;
  T* second_moment;
  const AdamCoefficients<T>* coefficients;
};

/// Updates every element, and clears `gradient` in the same pass.
template <std::floating_point T>
struct AdamUpdate {
  AdamState<T> state;
  T* gradient;
};

/// Updates the touched rows only. Row i of `gradient` belongs to row rows.ids[i].
template <std::floating_point T>
struct AdamRowUpdate {
  AdamState<T> state;
  TouchedRows rows;
  const T* gradient;
};

}  // namespace topiccomment::detail
