#pragma once

#include <cmath>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/quick_math.hpp"
#include "topiccomment/ops/ids.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct CrossEntropyForward {
  Variable<T> logits, loss;
  const std::uint32_t* labels;
  MatrixView<T> probabilities;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const T* x = logits.value.row(row);
    T* p = probabilities.row(row);
    const std::size_t classes = probabilities.cols;
    const T peak = largest(lanes, x, classes);  // subtracting it keeps exp from overflowing
    each_column(lanes, classes, [=](std::size_t c) { p[c] = quick_exp(x[c] - peak); });
    const T sum = sum_columns(lanes, classes, [=](std::size_t c) { return p[c]; });
    each_column(lanes, classes, [=](std::size_t c) { p[c] /= sum; });
    // The gap comes first, or a peak far from 0 would swallow the logarithm.
    if (lanes.index == 0) loss.value[row] = (peak - x[labels[row]]) + std::log(sum);
  }
};

/// d loss / d logit = probability - one-hot.
template <std::floating_point T>
struct CrossEntropyBackward {
  CrossEntropyForward<T> f;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const T upstream = f.loss.gradient[row];
    const std::size_t label = f.labels[row];
    each_column(lanes, f.probabilities.cols, [&](std::size_t c) {
      f.logits.gradient(row, c) +=
          upstream * (f.probabilities(row, c) - (c == label ? T{1} : T{0}));
    });
  }
};

}  // namespace detail

/// loss[r] = -log softmax(logits[r])[labels[r]]; rows x classes to rows x 1. Throws ArgumentError
/// unless each row has a label, and each label is below the number of classes.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> cross_entropy(Tape<D>& tape, Variable<T> logits, Ids labels) {
  detail::require(labels.size() == logits.rows(), "cross_entropy: ", labels.size(),
                  " labels do not fit logits of ", logits.shape(), "; give one for each row");
  for (const std::uint32_t label : labels) {
    detail::require(label < logits.cols(), "cross_entropy: label ", label, " does not fit ",
                    logits.cols(), " classes; labels count from 0");
  }
  const detail::CrossEntropyForward<T> forward{logits, tape.variable({logits.rows(), 1}),
                                               tape.upload(labels), tape.matrix(logits.shape())};
  tape.device().for_each_row(logits.shape(), forward);
  tape.describe("cross_entropy", {logits}, forward.loss);
  tape.record([=](const D& device) {
    device.for_each_row(logits.shape(), detail::CrossEntropyBackward<T>{forward});
  });
  return forward.loss;
}

}  // namespace topiccomment
