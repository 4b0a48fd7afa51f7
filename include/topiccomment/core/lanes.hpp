#pragma once

// Loops over a row that suit both devices: a GPU's lanes share the columns, and the CPU's one lane
// gets a form that compilers turn into vector instructions.

#include <concepts>
#include <cstddef>

#include "topiccomment/core/host_device.hpp"
#include "topiccomment/core/matrix.hpp"

namespace topiccomment {

/// Those who share one row in `for_each_row`: a single lane on the CPU, a block of threads on a
/// GPU. Lane `index` takes every `count`-th column. All lanes must reach each `sum` and `max`,
/// which give every lane the result over all of them, and each `wait`, which orders their writes.
template <class L>
concept Lanes = requires(const L& lanes, float value) {
  { lanes.index + lanes.count } -> std::convertible_to<std::size_t>;
  { lanes.sum(value) } -> std::same_as<float>;
  { lanes.max(value) } -> std::same_as<float>;
  lanes.wait();
};

namespace detail {

/// On the CPU one lane has a row to itself.
struct OneLane {
  static constexpr std::size_t index = 0;
  static constexpr std::size_t count = 1;
  TOPICCOMMENT_HOST_DEVICE static auto sum(std::floating_point auto value) { return value; }
  TOPICCOMMENT_HOST_DEVICE static auto max(std::floating_point auto value) { return value; }
  static void wait() {}
};

/// Calls `body` with each of the lane's columns. No call may depend on another's writes.
template <Lanes L, Plain Body>
TOPICCOMMENT_HOST_DEVICE TOPICCOMMENT_INLINE void each_column(L lanes, std::size_t cols,
                                                              Body body) {
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC ivdep
#endif
  for (std::size_t c = lanes.index; c < cols; c += lanes.count) body(c);
}

/// The lane's terms, combined. A compiler may not reorder a sum of floats, so the CPU keeps sixteen
/// running results, which fit vector registers as they stand.
template <Lanes L, std::floating_point T, Plain Term, Plain Combine>
TOPICCOMMENT_HOST_DEVICE TOPICCOMMENT_INLINE T fold_columns(L lanes, std::size_t cols, T start,
                                                            Term term, Combine combine) {
  std::size_t c = lanes.index;
  T result = start;
  if constexpr (std::same_as<L, OneLane>) {
    constexpr std::size_t width = 16;
    T running[width];
    for (T& value : running) value = start;
    for (; c + width <= cols; c += width) {
#ifndef __CUDACC__
#pragma GCC unroll 1
#endif
      for (std::size_t i = 0; i < width; ++i) running[i] = combine(running[i], term(c + i));
    }
    for (std::size_t i = 0; i < 4; ++i) {
      result = combine(result, combine(combine(running[i], running[i + 4]),
                                       combine(running[i + 8], running[i + 12])));
    }
  }
  for (; c < cols; c += lanes.count) result = combine(result, term(c));
  return result;
}

/// The sum of `term(c)` over the row, for every lane.
template <Plain Term>
TOPICCOMMENT_HOST_DEVICE TOPICCOMMENT_INLINE auto sum_columns(Lanes auto lanes, std::size_t cols,
                                                              Term term) {
  using T = decltype(term(cols));
  return lanes.sum(fold_columns(lanes, cols, T{0}, term, [](T a, T b) { return a + b; }));
}

template <std::floating_point T>
TOPICCOMMENT_HOST_DEVICE T largest(Lanes auto lanes, const T* row, std::size_t cols) {
  return lanes.max(fold_columns(
      lanes, cols, static_cast<T>(-1e38), [=](std::size_t c) { return row[c]; },
      [](T a, T b) { return a > b ? a : b; }));
}

}  // namespace detail
}  // namespace topiccomment
