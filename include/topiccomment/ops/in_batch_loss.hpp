#pragma once

#include <cstdint>

#include "topiccomment/core/tasks.hpp"
#include "topiccomment/ops/softmax.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct InBatchForward {
  MatrixView<T> scores;
  MatrixView<T> probabilities;
  const std::uint32_t* groups;
  T scale;
  Variable<T> loss;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t pair, Lanes auto lanes) const {
    for (std::size_t other = lanes.index; other < scores.cols; other += lanes.count) {
      const bool sibling = other != pair && groups[other] == groups[pair];
      scores(pair, other) = sibling ? static_cast<T>(-1e30) : scale * scores(pair, other);
    }
    lanes.wait();
    const T log_normaliser =
        softmax_row(scores.row(pair), probabilities.row(pair), scores.cols, lanes);
    if (lanes.index == 0) loss.value[pair] = log_normaliser - scores(pair, pair);
  }
};

/// Overwrites each probability with the gradient of its score.
template <std::floating_point T>
struct InBatchBackward {
  InBatchForward<T> f;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t pair, Lanes auto lanes) const {
    for (std::size_t other = lanes.index; other < f.scores.cols; other += lanes.count) {
      T& cell = f.probabilities(pair, other);
      cell = (other == pair ? cell - 1 : cell) * f.scale * f.loss.gradient[pair];
    }
  }
};

}  // namespace detail

/// How badly each query picks its own answer among the batch's answers, pairs x 1:
///
///     loss[i] = -log softmax_j(scale queries[i] . answers[j])[i]
///
/// `groups`, on the device, holds a number for each pair. Pairs with the same number, such as the
/// comments of one article, are never each other's negatives. Throws ArgumentError if the shapes
/// differ.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> in_batch_loss(Tape<D>& tape, Variable<T> queries, Variable<T> answers,
                          MatrixView<const std::uint32_t> groups, double scale) {
  using Product = detail::MatrixProduct<T>;
  const Shape square{queries.rows(), queries.rows()};
  detail::require_fit(queries.shape() == answers.shape(), "in_batch_loss", queries.shape(),
                      answers.shape());
  detail::require_fit(groups.size() == square.rows, "in_batch_loss", queries.shape(),
                      groups.shape());
  const detail::InBatchForward<T> forward{tape.matrix(square), tape.matrix(square), groups.data,
                                          static_cast<T>(scale), tape.variable({square.rows, 1})};
  tape.device().run(Product{.left = queries.value,
                            .right = answers.value,
                            .result = forward.scores,
                            .transpose_right = true});
  tape.device().for_each_row(square, forward);
  tape.describe("in_batch_loss", {queries, answers}, forward.loss);
  tape.record([=](const D& device) {
    device.for_each_row(square, detail::InBatchBackward<T>{forward});
    device.run(Product{.left = forward.probabilities,
                       .right = answers.value,
                       .result = queries.gradient,
                       .accumulate = true});
    device.run(Product{.left = forward.probabilities,
                       .right = queries.value,
                       .result = answers.gradient,
                       .transpose_left = true,
                       .accumulate = true});
  });
  return forward.loss;
}

}  // namespace topiccomment
