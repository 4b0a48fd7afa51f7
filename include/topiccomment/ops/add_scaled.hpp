#pragma once

#include "topiccomment/ops/scale.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct AddScaledForward {
  Variable<T> a, b, y;
  const T* factor;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    y.value[i] = a.value[i] + *factor * b.value[i];
  }
};

template <std::floating_point T>
struct AddScaledBackward {
  AddScaledForward<T> f;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    f.b.gradient[i] += *f.factor * f.y.gradient[i];
  }
};

}  // namespace detail

/// y = a + factor b. The factor gets no gradient; it lives on the device so that a schedule can
/// change it between replays of a step. Throws ArgumentError if the shapes differ.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> add_scaled(Tape<D>& tape, Variable<T> a, Variable<T> b,
                       const DeviceValue<T, D>& factor) {
  detail::require_fit(a.shape() == b.shape(), "add_scaled", a.shape(), b.shape());
  const detail::AddScaledForward<T> forward{a, b, tape.variable(a.shape()), factor.pointer()};
  tape.device().for_each(a.value.size(), forward);
  tape.describe("add_scaled", {a, b}, forward.y);
  tape.record([=](const D& device) {
    device.for_each(a.value.size(), detail::AddMultiple<T>{forward.y.gradient, a.gradient});
    device.for_each(a.value.size(), detail::AddScaledBackward<T>{forward});
  });
  return forward.y;
}

}  // namespace topiccomment
