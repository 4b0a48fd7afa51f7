#pragma once

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/tasks.hpp"

namespace topiccomment {
namespace detail {

/// decoder_loss, with the `own_word_drops` of DecoderForward.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> decoder_loss_with_drops(Tape<D>& tape, Variable<T> input, Variable<T> weight,
                                    Variable<T> bias, const SparseBatchView<T>& targets,
                                    const Scalar<D>* drops) {
  constexpr const char* name = "decoder_loss";
  const Shape logits{input.rows(), weight.rows()};
  require_fit(input.cols() == weight.cols() && weight.value.size() > 0, name, input.shape(),
              weight.shape());
  require_fit(bias.shape() == Shape{1, logits.cols}, name, logits, bias.shape());
  require_fit(targets.shape() == logits, name, logits, targets.shape());

  const Variable<T> loss = tape.variable({input.rows(), 1});
  const MatrixView<T> scratch = tape.matrix({1, D::decoder_scratch(input.shape(), logits.cols)});
  const DecoderForward<T> forward{
      input.value, weight.value, bias.value.data, targets, loss.value.data, scratch.data, drops};
  tape.device().run(forward);
  tape.describe(name, {input, weight, bias.value}, loss);
  tape.record([=](const D& device) {
    device.run(DecoderBackward<T>{forward, loss.gradient.data, input.gradient, weight.gradient,
                                  bias.gradient.data});
  });
  return loss;
}

}  // namespace detail

/// softmax_loss(x transpose(W) + b, targets) in one operation, which holds one documents x words
/// matrix where the separate ones hold three.
///
/// `input` is documents x topics, `weight` words x topics, `bias` 1 x words, and the result
/// documents x 1. Throws ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> decoder_loss(Tape<D>& tape, Variable<T> input, Variable<T> weight, Variable<T> bias,
                         const SparseBatchView<T>& targets) {
  return detail::decoder_loss_with_drops(tape, input, weight, bias, targets, nullptr);
}

}  // namespace topiccomment
