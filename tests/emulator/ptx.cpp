// Stands in for the two instructions that came with sm_80: mma.sync m16n8k32 and cp.async.

#include <cuda_pipeline_primitives.h>
#include <mma.h>

#include <cstring>

#include "internal.hpp"

using namespace emulator;

/// From "Matrix Fragments for mma.m16n8k32". Lane 4 g + t holds four neighbouring k in each
/// register:
///
///     a0: row g, k = 4 t         a1: row g + 8, k = 4 t         b0: column g, k = 4 t
///     a2: row g, k = 4 t + 16    a3: row g + 8, k = 4 t + 16    b1: column g, k = 4 t + 16
///
/// and c0 to c3 are columns 2 t and 2 t + 1 of row g, then of row g + 8.
void emulator::mma_m16n8k32(int (&c)[4], const std::array<unsigned, 4>& a,
                            const std::array<unsigned, 2>& b, int line) {
  if (settings.compiled_for < 80) kernel_fault("mma.sync m16n8k32 needs sm_80");
  const WarpRegisters& lanes = share_with_warp(~0U, {a[0], a[1], a[2], a[3], b[0], b[1]}, line);
  const unsigned lane = threadIdx.x % 32;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned column = lane % 4 * 2 + i % 2;
    for (unsigned k = 0; k < 32; k += 4) {
      const std::uint32_t left = lanes[lane / 4 * 4 + k % 16 / 4][k / 16 * 2 + i / 2];
      const std::uint32_t right = lanes[column * 4 + k % 16 / 4][4 + k / 16];
      for (unsigned shift = 0; shift < 32; shift += 8)
        c[i] += static_cast<std::uint8_t>(left >> shift) * static_cast<std::int8_t>(right >> shift);
    }
  }
}

void __pipeline_memcpy_async(void* to_shared, const void* from_global, std::size_t bytes) {
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(to_shared) | reinterpret_cast<std::uintptr_t>(from_global);
  if ((bytes != 4 && bytes != 8 && bytes != 16) || addresses % bytes != 0)
    return kernel_fault("cp.async is misaligned");
  if (!gpu_of(from_global, bytes)) return kernel_fault("cp.async read out of bounds");
  std::memset(to_shared, poison, bytes);
  AsyncCopies& copies = own_async_copies();
  copies.pending.push_back({to_shared, from_global, bytes, copies.committed_groups});
}

void __pipeline_commit() { ++own_async_copies().committed_groups; }

void __pipeline_wait_prior(std::size_t newest_groups) {
  AsyncCopies& copies = own_async_copies();
  std::erase_if(copies.pending, [&](const AsyncCopies::Copy& copy) {
    const bool due = copy.group + newest_groups < copies.committed_groups;
    if (due) std::memcpy(copy.to, copy.from, copy.bytes);
    return due;
  });
}
