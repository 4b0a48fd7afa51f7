#pragma once

#include <cmath>

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {

/// A Gaussian with independent dimensions for each row of a batch.
template <std::floating_point T>
struct Gaussian {
  Variable<T> mean;
  Variable<T> log_variance;
};

namespace detail {

template <std::floating_point T>
struct SampleForward {
  Gaussian<T> gaussian;
  Variable<T> sample;
  Noise noise;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    const T epsilon = noise.at(i / sample.value.cols, i % sample.value.cols).normal();
    sample.value[i] =
        gaussian.mean.value[i] + std::exp(gaussian.log_variance.value[i] / 2) * epsilon;
  }
};

template <std::floating_point T>
struct SampleBackward {
  Gaussian<T> gaussian;
  Variable<T> sample;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    const T scaled_noise = sample.value[i] - gaussian.mean.value[i];
    gaussian.mean.gradient[i] += sample.gradient[i];
    gaussian.log_variance.gradient[i] += sample.gradient[i] * scaled_noise / 2;
  }
};

}  // namespace detail

/// z = mean + exp(log_variance / 2) epsilon, with epsilon standard normal: a sample that gradients
/// pass through. Throws ArgumentError if the two shapes differ.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> reparameterize(Tape<D>& tape, const Gaussian<T>& gaussian) {
  const Shape shape = gaussian.mean.shape();
  detail::require_fit(shape == gaussian.log_variance.shape(), "reparameterize", shape,
                      gaussian.log_variance.shape());
  const Variable<T> sample = tape.variable(shape);
  tape.device().for_each(sample.value.size(),
                         detail::SampleForward<T>{gaussian, sample, tape.noise(shape.rows)});
  tape.describe("reparameterize", {gaussian.mean, gaussian.log_variance}, sample);
  tape.record([=](const D& device) {
    device.for_each(sample.value.size(), detail::SampleBackward<T>{gaussian, sample});
  });
  return sample;
}

}  // namespace topiccomment
