#pragma once

#include <array>

#include "topiccomment/distributed/on_host.hpp"
#include "topiccomment/ops/mean.hpp"

namespace topiccomment {

/// The mean of the elements that all the tape's ranks have of x, 1 x 1. The ranks' gradients add up
/// to the whole one, provided that each term of a loss passes through this once. Throws
/// ArgumentError if this rank has no element.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> mean_over_ranks(Tape<D>& tape, Variable<T> x) {
  if (tape.team().alone()) return mean(tape, x);
  detail::require(x.value.size() > 0, "mean: the input is empty");
  const Variable<T> result = tape.variable({1, 1});
  tape.device().for_each_row({1, x.value.size()}, detail::MeanForward<T>{x, result});
  auto count = static_cast<double>(x.value.size());
  detail::on_host(tape.device(), result.value.elements(), [&](std::span<T> value) {
    std::array<double, 2> totals{value[0] * count, count};
    detail::sum_over(tape.team(), std::span(totals));
    count = totals[1];
    value[0] = static_cast<T>(totals[0] / count);
  });
  tape.describe("mean_over_ranks", {x}, result);
  tape.record([=](const D& device) {
    device.for_each(x.value.size(), detail::MeanBackward<T>{x, result, static_cast<T>(count)});
  });
  return result;
}

}  // namespace topiccomment
