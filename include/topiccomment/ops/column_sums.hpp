#pragma once

#include "topiccomment/core/device.hpp"

namespace topiccomment::detail {

/// sums[c] += sum_r values[r, c] factors[r, c], where no factors means ones. It gives the gradient
/// of whatever all rows share. Each strip of columns has one owner, so it needs no atomics.
template <std::floating_point T>
struct AddColumnSums {
  static constexpr std::size_t strip = 128;

  MatrixView<const T> values;
  const T* factors;
  T* sums;

  template <Device D>
  void run(const D& device) const {
    device.for_each_row({ceil_div(values.cols, strip), 8 * strip}, *this);
  }

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t part, Lanes auto lanes) const {
    const std::size_t first = part * strip;
    const std::size_t width = values.cols - first < strip ? values.cols - first : strip;
    T* to = sums + first;
    for (std::size_t at = first; at < values.size(); at += values.cols) {
      if (factors == nullptr) {
        each_column(lanes, width, [&](std::size_t c) { to[c] += values[at + c]; });
      } else {
        each_column(lanes, width,
                    [&](std::size_t c) { to[c] += values[at + c] * factors[at + c]; });
      }
    }
  }
};

}  // namespace topiccomment::detail
