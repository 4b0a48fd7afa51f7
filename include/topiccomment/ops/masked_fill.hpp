#pragma once

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/ops/ids.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct MaskedFillForward {
  Variable<T> x, y;
  const std::uint32_t* mask;
  std::size_t mask_size;
  T fill;

  TOPICCOMMENT_HOST_DEVICE bool hides(std::size_t i) const { return mask[i % mask_size] != 0; }
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    y.value[i] = hides(i) ? fill : x.value[i];
  }
};

template <std::floating_point T>
struct MaskedFillBackward {
  MaskedFillForward<T> f;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    if (!f.hides(i)) f.x.gradient[i] += f.y.gradient[i];
  }
};

}  // namespace detail

/// y = `fill` where the mask is not 0, and x elsewhere. The mask has an entry for each element, row
/// by row, or one for each column. Throws ArgumentError if it has neither.
///
/// Before a softmax, fill with -1e9: a row that is all minus infinity has no softmax.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> masked_fill(Tape<D>& tape, Variable<T> x, Ids mask, double fill) {
  detail::require(mask.size() == x.value.size() || mask.size() == x.cols(),
                  "masked_fill: a mask of ", mask.size(), " entries does not fit ", x.shape(),
                  "; give one for each element, or one for each column");
  const detail::MaskedFillForward<T> forward{x, tape.variable(x.shape()), tape.upload(mask),
                                             mask.size(), static_cast<T>(fill)};
  tape.device().for_each(x.value.size(), forward);
  tape.describe("masked_fill", {x}, forward.y);
  tape.record([=](const D& device) {
    device.for_each(x.value.size(), detail::MaskedFillBackward<T>{forward});
  });
  return forward.y;
}

}  // namespace topiccomment
