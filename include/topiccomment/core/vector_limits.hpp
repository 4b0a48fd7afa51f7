#pragma once

// What a search of vectors asks of them, on any device.

#include <cstddef>

#include "topiccomment/core/error.hpp"

namespace topiccomment::detail {

/// Rows are screened in blocks of 16: on the CPU, one row a 32-bit SIMD lane.
inline constexpr std::size_t block_rows = 16;

/// Past this the 32-bit sum of a coded product could overflow.
inline constexpr std::size_t most_dimensions = std::size_t{1} << 20;

inline void require_dimensions(std::size_t dimensions) {
  require<InputError>(dimensions >= 1 && dimensions <= most_dimensions,
                      "vectors must have from 1 to ", most_dimensions, " dimensions, not ",
                      dimensions);
}

inline void require_finite_row(bool finite, std::size_t row) {
  require<InputError>(finite, "row ", row, " holds a NaN or an infinite value");
}

}  // namespace topiccomment::detail
