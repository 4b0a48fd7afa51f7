#pragma once

#include <concepts>

#include "topiccomment/cpu/instruction_set.hpp"
#include "topiccomment/cpu/simd_neon.hpp"
#include "topiccomment/cpu/simd_portable.hpp"
#include "topiccomment/cpu/simd_x86.hpp"

namespace topiccomment::detail::cpu {

/// One instruction set's vector types and steps.
template <class S>
concept Simd = std::derived_from<S, Vectors<S::lanes>>;

/// Calls `kernel` with the Simd of `set`. The kernel's own functions must be TOPICCOMMENT_INLINE,
/// or they are built for the program's flags alone.
template <std::invocable<Portable> Kernel>
void run_floats([[maybe_unused]] InstructionSet set, Kernel kernel) {
#if defined(TOPICCOMMENT_X86)
  if (set == InstructionSet::avx2) return Avx2::run(kernel);
  if (set != InstructionSet::portable) return Avx512::run(kernel);
#elif defined(__aarch64__)
  if (set == InstructionSet::neon) return kernel(Neon{});
#endif
  kernel(Portable{});
}

}  // namespace topiccomment::detail::cpu
