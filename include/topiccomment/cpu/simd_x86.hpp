#pragma once

#include <cstddef>
#include <cstdint>

#include "topiccomment/cpu/instruction_set.hpp"
#include "topiccomment/cpu/simd_portable.hpp"

#ifdef TOPICCOMMENT_X86
#define TOPICCOMMENT_AVX2 TOPICCOMMENT_X86("avx2,fma")
#define TOPICCOMMENT_AVX512 TOPICCOMMENT_X86("avx2,fma,avx512f,avx512bw")

// Portable says what each step does. `run` builds a kernel, with all that it calls, for the set.
namespace topiccomment::detail::cpu {

struct Avx2 : Vectors<8> {
  static constexpr std::size_t patch_vectors = 2;

  TOPICCOMMENT_AVX2 [[gnu::flatten]] static void run(auto& kernel) { kernel(Avx2{}); }

  TOPICCOMMENT_AVX2 static void repeat(Ints& to, std::int32_t value) { to = Ints{} + value; }

  TOPICCOMMENT_AVX2 static void multiply(Floats& to, float factor, const Floats& values) {
    to = factor * values;
  }

  TOPICCOMMENT_AVX2 static void multiply_add(Floats& sums, float factor, const Floats& values) {
    sums = _mm256_fmadd_ps(_mm256_set1_ps(factor), values, sums);
  }

  TOPICCOMMENT_AVX2 static void load_first(Floats& to, const float* from, std::size_t count) {
    to = _mm256_maskload_ps(from, first(count));
  }

  TOPICCOMMENT_AVX2 static void store_first(float* to, const Floats& from, std::size_t count) {
    _mm256_maskstore_ps(to, first(count), from);
  }

  TOPICCOMMENT_AVX2 static unsigned reaching(const Floats& values, float limit) {
    return static_cast<unsigned>(
        _mm256_movemask_ps(_mm256_cmp_ps(values, _mm256_set1_ps(limit), _CMP_NLT_UQ)));
  }

  TOPICCOMMENT_AVX2 static void load_widened(Ints& to, const std::uint8_t* from) {
    to = reinterpret_cast<Ints>(
        _mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from))));
  }
  TOPICCOMMENT_AVX2 static void load_widened(Ints& to, const std::uint16_t* from) {
    to = reinterpret_cast<Ints>(
        _mm256_cvtepu16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
  }

  TOPICCOMMENT_AVX2 static void add_entries(Words& sums, const std::uint8_t* table,
                                            const Words& places) {
    const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table));
    sums += reinterpret_cast<Words>(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries),
                                                        reinterpret_cast<__m256i>(places)));
  }

  TOPICCOMMENT_AVX2 static void add_weighted(Shorts& low, Shorts& high, const Words& a,
                                             const Words& b, const std::int8_t* weights) {
    const auto x = reinterpret_cast<__m256i>(a);
    const auto y = reinterpret_cast<__m256i>(b);
    const __m256i factors = _mm256_set1_epi32(four_bytes(weights));
    low += reinterpret_cast<Shorts>(_mm256_maddubs_epi16(_mm256_unpacklo_epi8(x, y), factors));
    high += reinterpret_cast<Shorts>(_mm256_maddubs_epi16(_mm256_unpackhi_epi8(x, y), factors));
  }

  TOPICCOMMENT_AVX2 static void add_pairs(Shorts& sums, const Shorts& pairs,
                                          const std::int8_t* factors) {
    sums += reinterpret_cast<Shorts>(_mm256_maddubs_epi16(reinterpret_cast<__m256i>(pairs),
                                                          _mm256_set1_epi32(four_bytes(factors))));
  }

  TOPICCOMMENT_AVX2 static void multiply_high(Shorts& values, std::int16_t factor) {
    values = reinterpret_cast<Shorts>(
        _mm256_mulhi_epi16(reinterpret_cast<__m256i>(values), _mm256_set1_epi16(factor)));
  }

  TOPICCOMMENT_AVX2 static std::uint64_t above(const SignedShorts& low, const SignedShorts& high,
                                               std::int16_t floor) {
    const auto both = _mm256_packs_epi16(reinterpret_cast<__m256i>(low > floor),
                                         reinterpret_cast<__m256i>(high > floor));
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(both));
  }

 private:
  TOPICCOMMENT_AVX2 static __m256i first(std::size_t count) {
    return reinterpret_cast<__m256i>(Ints{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<int>(count));
  }
};

