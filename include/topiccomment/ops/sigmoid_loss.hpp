#pragma once

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/quick_math.hpp"
#include "topiccomment/ops/ids.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct SigmoidLossForward {
  Variable<T> logits, loss;
  const std::uint32_t* labels;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    loss.value[i] = -log_sigmoid(labels[i] != 0 ? logits.value[i] : -logits.value[i]);
  }
};

template <std::floating_point T>
struct SigmoidLossBackward {
  SigmoidLossForward<T> f;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    const T label = f.labels[i] != 0 ? 1 : 0;
    f.logits.gradient[i] += f.loss.gradient[i] * (quick_sigmoid(f.logits.value[i]) - label);
  }
};

}  // namespace detail

/// -log sigmoid(x) where the label is 1, and -log (1 - sigmoid(x)) where it is 0. Throws
/// ArgumentError unless each element has a label.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> sigmoid_loss(Tape<D>& tape, Variable<T> logits, Ids labels) {
  const std::size_t count = logits.value.size();
  detail::require_fit(labels.size() == count, "sigmoid_loss", logits.shape(), {labels.size(), 1});
  const detail::SigmoidLossForward<T> forward{logits, tape.variable(logits.shape()),
                                              tape.upload(labels)};
  tape.device().for_each(count, forward);
  tape.describe("sigmoid_loss", {logits}, forward.loss);
  tape.record(
      [=](const D& device) { device.for_each(count, detail::SigmoidLossBackward<T>{forward}); });
  return forward.loss;
}

}  // namespace topiccomment
