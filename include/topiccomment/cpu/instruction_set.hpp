#pragma once

#include <initializer_list>

// A test that emulates x86's intrinsics defines these two macros itself.
#if defined(__x86_64__) && !defined(TOPICCOMMENT_X86)
#include <immintrin.h>
/// Compiles one function for the features named, whatever the program's flags.
#define TOPICCOMMENT_X86(features) [[gnu::target(features)]]
#define TOPICCOMMENT_X86_HAS(feature) (__builtin_cpu_supports(feature) != 0)
#endif

namespace topiccomment {

/// The CPU kernels to use. `portable` runs anywhere.
enum class InstructionSet { portable, avx2, avx512, neon };

/// Whether this processor runs `set`. Define TOPICCOMMENT_NO_AVX512 to time AVX2 on any x86.
inline bool is_supported(InstructionSet set) {
#if defined(TOPICCOMMENT_X86)
  const bool avx2 = TOPICCOMMENT_X86_HAS("avx2") && TOPICCOMMENT_X86_HAS("fma");
#ifdef TOPICCOMMENT_NO_AVX512
  const bool avx512 = false;
#else
  const bool avx512 = avx2 && TOPICCOMMENT_X86_HAS("avx512bw");
#endif
  if (set == InstructionSet::avx2) return avx2;
  if (set == InstructionSet::avx512) return avx512;
#elif defined(__aarch64__)
  if (set == InstructionSet::neon) return true;
#endif
  return set == InstructionSet::portable;
}

/// The fastest set that this processor runs.
inline InstructionSet best_instruction_set() {
  for (const InstructionSet set :
       {InstructionSet::neon, InstructionSet::avx512, InstructionSet::avx2}) {
    if (is_supported(set)) return set;
  }
  return InstructionSet::portable;
}

}  // namespace topiccomment
