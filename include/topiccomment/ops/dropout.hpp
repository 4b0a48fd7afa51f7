#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

/// to += mask x from. Both passes are this: the mask is drawn again, not stored.
template <std::floating_point T>
struct AddKept {
  MatrixView<const T> from;
  MatrixView<T> to;
  Noise noise;
  T rate;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    for (std::size_t c = lanes.index; c < from.cols; c += lanes.count) {
      if (noise.at(row, c).uniform() >= rate) to(row, c) += from(row, c) / (1 - rate);
    }
  }
};

}  // namespace detail

/// In training, zeroes each element with probability `rate` and scales the rest to keep the mean.
/// Throws ArgumentError unless 0 <= rate < 1.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> dropout(Tape<D>& tape, Variable<T> x, double rate) {
  detail::require(rate >= 0 && rate < 1, "dropout must be at least 0 and below 1, not ", rate);
  if (!tape.training() || rate == 0) return x;
  const Variable<T> y = tape.variable(x.shape());
  const Noise noise = tape.noise(x.rows());
  const auto dropped = static_cast<T>(rate);
  tape.device().zero(y.value.elements());
  tape.device().for_each_row(x.shape(), detail::AddKept<T>{x.value, y.value, noise, dropped});
  tape.describe("dropout", {x}, y);
  tape.record([=](const D& device) {
    device.for_each_row(x.shape(), detail::AddKept<T>{y.gradient, x.gradient, noise, dropped});
  });
  return y;
}

}  // namespace topiccomment
