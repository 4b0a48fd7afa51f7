#pragma once

// Stands in for the 16 x 16 x 16 int8 tensor operations. Fragments are opaque, so any layout is
// fair: here a lane holds half a row of the product, and the row and eight columns that make it.

#include <algorithm>
#include <array>
#include <cstdint>

#include "cuda_runtime.h"
#include "emulator.hpp"

namespace emulator {

/// Stands in for mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32, with c as d too. Its fragments
/// are not opaque: they are laid out as the PTX manual says.
void mma_m16n8k32(int (&c)[4], const std::array<unsigned, 4>& a, const std::array<unsigned, 2>& b,
                  int line = __builtin_LINE());

}  // namespace emulator

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names
namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_col_major };

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment;

template <>
struct fragment<matrix_a, 16, 16, 16, signed char, row_major> {
  std::array<signed char, 16> row;
};
template <>
struct fragment<matrix_b, 16, 16, 16, signed char, col_major> {
  std::array<std::array<signed char, 16>, 8> columns;
};
template <>
struct fragment<accumulator, 16, 16, 16, int> {
  std::array<int, 8> sums;
};

namespace stand_in {

using Left = fragment<matrix_a, 16, 16, 16, signed char, row_major>;
using Right = fragment<matrix_b, 16, 16, 16, signed char, col_major>;
using Product = fragment<accumulator, 16, 16, 16, int>;

inline std::size_t own_row() { return threadIdx.x % 32 / 2; }
inline std::size_t own_column(std::size_t i) { return std::size_t{threadIdx.x} % 2 * 8 + i; }

/// The programming guide's rules for a load or a store.
inline void check(const void* pointer, std::size_t stride_bytes, int line) {
  const auto address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(pointer));
  if (emulator::exchange(~0U, address, 0, line) != address)
    emulator::kernel_fault("lanes gave a tensor operation different addresses");
  if (address % 32 != 0 || stride_bytes % 16 != 0)
    emulator::kernel_fault("a tensor operation is misaligned");
}

}  // namespace stand_in

inline void fill_fragment(stand_in::Product& product, int value) { product.sums.fill(value); }

inline void load_matrix_sync(stand_in::Left& left, const signed char* from, unsigned stride,
                             int line = __builtin_LINE()) {
  stand_in::check(from, stride, line);
  std::copy_n(from + stand_in::own_row() * stride, 16, left.row.begin());
}

inline void load_matrix_sync(stand_in::Right& right, const signed char* from, unsigned stride,
                             int line = __builtin_LINE()) {
  stand_in::check(from, stride, line);
  for (std::size_t i = 0; i < 8; ++i)
    std::copy_n(from + stand_in::own_column(i) * stride, 16, right.columns[i].begin());
}

inline void mma_sync(stand_in::Product& result, const stand_in::Left& left,
                     const stand_in::Right& right, const stand_in::Product& start,
                     int line = __builtin_LINE()) {
  emulator::meet_warp(~0U, line);
  if (threadIdx.x % 32 == 0) ++emulator::counts.wmma_products;
  for (std::size_t i = 0; i < 8; ++i) {
    int sum = start.sums[i];
    for (std::size_t k = 0; k < 16; ++k) sum += left.row[k] * right.columns[i][k];
    result.sums[i] = sum;
  }
}

inline void store_matrix_sync(int* to, const stand_in::Product& product, unsigned stride,
                              layout_t /*layout*/, int line = __builtin_LINE()) {
  stand_in::check(to, stride * sizeof(int), line);
  if (stride * sizeof(int) % 32 != 0)
    emulator::kernel_fault("PTX wants each stored column 32-byte aligned");
  for (std::size_t i = 0; i < 8; ++i)
    to[stand_in::own_column(i) * stride + stand_in::own_row()] = product.sums[i];
}

}  // namespace nvcuda::wmma
// NOLINTEND(readability-identifier-naming)
