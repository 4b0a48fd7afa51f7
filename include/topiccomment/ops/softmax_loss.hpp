#pragma once

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/ops/softmax.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct SoftmaxLossForward {
  Variable<T> logits, loss;
  CsrView<T> targets;
  MatrixView<T> probabilities;
  MatrixView<T> lengths;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const T log_normaliser =
        softmax_row(logits.value.row(row), probabilities.row(row), probabilities.cols, lanes);
    T sum = 0;
    T length = 0;
    for (std::size_t i = targets.offsets[row] + lanes.index; i < targets.offsets[row + 1];
         i += lanes.count) {
      sum += targets.values[i] * (log_normaliser - logits.value(row, targets.indices[i]));
      length += targets.values[i];
    }
    sum = lanes.sum(sum);
    length = lanes.sum(length);
    if (lanes.index == 0) {
      loss.value[row] = sum;
      lengths[row] = length;
    }
  }
};

/// d loss / d logit = length x probability - count.
template <std::floating_point T>
struct SoftmaxLossBackward {
  SoftmaxLossForward<T> f;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const T upstream = f.loss.gradient[row];
    const T factor = upstream * f.lengths[row];
    for (std::size_t c = lanes.index; c < f.probabilities.cols; c += lanes.count) {
      f.logits.gradient(row, c) += factor * f.probabilities(row, c);
    }
    lanes.wait();  // a word's column may belong to another lane
    for (std::size_t i = f.targets.offsets[row] + lanes.index; i < f.targets.offsets[row + 1];
         i += lanes.count) {
      f.logits.gradient(row, f.targets.indices[i]) -= upstream * f.targets.values[i];
    }
  }
};

}  // namespace detail

/// loss[d] = -sum_w targets[d, w] log softmax(logits[d])[w]; documents x words to documents x 1.
/// Throws ArgumentError if the shapes differ.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> softmax_loss(Tape<D>& tape, Variable<T> logits, const SparseBatchView<T>& targets) {
  detail::require_fit(logits.shape() == targets.shape() && logits.cols() > 0, "softmax_loss",
                      logits.shape(), targets.shape());
  const Variable<T> loss = tape.variable({logits.rows(), 1});
  const detail::SoftmaxLossForward<T> forward{
      logits, loss, targets.by_document, tape.matrix(logits.shape()), tape.matrix(loss.shape())};
  tape.device().for_each_row(logits.shape(), forward);
  tape.describe("softmax_loss", {logits}, loss);
  tape.record([=](const D& device) {
    device.for_each_row(logits.shape(), detail::SoftmaxLossBackward<T>{forward});
  });
  return loss;
}

}  // namespace topiccomment
