#pragma once

#include <cmath>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/ops/reparameterize.hpp"

namespace topiccomment {
namespace detail {

/// One row for all, or one each. A fixed prior has no gradients.
template <std::floating_point T>
struct KlPrior {
  MatrixView<const T> mean, log_variance;
  T* mean_gradient = nullptr;
  T* log_variance_gradient = nullptr;

  TOPICCOMMENT_HOST_DEVICE std::size_t at(std::size_t row, std::size_t col) const {
    return mean.rows == 1 ? col : row * mean.cols + col;
  }
};

template <std::floating_point T>
struct KlForward {
  Gaussian<T> posterior;
  KlPrior<T> prior;
  Variable<T> kl;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    T sum = 0;
    for (std::size_t c = lanes.index; c < prior.mean.cols; c += lanes.count) {
      const std::size_t p = prior.at(row, c);
      const T gap = posterior.mean.value(row, c) - prior.mean[p];
      const T log_ratio = posterior.log_variance.value(row, c) - prior.log_variance[p];
      sum += std::exp(log_ratio) - 1 - log_ratio + gap * gap * std::exp(-prior.log_variance[p]);
    }
    sum = lanes.sum(sum);
    if (lanes.index == 0) kl.value[row] = sum / 2;
  }
};

/// The prior has a pass of its own, since it may overlap the posterior, as the step before does.
template <std::floating_point T>
struct KlBackward {
  KlForward<T> f;
  bool to_prior;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const T upstream = f.kl.gradient[row];
    for (std::size_t c = lanes.index; c < f.prior.mean.cols; c += lanes.count) {
      const std::size_t p = f.prior.at(row, c);
      const T gap = f.posterior.mean.value(row, c) - f.prior.mean[p];
      const T log_ratio = f.posterior.log_variance.value(row, c) - f.prior.log_variance[p];
      const T by_mean = upstream * gap * std::exp(-f.prior.log_variance[p]);
      const T by_ratio = upstream * (std::exp(log_ratio) - 1) / 2;
      if (!to_prior) {
        f.posterior.mean.gradient(row, c) += by_mean;
        f.posterior.log_variance.gradient(row, c) += by_ratio;
        continue;
      }
      if (f.prior.mean_gradient != nullptr) f.prior.mean_gradient[p] -= by_mean;
      if (f.prior.log_variance_gradient != nullptr)
        f.prior.log_variance_gradient[p] -= by_ratio + by_mean * gap / 2;
    }
  }
};

template <Device D, std::same_as<Scalar<D>> T>
Variable<T> kl_from(Tape<D>& tape, const Gaussian<T>& posterior, const KlPrior<T>& prior,
                    std::size_t prior_rows) {
  const Shape shape = posterior.mean.shape();
  require_fit(shape == posterior.log_variance.shape(), "gaussian_kl", shape,
              posterior.log_variance.shape());
  for (const Shape given : {prior.mean.shape(), prior.log_variance.shape()})
    require_fit(given == Shape{prior_rows, shape.cols}, "gaussian_kl", shape, given);

  const KlForward<T> forward{posterior, prior, tape.variable({shape.rows, 1})};
  tape.device().for_each_row(shape, forward);
  tape.describe("gaussian_kl",
                {posterior.mean, posterior.log_variance, prior.mean, prior.log_variance},
                forward.kl);
  tape.record([=](const D& device) {
    device.for_each_row(shape, KlBackward<T>{forward, false});
    if (prior.mean_gradient != nullptr || prior.log_variance_gradient != nullptr)
      device.for_each_row(shape, KlBackward<T>{forward, true});
  });
  return forward.kl;
}

}  // namespace detail

/// KL(posterior || prior) for each row, batch x 1, against one fixed prior (1 x dimensions):
///
///     1/2 sum (v / v0 + (m - m0)^2 / v0 - 1 + log v0 - log v)
///
/// Throws ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> gaussian_kl(Tape<D>& tape, const Gaussian<T>& posterior,
                        MatrixView<const Scalar<D>> prior_mean,
                        MatrixView<const Scalar<D>> prior_log_variance) {
  return detail::kl_from(tape, posterior, {prior_mean, prior_log_variance}, 1);
}

/// The same against a learned prior, which has a row for each of the posterior's.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> gaussian_kl(Tape<D>& tape, const Gaussian<T>& posterior, const Gaussian<T>& prior) {
  return detail::kl_from(tape, posterior,
                         {prior.mean.value, prior.log_variance.value, prior.mean.gradient.data,
                          prior.log_variance.gradient.data},
                         posterior.mean.rows());
}

}  // namespace topiccomment
