#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "device.hpp"

namespace bench {

/// A kernel did not do what its task says.
struct WrongResult : tc::Error {
  using Error::Error;
};

/// Owns arrays on one device. Each lies between guards of NaNs, so that a write past its end is
/// noticed, and a read past its end spoils the result.
class Arrays {
 public:
  explicit Arrays(Device& device) : device_(device) {}

  /// A copy of `host`.
  template <tc::Plain T>
  tc::MatrixView<const T> copy(tc::MatrixView<const T> host) {
    void* data = add(host.size() * sizeof(T), Start::given);
    if (host.size() > 0) device_.upload(data, host.data, host.size() * sizeof(T));
    return {static_cast<const T*>(data), host.rows, host.cols};
  }
  template <tc::Plain T>
  const T* copy(const std::vector<T>& host) {
    return copy<T>({host.data(), host.size(), 1}).data;
  }

  /// For results and scratch. It starts as NaNs, or as bytes of 255.
  template <tc::Plain T = float>
  tc::MatrixView<T> output(std::size_t rows, std::size_t cols) {
    return {static_cast<T*>(add(rows * cols * sizeof(T), Start::poisoned)), rows, cols};
  }
  /// For what a kernel adds to. It starts as zeros.
  Output sums(std::size_t rows, std::size_t cols) {
    return {static_cast<float*>(add(rows * cols * sizeof(float), Start::zeros)), rows, cols};
  }

  template <tc::Plain T>
  tc::Matrix<T> fetch(tc::MatrixView<T> array) const {
    tc::Matrix<T> host(array.rows, array.cols);
    if (array.size() > 0) device_.download(host.view().data, array.data, array.size() * sizeof(T));
    return host;
  }

  /// These two put things back as they started.
  void reset_outputs() const;
  void reset_guards() const;
  /// Throws WrongResult if a guard was written to.
  void check_guards() const;

 private:
  enum class Start { given, poisoned, zeros };
  struct Array {
    std::shared_ptr<void> memory;
    std::byte* data;
    std::size_t bytes;
    Start start;
  };

  void* add(std::size_t bytes, Start start);
  void reset_output(const Array& array) const;
  void reset_guards(const Array& array) const;
  void fill(std::byte* to, std::size_t bytes, std::byte value) const;

  Device& device_;
  std::vector<Array> arrays_;
};

}  // namespace bench
