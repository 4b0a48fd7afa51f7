#pragma once

#include "topiccomment/core/quick_math.hpp"
#include "topiccomment/ops/column_sums.hpp"
#include "topiccomment/ops/linear.hpp"
#include "topiccomment/ops/sequences.hpp"

namespace topiccomment {

/// The topic model's part in the choice of words. Left empty, it has none.
template <std::floating_point T>
struct TopicGate {
  Variable<T> logits{};  ///< sequences x words: beta . theta
  Ids open{};            ///< For each row, 1 if the logits are added and 0 if not.
};

namespace detail {

template <std::floating_point T>
struct GatedSoftmaxForward {
  MatrixView<T> logits;  ///< Left as exp(logit - the row's peak).
  const T* bias;
  Variable<T> topic_logits;
  const std::uint32_t* open;
  const std::uint32_t* targets;
  Sequences::OnDevice sequences;
  T* sums;
  Variable<T> loss;

  TOPICCOMMENT_HOST_DEVICE bool is_open(std::size_t row) const {
    return open != nullptr && open[row] != 0;
  }

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    T* x = logits.row(row);
    const std::size_t words = logits.cols;
    each_column(lanes, words, [x, b = bias](std::size_t w) { x[w] += b[w]; });
    if (is_open(row)) {
      const T* topic = topic_logits.value.row(sequences.owners[row]);
      each_column(lanes, words, [=](std::size_t w) { x[w] += topic[w]; });
    }
    const T peak = largest(lanes, x, words);
    const bool owns_target = targets[row] % lanes.count == lanes.index;
    const T gap = owns_target ? peak - x[targets[row]] : 0;
    each_column(lanes, words, [=](std::size_t w) { x[w] = quick_exp(x[w] - peak); });
    const T sum = sum_columns(lanes, words, [=](std::size_t w) { return x[w]; });
    if (!owns_target) return;
    sums[row] = sum;
    loss.value[row] = std::log(sum) + gap;
  }
};

/// Overwrites a sequence's rows with their gradient, probability - one-hot, and adds them up for
/// the bias and, where the gate is open, for the topics.
template <std::floating_point T>
struct GatedSoftmaxBackward {
  GatedSoftmaxForward<T> f;
  MatrixView<T> bias_gradients;  ///< A row for each sequence.

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t sequence, Lanes auto lanes) const {
    const std::size_t words = f.logits.cols;
    T* bias = bias_gradients.row(sequence);
    each_column(lanes, words, [=](std::size_t w) { bias[w] = 0; });
    for (std::size_t row = f.sequences.starts[sequence]; row < f.sequences.starts[sequence + 1];
         ++row) {
      T* x = f.logits.row(row);
      if (f.targets[row] % lanes.count == lanes.index) x[f.targets[row]] -= f.sums[row];
      const T factor = f.loss.gradient[row] / f.sums[row];
      each_column(lanes, words, [=](std::size_t w) { bias[w] += x[w] *= factor; });
      if (!f.is_open(row)) continue;
      T* topic = f.topic_logits.gradient.row(sequence);
      each_column(lanes, words, [=](std::size_t w) { topic[w] += x[w]; });
    }
  }
};

}  // namespace detail

/// The cross-entropy of each next word, rows x 1, as in step 5c of Wen and Luong (2018):
///
///     loss[r] = -log softmax(hidden[r] W + b + open[r] topic_logits[sequence of r])[targets[r]]
///
/// `weight` is units x words and `bias` 1 x words. A row whose gate is shut sends no gradient to
/// the topics. Throws ArgumentError if the shapes do not fit, or a target is not a word.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> gated_softmax_loss(Tape<D>& tape, Variable<T> hidden, const Sequences& sequences,
                               Variable<T> weight, Variable<T> bias, Ids targets,
                               const TopicGate<T>& gate = {}) {
  constexpr const char* name = "gated_softmax_loss";
  const Shape shape{hidden.rows(), weight.cols()};
  const Shape by_sequence{sequences.size(), shape.cols};
  const bool gated = !gate.open.empty();
  detail::require_fit(hidden.cols() == weight.rows(), name, hidden.shape(), weight.shape());
  detail::require_fit(bias.shape() == Shape{1, shape.cols}, name, shape, bias.shape());
  detail::require_fit(!gated || gate.logits.shape() == by_sequence, name, by_sequence,
                      gate.logits.shape());
  detail::require(sequences.rows() == shape.rows && targets.size() == shape.rows &&
                      (!gated || gate.open.size() == shape.rows),
                  name, ": each of the ", shape.rows,
                  " rows needs a sequence, a target and a gate");
  for (const std::uint32_t id : targets)
    detail::require(id < shape.cols, name, ": id ", id, " is not below ", shape.cols);

  const detail::GatedSoftmaxForward<T> forward{tape.matrix(shape),
                                               bias.value.data,
                                               gate.logits,
                                               gated ? tape.upload(gate.open) : nullptr,
                                               tape.upload(targets),
                                               sequences.on_device,
                                               tape.matrix({shape.rows, 1}).data,
                                               tape.variable({shape.rows, 1})};
  tape.device().run(detail::MatrixProduct<T>{hidden.value, weight.value, forward.logits});
  tape.device().for_each_row(shape, forward);
  tape.describe(name, {hidden, weight, bias, gate.logits}, forward.loss);
  tape.record([=, owner = &tape](const D& device) {
    const MatrixView<T> each = owner->matrix(by_sequence);
    device.for_each_row(by_sequence, detail::GatedSoftmaxBackward<T>{forward, each});
    detail::add_column_sums(*owner, each, bias.gradient);
    detail::product_backward(device, hidden, weight, forward.logits);
  });
  return forward.loss;
}

}  // namespace topiccomment
