#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct MeanForward {
  Variable<T> x, mean;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t /*row*/, Lanes auto lanes) const {
    T sum = 0;
    for (std::size_t i = lanes.index; i < x.value.size(); i += lanes.count) sum += x.value[i];
    sum = lanes.sum(sum);
    if (lanes.index == 0) mean.value[0] = sum / static_cast<T>(x.value.size());
  }
};

template <std::floating_point T>
struct MeanBackward {
  Variable<T> x, mean;
  T count;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    x.gradient[i] += mean.gradient[0] / count;
  }
};

}  // namespace detail

/// The mean of all elements, 1 x 1. Throws ArgumentError if there are none.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> mean(Tape<D>& tape, Variable<T> x) {
  detail::require(x.value.size() > 0, "mean: the input is empty");
  const Variable<T> result = tape.variable({1, 1});
  tape.device().for_each_row({1, x.value.size()}, detail::MeanForward<T>{x, result});
  const auto count = static_cast<T>(x.value.size());
  tape.describe("mean", {x}, result);
  tape.record([=](const D& device) {
    device.for_each(x.value.size(), detail::MeanBackward<T>{x, result, count});
  });
  return result;
}

}  // namespace topiccomment
