#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct DotForward {
  Variable<T> left, right, scores;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t pair, Lanes auto lanes) const {
    const std::size_t row = pair / scores.value.cols;
    const T sum = sum_columns(lanes, left.value.cols, [&](std::size_t c) {
      return left.value(row, c) * right.value(pair, c);
    });
    if (lanes.index == 0) scores.value[pair] = sum;
  }
};

/// Each side has a pass of its own, since the two may be overlapping slices of one variable.
template <std::floating_point T>
struct DotBackward {
  Variable<T> left, right, scores;
  bool to_left;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const std::size_t each = scores.value.cols;
    for (std::size_t pair = row * each; pair < (row + 1) * each; ++pair) {
      T* to = to_left ? left.gradient.row(row) : right.gradient.row(pair);
      const T* other = to_left ? right.value.row(pair) : left.value.row(row);
      const T upstream = scores.gradient[pair];
      each_column(lanes, left.value.cols, [=](std::size_t c) { to[c] += upstream * other[c]; });
    }
  }
};

}  // namespace detail

/// The matching score of Eq. 1: scores[a, j] = articles[a] . comments[a n + j], where each
/// article has n comments in a run. Throws ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> batched_dot(Tape<D>& tape, Variable<T> articles, Variable<T> comments) {
  detail::require_fit(articles.cols() == comments.cols() && articles.rows() > 0 &&
                          comments.rows() % articles.rows() == 0,
                      "batched_dot", articles.shape(), comments.shape());
  const Variable<T> scores = tape.variable({articles.rows(), comments.rows() / articles.rows()});
  tape.device().for_each_row(comments.shape(), detail::DotForward<T>{articles, comments, scores});
  tape.describe("batched_dot", {articles, comments}, scores);
  tape.record([=](const D& device) {
    for (const bool to_left : {true, false})
      device.for_each_row(articles.shape(),
                          detail::DotBackward<T>{articles, comments, scores, to_left});
  });
  return scores;
}

}  // namespace topiccomment
