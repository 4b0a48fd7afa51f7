#pragma once

#include <Eigen/Core>
#include <concepts>
#include <cstddef>
#include <type_traits>

#include "topiccomment/core/matrix.hpp"

namespace topiccomment::detail::cpu {

/// It follows the -m flags.
inline constexpr int vector_alignment = EIGEN_MAX_STATIC_ALIGN_BYTES;

template <class T>
concept MaybeConstReal = std::floating_point<std::remove_const_t<T>>;

template <std::floating_point T>
using RowMajor = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Eigen::Index signed_size(std::size_t size) { return static_cast<Eigen::Index>(size); }

/// `count` values as an Eigen array, for element-wise arithmetic in place.
template <MaybeConstReal T>
auto as_array(T* data, std::size_t count) {
  using Array = Eigen::Array<std::remove_const_t<T>, Eigen::Dynamic, 1>;
  using Mapped = std::conditional_t<std::is_const_v<T>, const Array, Array>;
  return Eigen::Map<Mapped>(data, signed_size(count));
}

/// A block whose rows lie `stride` apart, as an Eigen matrix.
template <MaybeConstReal T>
auto as_matrix(T* data, Shape shape, std::size_t stride) {
  using Dense = RowMajor<std::remove_const_t<T>>;
  using Mapped = std::conditional_t<std::is_const_v<T>, const Dense, Dense>;
  return Eigen::Map<Mapped, Eigen::Unaligned, Eigen::OuterStride<>>(
      data, signed_size(shape.rows), signed_size(shape.cols),
      Eigen::OuterStride<>(signed_size(stride)));
}

template <MaybeConstReal T>
auto as_matrix(MatrixView<T> view) {
  return as_matrix(view.data, view.shape(), view.cols);
}

}  // namespace topiccomment::detail::cpu
