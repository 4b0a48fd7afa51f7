#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "topiccomment/core/device.hpp"
#include "topiccomment/ops/gaussian_kl.hpp"

namespace topiccomment {

/// Eq. 6 and 7: the Laplace approximation of Dirichlet(alpha), a Gaussian before the softmax.
///
///     mean_k     = log alpha_k - 1/K sum_j log alpha_j
///     variance_k = (1 - 2/K) / alpha_k + 1/K^2 sum_j 1 / alpha_j
template <Device D>
class DirichletPrior {
 public:
  using T = Scalar<D>;

  /// One alpha a topic. Throws ArgumentError unless there are two or more, all positive and finite.
  DirichletPrior(const D& device, std::span<const double> alpha)
      : topics_(alpha.size()), moments_(2 * topics_, detail::memory_of(device)) {
    detail::require(topics_ >= 2, "a Dirichlet prior needs at least 2 topics");
    const auto k = static_cast<double>(topics_);
    double log_sum = 0;
    double inverse_sum = 0;
    for (const double a : alpha) {
      detail::require(a > 0 && std::isfinite(a), "alpha must be positive and finite, not ", a);
      log_sum += std::log(a);
      inverse_sum += 1 / a;
    }
    Matrix<T> moments(2, topics_);
    for (std::size_t i = 0; i < topics_; ++i) {
      moments(0, i) = static_cast<T>(std::log(alpha[i]) - log_sum / k);
      moments(1, i) = static_cast<T>(std::log((1 - 2 / k) / alpha[i] + inverse_sum / (k * k)));
    }
    device.upload(moments_.data(), moments.view().elements());
  }

  /// 1 x topics, on the device.
  MatrixView<const T> mean() const { return {moments_.data(), 1, topics_}; }
  MatrixView<const T> log_variance() const { return {moments_.data() + topics_, 1, topics_}; }

  /// Eq. 8's first term for each document, batch x 1.
  Variable<T> kl(Tape<D>& tape, const Gaussian<T>& posterior) const {
    return gaussian_kl(tape, posterior, mean(), log_variance());
  }

 private:
  std::size_t topics_;
  detail::DeviceBuffer<T, D> moments_;
};

}  // namespace topiccomment
