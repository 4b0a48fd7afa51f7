#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct FloorForward {
  Variable<T> x, y;
  T floor;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    y.value[i] = x.value[i] < floor ? floor : x.value[i];
  }
};

template <std::floating_point T>
struct FloorBackward {
  FloorForward<T> f;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    f.x.gradient[i] += f.x.value[i] > f.floor ? f.y.gradient[i] : 0;
  }
};

}  // namespace detail

/// y = max(x, floor), element by element.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> at_least(Tape<D>& tape, Variable<T> x, double floor) {
  const detail::FloorForward<T> forward{x, tape.variable(x.shape()), static_cast<T>(floor)};
  tape.device().for_each(x.value.size(), forward);
  tape.describe("at_least", {x}, forward.y);
  tape.record(
      [=](const D& device) { device.for_each(x.value.size(), detail::FloorBackward<T>{forward}); });
  return forward.y;
}

}  // namespace topiccomment
