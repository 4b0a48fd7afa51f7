#pragma once

#include <concepts>
#include <cstddef>
#include <ostream>
#include <span>
#include <type_traits>
#include <vector>

#include "topiccomment/core/aligned_allocator.hpp"
#include "topiccomment/core/host_device.hpp"

namespace topiccomment {

/// Anything that may be copied as bytes between the host and a device.
template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

struct Shape {
  std::size_t rows = 0;
  std::size_t cols = 0;

  friend bool operator==(const Shape&, const Shape&) = default;
  friend std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
    return stream << shape.rows << " x " << shape.cols;
  }
};

/// A contiguous row-major matrix in memory that someone else owns, on the host or on a device.
template <Plain T>
struct MatrixView {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t cols = 0;

  TOPICCOMMENT_HOST_DEVICE std::size_t size() const { return rows * cols; }
  TOPICCOMMENT_HOST_DEVICE T& operator[](std::size_t element) const { return data[element]; }
  TOPICCOMMENT_HOST_DEVICE T& operator()(std::size_t r, std::size_t c) const {
    return data[r * cols + c];
  }
  TOPICCOMMENT_HOST_DEVICE T* row(std::size_t r) const { return data + r * cols; }

  Shape shape() const { return {rows, cols}; }
  std::span<T> elements() const { return {data, size()}; }
  MatrixView slice(std::size_t first_row, std::size_t count) const {
    return {row(first_row), count, cols};
  }
  template <std::same_as<const T> Const>
  TOPICCOMMENT_HOST_DEVICE operator MatrixView<Const>() const {
    return {data, rows, cols};
  }
};

/// A row-major matrix that owns its host memory. It starts as zeros.
template <Plain T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t cols) : shape_{rows, cols}, elements_(rows * cols) {}
  explicit Matrix(MatrixView<const T> source)
      : shape_(source.shape()), elements_(source.data, source.data + source.size()) {}

  std::size_t rows() const { return shape_.rows; }
  std::size_t cols() const { return shape_.cols; }
  T& operator()(std::size_t r, std::size_t c) { return elements_[r * cols() + c]; }
  const T& operator()(std::size_t r, std::size_t c) const { return elements_[r * cols() + c]; }
  MatrixView<T> view() { return {elements_.data(), rows(), cols()}; }
  MatrixView<const T> view() const { return {elements_.data(), rows(), cols()}; }

  friend bool operator==(const Matrix&, const Matrix&) = default;

 private:
  Shape shape_;
  std::vector<T, detail::AlignedAllocator<T>> elements_;
};

}  // namespace topiccomment
