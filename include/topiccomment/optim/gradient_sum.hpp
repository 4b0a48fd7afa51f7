#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/distributed/on_host.hpp"

namespace topiccomment::detail {

/// Only the rows that some rank touched are sent. They are also the ones that Adam must visit.
template <Device D, std::same_as<Scalar<D>> T>
void sum_rows(Tape<D>& tape, RowSparseGradient<T>& gradient) {
  const D& device = tape.device();
  std::uint32_t count = 0;
  device.download(std::span(&count, 1), gradient.rows.count);
  const auto mine = tape.template host_array<std::uint32_t>(count);
  device.download(mine, gradient.rows.ids);
  const std::vector<std::uint32_t> all = united(tape.team(), mine);

  const MatrixView<T> own = gradient.values.slice(0, count);
  const MatrixView<T> sums = tape.matrix({all.size(), own.cols});
  on_host(device, own.elements(), [&](std::span<const T> from) {
    on_host(device, sums.elements(), [&](std::span<T> to) {
      for (std::size_t row = 0, next = 0; row < all.size(); ++row) {
        if (next < mine.size() && mine[next] == all[row]) {
          std::copy_n(&from[next++ * own.cols], own.cols, &to[row * own.cols]);
        } else {
          std::fill_n(&to[row * own.cols], own.cols, T{0});
        }
      }
      sum_over(tape.team(), to);
    });
  });
  count = static_cast<std::uint32_t>(all.size());
  gradient = {{tape.upload(std::span(all)), tape.upload(std::span(&count, 1)), count}, sums};
}

/// After a backward pass, makes each rank's gradients those of the whole batch.
template <Device D>
void sum_gradients(Tape<D>& tape, const Parameters<D>& parameters) {
  if (tape.team().alone()) return;
  for (const auto& parameter : parameters) {
    if (parameter->row_gradient().rows.count != nullptr) sum_rows(tape, parameter->row_gradient());
    if (parameter->learning() == Learning::dense)
      sum_over(tape.team(), tape.device(), parameter->variable().gradient);
  }
}

}  // namespace topiccomment::detail