struct Avx512 : Vectors<16> {
  static constexpr std::size_t patch_vectors = 4;

#ifdef __clang__
  TOPICCOMMENT_AVX512
#else  // tuned for some processors, g++ would vectorise a plain loop at half the width
  TOPICCOMMENT_X86("avx2,fma,avx512f,avx512bw,prefer-vector-width=512")
#endif
  [[gnu::flatten]] static void run(auto& kernel) { kernel(Avx512{}); }

  TOPICCOMMENT_AVX512 static void repeat(Ints& to, std::int32_t value) { to = Ints{} + value; }

  TOPICCOMMENT_AVX512 static void multiply(Floats& to, float factor, const Floats& values) {
    to = factor * values;
  }

  TOPICCOMMENT_AVX512 static void multiply_add(Floats& sums, float factor, const Floats& values) {
    sums = _mm512_fmadd_ps(_mm512_set1_ps(factor), values, sums);
  }

  TOPICCOMMENT_AVX512 static void load_first(Floats& to, const float* from, std::size_t count) {
    to = _mm512_maskz_loadu_ps(first(count), from);
  }

  TOPICCOMMENT_AVX512 static void store_first(float* to, const Floats& from, std::size_t count) {
    _mm512_mask_storeu_ps(to, first(count), from);
  }

  TOPICCOMMENT_AVX512 static unsigned reaching(const Floats& values, float limit) {
    return _mm512_cmp_ps_mask(values, _mm512_set1_ps(limit), _CMP_NLT_UQ);
  }

  TOPICCOMMENT_AVX512 static void load_widened(Ints& to, const std::uint8_t* from) {
    to = reinterpret_cast<Ints>(
        _mm512_maskz_cvtepu8_epi32(all, _mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
  }
  TOPICCOMMENT_AVX512 static void load_widened(Ints& to, const std::uint16_t* from) {
    to = reinterpret_cast<Ints>(_mm512_maskz_cvtepu16_epi32(
        all, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))));
  }

  TOPICCOMMENT_AVX512 static void add_entries(Words& sums, const std::uint8_t* table,
                                              const Words& places) {
    const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table));
    sums += reinterpret_cast<Words>(_mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(all, entries),
                                                        reinterpret_cast<__m512i>(places)));
  }

  TOPICCOMMENT_AVX512 static void add_weighted(Shorts& low, Shorts& high, const Words& a,
                                               const Words& b, const std::int8_t* weights) {
    const auto x = reinterpret_cast<__m512i>(a);
    const auto y = reinterpret_cast<__m512i>(b);
    const __m512i factors = _mm512_set1_epi32(four_bytes(weights));
    low += reinterpret_cast<Shorts>(_mm512_maddubs_epi16(_mm512_unpacklo_epi8(x, y), factors));
    high += reinterpret_cast<Shorts>(_mm512_maddubs_epi16(_mm512_unpackhi_epi8(x, y), factors));
  }

  TOPICCOMMENT_AVX512 static void add_pairs(Shorts& sums, const Shorts& pairs,
                                            const std::int8_t* factors) {
    sums += reinterpret_cast<Shorts>(_mm512_maddubs_epi16(reinterpret_cast<__m512i>(pairs),
                                                          _mm512_set1_epi32(four_bytes(factors))));
  }

  TOPICCOMMENT_AVX512 static void multiply_high(Shorts& values, std::int16_t factor) {
    values = reinterpret_cast<Shorts>(
        _mm512_mulhi_epi16(reinterpret_cast<__m512i>(values), _mm512_set1_epi16(factor)));
  }

  TOPICCOMMENT_AVX512 static std::uint64_t above(const SignedShorts& low, const SignedShorts& high,
                                                 std::int16_t floor) {
    return _mm512_movepi8_mask(_mm512_packs_epi16(reinterpret_cast<__m512i>(low > floor),
                                                  reinterpret_cast<__m512i>(high > floor)));
  }

 private:
  /// The forms with no mask make g++ 12 warn of an uninitialised value in its own header.
  static constexpr std::uint16_t all = 0xffff;

  static std::uint16_t first(std::size_t count) {
    return static_cast<std::uint16_t>((1U << count) - 1);
  }
};

}  // namespace topiccomment::detail::cpu
#endif
