#pragma once

#include <cstddef>
#include <cstdint>

#include "topiccomment/cpu/simd_portable.hpp"

#ifdef __aarch64__
#include <arm_neon.h>

namespace topiccomment::detail::cpu {

/// Portable says what each step does. Every 64-bit Arm has NEON.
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
};

}  // namespace topiccomment::detail::cpu
#endif
