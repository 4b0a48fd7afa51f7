#pragma once

#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {

/// Filters that slide over a document: `filters` of each width from `narrowest` to `widest` words.
struct Windows {
  std::size_t narrowest = 3;
  std::size_t widest = 5;
  std::size_t filters = 1;

  std::size_t outputs() const { return (widest - narrowest + 1) * filters; }
  /// A filter has one tap for each word of its window.
  std::size_t taps() const { return (narrowest + widest) * outputs() / 2; }
};

namespace detail {

template <std::floating_point T>
struct WindowMaxForward {
  Variable<T> taps, y;
  MatrixView<T> best_starts;
  Windows windows;
  std::size_t length;

  /// Calls `visit` with the element of each tap of one window. The text's end cuts it short.
  template <Plain Visit>
  TOPICCOMMENT_HOST_DEVICE void for_each_tap(std::size_t text, std::size_t output,
                                             std::size_t start, Visit visit) const {
    const std::size_t wider = output / windows.filters;
    const std::size_t width = windows.narrowest + wider;
    const std::size_t taps_before = wider * (windows.narrowest + width - 1) / 2 * windows.filters;
    const std::size_t first = taps_before + output % windows.filters * width;
    for (std::size_t word = 0; word < width && start + word < length; ++word) {
      visit((text * length + start + word) * taps.value.cols + first + word);
    }
  }

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t text, Lanes auto lanes) const {
    for (std::size_t output = lanes.index; output < y.value.cols; output += lanes.count) {
      for (std::size_t start = 0; start < length; ++start) {
        T response = 0;
        for_each_tap(text, output, start, [&](std::size_t tap) { response += taps.value[tap]; });
        if (start > 0 && response <= y.value(text, output)) continue;
        y.value(text, output) = response;
        best_starts(text, output) = static_cast<T>(start);
      }
    }
  }
};

template <std::floating_point T>
struct WindowMaxBackward {
  WindowMaxForward<T> f;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t text, Lanes auto lanes) const {
    for (std::size_t output = lanes.index; output < f.y.value.cols; output += lanes.count) {
      f.for_each_tap(text, output, static_cast<std::size_t>(f.best_starts(text, output)),
                     [&](std::size_t tap) { f.taps.gradient[tap] += f.y.gradient(text, output); });
    }
  }
};

}  // namespace detail

/// The second half of a convolution over words, with max pooling. `taps` holds each word's product
/// with each tap of each filter, (documents x length) x windows.taps(); the result is documents x
/// windows.outputs():
///
///     y[text, filter] = max over start of sum_j taps[text, start + j, tap j of the filter]
///
/// Throws ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> window_max(Tape<D>& tape, Variable<T> taps, std::size_t length, Windows windows) {
  detail::require(windows.narrowest >= 1 && windows.narrowest <= windows.widest,
                  "window_max: the widths must rise from 1 or more");
  detail::require_fit(length > 0 && taps.rows() % length == 0 && taps.cols() == windows.taps(),
                      "window_max", taps.shape(), {length, windows.taps()});
  const Shape shape{taps.rows() / length, windows.outputs()};
  const detail::WindowMaxForward<T> forward{taps, tape.variable(shape), tape.matrix(shape), windows,
                                            length};
  tape.device().for_each_row(shape, forward);
  tape.describe("window_max", {taps}, forward.y);
  tape.record(
      [=](const D& device) { device.for_each_row(shape, detail::WindowMaxBackward<T>{forward}); });
  return forward.y;
}

}  // namespace topiccomment
