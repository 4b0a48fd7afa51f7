#pragma once

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
/// Compiles one function for AVX2 whatever the program's flags. Lambdas do not inherit it.
#define TOPICCOMMENT_AVX2 [[gnu::target("avx2,fma")]]
#define TOPICCOMMENT_AVX512 [[gnu::target("avx512f,avx2,fma")]]
#endif

namespace topiccomment {

/// The hand-written CPU kernels to use. `portable` runs anywhere, and each set includes the last.
enum class InstructionSet { portable, avx2, avx512 };

/// The fastest set that this processor runs.
inline InstructionSet best_instruction_set() {
#ifdef TOPICCOMMENT_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return __builtin_cpu_supports("avx512f") ? InstructionSet::avx512 : InstructionSet::avx2;
#endif
  return InstructionSet::portable;
}

}  // namespace topiccomment
