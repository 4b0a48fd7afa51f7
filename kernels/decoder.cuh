#pragma once

// The vocabulary softmax with its loss, between cuBLAS's products. A block owns a document. No
// probability is ever stored: the logits stay until their gradient overwrites them.

#include <cmath>

#include "for_each.cuh"
#include "topiccomment/core/tasks.hpp"

namespace topiccomment::detail::cuda {

/// The parts of Cuda::decoder_scratch.
struct DecoderScratch {
  explicit DecoderScratch(const DecoderForward<float>& task)
      : logits{task.scratch, task.input.rows, task.weight.rows},
        log_normalisers(task.scratch + logits.size()),
        lengths(log_normalisers + logits.rows) {}

  MatrixView<float> logits;
  float* log_normalisers;
  float* lengths;
};

/// Adds the bias to a row of logits, and takes its loss.
struct DecoderLossRow {
  DecoderForward<float> task;
  DecoderScratch scratch;

  __device__ void operator()(std::size_t document, BlockLanes lanes) const {
    float* logits = scratch.logits.row(document);
    const CsrView<float> targets = task.targets.by_document;
    const std::size_t first_target = targets.offsets[document] + lanes.index;
    if (task.own_word_drops != nullptr) {
      for (std::size_t i = first_target; i < targets.offsets[document + 1]; i += lanes.count)
        logits[targets.indices[i]] -= task.own_word_drops[targets.indices[i]];
      BlockLanes::wait();
    }
    float peak = -INFINITY;
    for (std::size_t w = lanes.index; w < scratch.logits.cols; w += lanes.count) {
      peak = fmaxf(peak, logits[w] += task.bias[w]);
    }
    peak = lanes.max(peak);
    float sum = 0;
    for (std::size_t w = lanes.index; w < scratch.logits.cols; w += lanes.count)
      sum += expf(logits[w] - peak);
    const float log_normaliser = peak + logf(lanes.sum(sum));

    BlockLanes::wait();  // a target's logit was written by another lane
    float loss = 0;
    float length = 0;
    for (std::size_t i = first_target; i < targets.offsets[document + 1]; i += lanes.count) {
      loss += targets.values[i] * (log_normaliser - logits[targets.indices[i]]);
      length += targets.values[i];
    }
    loss = lanes.sum(loss);
    length = lanes.sum(length);
    if (lanes.index != 0) return;
    task.loss[document] = loss;
    scratch.log_normalisers[document] = log_normaliser;
    scratch.lengths[document] = length;
  }
};

/// Overwrites a row of logits with length x probability - count, times the gradient from above.
struct DecoderGradientRow {
  CsrView<float> targets;
  const float* upstream;
  DecoderScratch scratch;

  __device__ void operator()(std::size_t document, BlockLanes lanes) const {
    float* logits = scratch.logits.row(document);
    const float factor = upstream[document] * scratch.lengths[document];
    const float log_normaliser = scratch.log_normalisers[document];
    for (std::size_t w = lanes.index; w < scratch.logits.cols; w += lanes.count) {
      logits[w] = factor * expf(logits[w] - log_normaliser);
    }
    BlockLanes::wait();
    for (std::size_t i = targets.offsets[document] + lanes.index; i < targets.offsets[document + 1];
         i += lanes.count) {
      logits[targets.indices[i]] -= upstream[document] * targets.values[i];
    }
  }
};

/// One thread a column: neighbours read neighbouring words of each row.
struct AddColumnSum {
  MatrixView<const float> matrix;
  float* sums;

  __device__ void operator()(std::size_t col) const {
    float sum = 0;
    for (std::size_t row = 0; row < matrix.rows; ++row) sum += matrix(row, col);
    sums[col] += sum;
  }
};

}  // namespace topiccomment::detail::cuda
