#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "arrays.hpp"

namespace bench {

/// A sum in double. Rounding in float can move it by a small share of the sum of its terms' sizes,
/// so that sets the tolerance, even where the terms cancel.
struct Expected {
  double value = 0;
  double magnitude = 0;

  void add(double term) {
    value += term;
    magnitude += std::abs(term);
  }
  void add(Expected other, double factor) {
    value += factor * other.value;
    magnitude += std::abs(factor) * other.magnitude;
  }
  /// A NaN is never close.
  bool is_close(float found) const { return std::abs(found - value) <= 1e-4 * magnitude + 1e-30; }
};

inline void check_row(const char* name, std::size_t row, const float* found,
                      std::span<const Expected> expected) {
  for (std::size_t c = 0; c < expected.size(); ++c) {
    require<WrongResult>(expected[c].is_close(found[c]), name, '(', row, ", ", c, ") is ", found[c],
                         ", not ", expected[c].value);
  }
}

inline void check_matrix(const char* name, const tc::Matrix<float>& found,
                         const tc::Matrix<Expected>& expected) {
  for (std::size_t r = 0; r < expected.rows(); ++r)
    check_row(name, r, &found(r, 0), expected.view().slice(r, 1).elements());
}

inline double dot(const float* a, const float* b, std::size_t size) {
  double sum = 0;
  for (std::size_t i = 0; i < size; ++i) sum += double{a[i]} * b[i];
  return sum;
}

}  // namespace bench
