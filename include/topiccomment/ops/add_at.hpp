#pragma once

#include <cstddef>
#include <span>

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment::detail {

template <std::floating_point T>
struct AddAtForward {
  Variable<T> x, values;
  const std::size_t* places;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    x.value[places[i]] += values.value[i];
  }
};

template <std::floating_point T>
struct AddAtBackward {
  AddAtForward<T> f;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    f.values.gradient[i] += f.x.gradient[f.places[i]];
  }
};

/// x[places[i]] += values[i], where the places count x's elements row by row, and all differ. It
/// changes x itself, to spare a copy, so no backward pass may need x's former value.
template <Device D, std::same_as<Scalar<D>> T>
void add_at(Tape<D>& tape, Variable<T> x, std::span<const std::size_t> places, Variable<T> values) {
  require_fit(values.shape() == Shape{places.size(), 1}, "add_at", values.shape(),
              {places.size(), 1});
  for (const std::size_t place : places)
    require(place < x.value.size(), "add_at: place ", place, " is not within ", x.shape());
  const AddAtForward<T> forward{x, values, tape.upload(places)};
  tape.device().for_each(places.size(), forward);
  tape.describe("add_at", {x, values}, x);
  tape.record([=, count = places.size()](const D& device) {
    device.for_each(count, AddAtBackward<T>{forward});
  });
}

}  // namespace topiccomment::detail
