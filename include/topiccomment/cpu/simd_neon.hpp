#pragma once

#include <cstddef>
#include <cstdint>

#include "topiccomment/cpu/simd_portable.hpp"

#ifdef __aarch64__
#include <arm_neon.h>

namespace topiccomment::detail::cpu {

/// Portable says what each step does. Every 64-bit Arm has NEON; the dot product instruction is
/// used where the compiler's flags promise it.
struct Neon : Portable {
  static constexpr std::size_t patch_vectors = 4;

  static void multiply_add(Floats& sums, float factor, const Floats& values) {
    sums = vfmaq_n_f32(sums, values, factor);
  }

  static unsigned reaching(const Floats& values, float limit) {
    return vaddvq_u32(vbicq_u32(Words{1, 2, 4, 8}, vcltq_f32(values, vdupq_n_f32(limit))));
  }

  static void load_widened(Ints& to, const std::uint8_t* from) {
    const std::int32_t four = four_bytes(reinterpret_cast<const std::int8_t*>(from));
    const uint16x8_t shorts = vmovl_u8(vreinterpret_u8_s32(vdup_n_s32(four)));
    to = vreinterpretq_s32_u32(vmovl_u16(vget_low_u16(shorts)));
  }
  static void load_widened(Ints& to, const std::uint16_t* from) {
    to = vreinterpretq_s32_u32(vmovl_u16(vld1_u16(from)));
  }

  static void add_entries(Words& sums, const std::uint8_t* table, const Words& places) {
    sums += vreinterpretq_u32_u8(vqtbl1q_u8(vld1q_u8(table), vreinterpretq_u8_u32(places)));
  }

#ifdef __ARM_FEATURE_DOTPROD
  using Products = Ints;

  static void start_products(Products& sums, std::int32_t halves) {
    sums = vpaddlq_s16(vreinterpretq_s16_s32(vdupq_n_s32(halves)));
  }

  static void add_products(Products& sums, const Words& bytes, const std::int8_t* four) {
    sums = vdotq_s32(sums, vreinterpretq_s8_u32(bytes), repeated(four));
  }

  static void add_widened(Ints& totals, const Products& sums) { totals += sums; }
#else
  /// A sum for each byte: those of the first two lanes, then those of the last two.
  using Products = int16x8x2_t;

  static void start_products(Products& sums, std::int32_t halves) {
    sums.val[0] = sums.val[1] =
        vzip1q_s16(vreinterpretq_s16_s32(vdupq_n_s32(halves)), vdupq_n_s16(0));
  }

  static void add_products(Products& sums, const Words& bytes, const std::int8_t* four) {
    const int8x16_t values = vreinterpretq_s8_u32(bytes);
    sums.val[0] = vmlal_s8(sums.val[0], vget_low_s8(values), vget_low_s8(repeated(four)));
    sums.val[1] = vmlal_high_s8(sums.val[1], values, repeated(four));
  }

  static void add_widened(Ints& totals, const Products& sums) {
    totals = vpadalq_s16(totals, vpaddq_s16(sums.val[0], sums.val[1]));
  }
#endif

 private:
  static int8x16_t repeated(const std::int8_t* four) {
    return vreinterpretq_s8_s32(vdupq_n_s32(four_bytes(four)));
  }
};

}  // namespace topiccomment::detail::cpu
#endif
