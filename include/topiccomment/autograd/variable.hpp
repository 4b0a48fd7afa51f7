#pragma once

#include <concepts>
#include <cstddef>
#include <memory>

#include "topiccomment/core/matrix.hpp"

namespace topiccomment {

/// A matrix in a computation, and the loss's gradient with respect to it. Both are views of
/// device memory: a variable made by a tape is valid until that tape rewinds.
template <std::floating_point T>
struct Variable {
  MatrixView<T> value;
  MatrixView<T> gradient;  ///< Backward passes add to it. Empty during inference.

  Shape shape() const { return value.shape(); }
  std::size_t rows() const { return value.rows; }
  std::size_t cols() const { return value.cols; }

  /// Some of its rows. They share its memory, gradient included, so this needs no backward pass.
  Variable slice(std::size_t first_row, std::size_t count) const {
    detail::require(first_row <= rows() && count <= rows() - first_row, "slice: ", count,
                    " rows from row ", first_row, " do not fit in ", shape());
    return {value.slice(first_row, count),
            gradient.data == nullptr ? gradient : gradient.slice(first_row, count)};
  }
};

namespace detail {

/// Tells whether what a tape once handed out is still there.
struct TapeLease {
  std::shared_ptr<const std::size_t> rewinds;  ///< The tape's count, which its end raises too.
  std::size_t taken_at = 0;

  bool expired() const { return rewinds && *rewinds != taken_at; }
};

}  // namespace detail
}  // namespace topiccomment
