#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <ostream>
#include <span>
#include <type_traits>
#include <vector>

#include "topiccomment/core/aligned_allocator.hpp"
#include "topiccomment/core/error.hpp"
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

namespace detail {

TOPICCOMMENT_HOST_DEVICE constexpr std::size_t ceil_div(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit;
}

TOPICCOMMENT_HOST_DEVICE constexpr std::size_t round_up(std::size_t count, std::size_t unit) {
  return ceil_div(count, unit) * unit;
}

/// At most `most` of `all`, in order.
template <Plain T>
std::vector<T> evenly_spaced(std::span<const T> all, std::size_t most) {
  std::vector<T> chosen(all.size() < most ? all.size() : most);
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = all[i * all.size() / chosen.size()];
  return chosen;
}

inline Matrix<float> column_means(const Matrix<float>& vectors) {
  Matrix<float> means(1, vectors.cols());
  for (std::size_t r = 0; r < vectors.rows(); ++r) {
    for (std::size_t c = 0; c < vectors.cols(); ++c) means(0, c) += vectors(r, c);
  }
  for (float& mean : means.view().elements()) mean /= static_cast<float>(vectors.rows());
  return means;
}

inline bool all_finite(std::span<const float> values) {
  // No early exit, so that the loop vectorises.
  unsigned bad = 0;
  for (const float value : values) bad |= std::isfinite(value) ? 0U : 1U;
  return bad == 0;
}

inline void require_fit(bool fits, const char* operation, Shape left, Shape right) {
  require(fits, operation, ": shapes ", left, " and ", right, " do not fit");
}

}  // namespace detail

/// At most `most` rows, in order. A `phase` of 1/2 takes those midway between the usual ones.
inline Matrix<float> evenly_spaced_rows(MatrixView<const float> all, std::size_t most,
                                        double phase = 0) {
  Matrix<float> chosen(std::min(all.rows, most), all.cols);
  const auto shift = static_cast<std::size_t>(phase * static_cast<double>(all.rows));
  for (std::size_t r = 0; r < chosen.rows(); ++r)
    std::copy_n(all.row((r * all.rows + shift) / chosen.rows()), all.cols, &chosen(r, 0));
  return chosen;
}

}  // namespace topiccomment
