#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>

#include "topiccomment/core/buffer.hpp"
#include "topiccomment/core/lanes.hpp"
#include "topiccomment/core/matrix.hpp"
#include "topiccomment/core/thread_pool.hpp"

namespace topiccomment {

/// Where numbers live and are computed. A device is a cheap handle: copies share its resources.
/// Beside `upload`, `download` and `zero` it offers two ways to compute on device memory:
///
///     device.for_each(count, f)      calls f(i) for each element
///     device.for_each_row(shape, f)  calls f(row, lanes); the lanes share the row's columns
///
/// An operation written with these runs on every device. The devices are Cpu and Cuda: the library
/// asks more of them than is listed here, so the concept is for templates, not for writing a third.
template <class D>
concept Device = std::copyable<D> && std::floating_point<typename D::Scalar> &&
    detail::MemorySpace<typename D::Memory> &&
    requires(const D& device, std::span<typename D::Scalar> values) {
  device.upload(values.data(), values);
  device.download(values, values.data());
  device.zero(values);
  { device.host_threads() } -> std::same_as<detail::ThreadPool&>;
};

template <Device D>
using Scalar = typename D::Scalar;

/// A device that text models run on.
template <class D>
concept FloatDevice = Device<D> && std::is_same_v<typename D::Scalar, float>;

/// Copies a matrix from the device to the host.
template <Device D>
Matrix<Scalar<D>> to_host(const D& device, MatrixView<const Scalar<D>> source) {
  Matrix<Scalar<D>> copy(source.rows, source.cols);
  device.download(copy.view().elements(), source.data);
  return copy;
}

namespace detail {

template <Plain T, Device D>
using DeviceBuffer = Buffer<T, typename D::Memory>;

/// Where a device's buffers come from. The host has one memory, but each GPU has its own.
template <Device D>
typename D::Memory memory_of(const D& device) {
  if constexpr (std::is_empty_v<typename D::Memory>) {
    return {};
  } else {
    return device.memory();
  }
}

template <Plain T, Device D>
DeviceBuffer<T, D> zeros(const D& device, std::size_t count) {
  DeviceBuffer<T, D> buffer(count, memory_of(device));
  device.zero(buffer.span());
  return buffer;
}

}  // namespace detail

/// One value in device memory. Whatever changes between replays of a step must live in one.
template <Plain T, Device D>
class DeviceValue {
 public:
  explicit DeviceValue(const D& device) : device_(device), buffer_(detail::zeros<T>(device, 1)) {}

  void set(const T& value) { device_.upload(buffer_.data(), std::span(&value, 1)); }
  T get() const {
    T value{};
    device_.download(std::span(&value, 1), buffer_.data());
    return value;
  }
  T* pointer() const { return buffer_.data(); }

 private:
  D device_;
  detail::DeviceBuffer<T, D> buffer_;
};

}  // namespace topiccomment
