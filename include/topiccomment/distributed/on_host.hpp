#pragma once

#include <concepts>
#include <span>
#include <vector>

#include "topiccomment/core/device.hpp"
#include "topiccomment/distributed/collectives.hpp"

namespace topiccomment::detail {

/// Lets `change` work on device memory from the host: in place on the CPU, on a copy for a GPU.
template <Device D, Plain T, std::invocable<std::span<T>> Change>
void on_host(const D& device, std::span<T> values, const Change& change) {
  if constexpr (std::same_as<typename D::Memory, HostMemory>) {
    change(values);
  } else {
    std::vector<T> copy(values.size());
    device.download(std::span(copy), values.data());
    change(std::span(copy));
    device.upload(values.data(), std::span(copy));
  }
}

template <Device D>
void sum_over(const Team& team, const D& device, MatrixView<Scalar<D>> values) {
  on_host(device, values.elements(), [&](std::span<Scalar<D>> here) { sum_over(team, here); });
}

}  // namespace topiccomment::detail
