#pragma once

#include <cmath>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/tasks.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct AngularForward {
  MatrixView<T> gram;  ///< Each row's dot product with each.
  T* mean_angle;
  Variable<T> result;

  TOPICCOMMENT_HOST_DEVICE T pairs() const { return static_cast<T>(gram.size() - gram.rows); }

  TOPICCOMMENT_HOST_DEVICE T squares(std::size_t i) const {
    return gram(i, i) + static_cast<T>(1e-12);
  }

  TOPICCOMMENT_HOST_DEVICE T cosine(std::size_t i, std::size_t j) const {
    return gram(i, j) / std::sqrt(squares(i) * squares(j));
  }

  /// The slope of arccos is infinite at 1.
  TOPICCOMMENT_HOST_DEVICE static T limit() { return static_cast<T>(0.999); }

  TOPICCOMMENT_HOST_DEVICE static T angle(T cosine) {
    return std::acos(std::abs(cosine) < limit() ? std::abs(cosine) : limit());
  }

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t /*row*/, Lanes auto lanes) const {
    const auto mean_of = [&](auto term) {
      T sum = 0;
      for (std::size_t pair = lanes.index; pair < gram.size(); pair += lanes.count) {
        const std::size_t i = pair / gram.cols, j = pair % gram.cols;
        if (i != j) sum += term(angle(cosine(i, j)));
      }
      return lanes.sum(sum) / pairs();
    };
    const T mean = mean_of([](T a) { return a; });
    const T variance = mean_of([=](T a) { return (a - mean) * (a - mean); });
    if (lanes.index != 0) return;
    *mean_angle = mean;
    result.value[0] = mean - variance;
  }
};

/// Row i of `mixture` says how much of each row of x goes into the gradient of row i.
template <std::floating_point T>
struct AngularBackward {
  AngularForward<T> f;
  MatrixView<T> mixture;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i, Lanes auto lanes) const {
    T along = 0;
    for (std::size_t j = lanes.index; j < mixture.cols; j += lanes.count) {
      if (j == i) continue;
      const T cosine = f.cosine(i, j);
      const T by_angle = 2 * (1 - 2 * (f.angle(cosine) - *f.mean_angle)) / f.pairs();
      const T slope = std::abs(cosine) < f.limit()
                          ? std::copysign(1 / std::sqrt(1 - cosine * cosine), -cosine)
                          : 0;
      const T by_cosine = f.result.gradient[0] * by_angle * slope;
      mixture(i, j) = by_cosine / std::sqrt(f.squares(i) * f.squares(j));
      along += by_cosine * cosine;
    }
    along = lanes.sum(along);
    if (lanes.index == 0) mixture(i, i) = -along / f.squares(i);
  }
};

}  // namespace detail

/// How far apart x's rows point (Xie, Zhu and Xing, 2016), 1 x 1: the mean minus the variance of
/// arccos |cosine| over all pairs of different rows. Subtract it from a loss to spread them.
/// Throws ArgumentError for fewer than two rows.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> mutual_angular(Tape<D>& tape, Variable<T> x) {
  using Product = detail::MatrixProduct<T>;
  detail::require(x.rows() >= 2, "mutual_angular: needs two rows or more, not ", x.shape());
  const Shape square{x.rows(), x.rows()};
  const detail::AngularForward<T> forward{tape.matrix(square), tape.matrix({1, 1}).data,
                                          tape.variable({1, 1})};
  tape.device().run(
      Product{.left = x.value, .right = x.value, .result = forward.gram, .transpose_right = true});
  tape.device().for_each_row({1, square.cols}, forward);
  tape.describe("mutual_angular", {x}, forward.result);
  tape.record([=, owner = &tape](const D& device) {
    const MatrixView<T> mixture = owner->matrix(square);
    device.for_each_row(square, detail::AngularBackward<T>{forward, mixture});
    device.run(
        Product{.left = mixture, .right = x.value, .result = x.gradient, .accumulate = true});
  });
  return forward.result;
}

}  // namespace topiccomment
