#pragma once

#include "topiccomment/distributed/on_host.hpp"
#include "topiccomment/ops/add.hpp"

namespace topiccomment::detail {

/// The rows that each rank of the tape's team has of x, one under another, on every rank.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> all_gather_rows(Tape<D>& tape, Variable<T> x) {
  if (tape.team().alone()) return x;
  const Share share = find_share(tape.team(), x.rows());
  const Variable<T> all = tape.zeros({share.total, x.cols()});
  const Variable<T> mine = all.slice(share.first, share.count);
  tape.device().for_each(x.value.size(), AddMultiple<T>{x.value, mine.value});
  sum_over(tape.team(), tape.device(), all.value);
  tape.describe("all_gather_rows", {x}, all);
  tape.record([=, owner = &tape](const D& device) {
    sum_over(owner->team(), device, all.gradient);
    device.for_each(x.value.size(), AddMultiple<T>{mine.gradient, x.gradient});
  });
  return all;
}

}  // namespace topiccomment::detail
