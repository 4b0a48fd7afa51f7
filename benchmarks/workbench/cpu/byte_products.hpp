#pragma once

// Each instruction set's quickest way to multiply a vector of bytes by another and add up the
// products. A roof needs these, though no kernel of ours is a plain product of bytes.

#include "cpu/probes.hpp"
#include "topiccomment/cpu/simd.hpp"

namespace bench {

namespace cpu = tc::detail::cpu;

inline void add_byte_products(cpu::Portable /*set*/, cpu::Portable::Words& sums,
                              const cpu::Portable::Words& factors) {
#ifdef __ARM_FEATURE_DOTPROD
  sums = vdotq_u32(sums, vreinterpretq_u8_u32(sums), vreinterpretq_u8_u32(factors));
#else
  auto halves = reinterpret_cast<cpu::Portable::Shorts>(sums);
  for (int half = 0; half < 2; ++half)
    halves += halves * reinterpret_cast<cpu::Portable::Shorts>(factors);
  sums = reinterpret_cast<cpu::Portable::Words>(halves);
#endif
}

#ifdef TOPICCOMMENT_X86
TOPICCOMMENT_AVX2 inline void add_byte_products(cpu::Avx2 /*set*/, cpu::Avx2::Words& sums,
                                                const cpu::Avx2::Words& factors) {
  sums += reinterpret_cast<cpu::Avx2::Words>(
      _mm256_maddubs_epi16(reinterpret_cast<__m256i>(sums), reinterpret_cast<__m256i>(factors)));
}

TOPICCOMMENT_AVX512 inline void add_byte_products(cpu::Avx512 /*set*/, cpu::Avx512::Words& sums,
                                                  const cpu::Avx512::Words& factors) {
  sums += reinterpret_cast<cpu::Avx512::Words>(
      _mm512_maddubs_epi16(reinterpret_cast<__m512i>(sums), reinterpret_cast<__m512i>(factors)));
}

/// AVX-512 with an instruction that both multiplies and adds.
struct Vnni : cpu::Avx512 {
  TOPICCOMMENT_X86("avx2,fma,avx512f,avx512bw,avx512vnni")
  [[gnu::flatten]] static void run(auto& kernel) { kernel(Vnni{}); }
};

TOPICCOMMENT_X86("avx2,fma,avx512f,avx512bw,avx512vnni")
inline void add_byte_products(Vnni /*set*/, Vnni::Words& sums, const Vnni::Words& factors) {
  const auto bytes = reinterpret_cast<__m512i>(sums);
  sums = reinterpret_cast<Vnni::Words>(
      _mm512_dpbusd_epi32(bytes, bytes, reinterpret_cast<__m512i>(factors)));
}
#endif

/// As run_floats, but with VNNI where the processor has it.
template <std::invocable<cpu::Portable> Kernel>
void run_at_peak(tc::InstructionSet set, Kernel kernel) {
#ifdef TOPICCOMMENT_X86
  if (set == tc::InstructionSet::avx512 && TOPICCOMMENT_X86_HAS("avx512vnni"))
    return Vnni::run(kernel);
#endif
  cpu::run_floats(set, kernel);
}

}  // namespace bench
