#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "topiccomment/core/host_device.hpp"

// A kernel is written once, on the compiler's vector types, and an instruction set supplies only
// the few steps that those cannot express. Vectors go by reference: by value, functions built for
// different sets would disagree on how to pass them.
namespace topiccomment::detail::cpu {

template <std::size_t Lanes>
struct Vectors {
  static constexpr std::size_t lanes = Lanes;
  using Floats [[gnu::vector_size(4 * Lanes)]] = float;
  using Ints [[gnu::vector_size(4 * Lanes)]] = std::int32_t;
  using Words [[gnu::vector_size(4 * Lanes)]] = std::uint32_t;
  using Shorts [[gnu::vector_size(4 * Lanes)]] = std::uint16_t;
  using SignedShorts [[gnu::vector_size(4 * Lanes)]] = std::int16_t;

  TOPICCOMMENT_INLINE static void load(auto& to, const void* from) {
    std::memcpy(&to, from, sizeof to);
  }
  TOPICCOMMENT_INLINE static void store(void* to, const auto& from) {
    std::memcpy(to, &from, sizeof from);
  }
};

inline std::int32_t four_bytes(const std::int8_t* bytes) {
  std::int32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// What every set offers, in its plainest form.
struct Portable : Vectors<4> {
  /// How many vectors wide a product's patch of six rows can be, and stay in registers.
  static constexpr std::size_t patch_vectors = 2;

  static void repeat(Ints& to, std::int32_t value) { to = Ints{} + value; }

  static void multiply(Floats& to, float factor, const Floats& values) { to = factor * values; }

  static void multiply_add(Floats& sums, float factor, const Floats& values) {
    sums += factor * values;
  }

  /// The first `count` lanes, and zeros.
  static void load_first(Floats& to, const float* from, std::size_t count) {
    to = Floats{from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, count > 3 ? from[3] : 0};
  }

  static void store_first(float* to, const Floats& from, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) to[i] = from[i];
  }

  /// Bit i is set unless lane i is below `limit`, so a NaN sets it.
  static unsigned reaching(const Floats& values, float limit) {
    const Ints bits = ~(values < limit) & Ints{1, 2, 4, 8};
    return static_cast<unsigned>(bits[0] | bits[1] | bits[2] | bits[3]);
  }

  /// One number for each lane.
  static void load_widened(Ints& to, const std::uint8_t* from) {
    to = Ints{from[0], from[1], from[2], from[3]};
  }
  static void load_widened(Ints& to, const std::uint16_t* from) {
    to = Ints{from[0], from[1], from[2], from[3]};
  }

  /// For each byte of `places`, all below 16, adds that entry of `table` to the same byte of
  /// `sums`. No sum may pass 255.
  static void add_entries(Words& sums, const std::uint8_t* table, const Words& places) {
    for (std::size_t i = 0; i < lanes; ++i) {
      for (unsigned shift = 0; shift < 32; shift += 8)
        sums[i] += std::uint32_t{table[places[i] >> shift & 0xff]} << shift;
    }
  }

  /// Adds weights[0] x a + weights[1] x b for each byte, which must fit 16 bits; the weights are
  /// given twice over. Of each 16 bytes, `low` gets the first eight and `high` the others.
  static void add_weighted(Shorts& low, Shorts& high, const Words& a, const Words& b,
                           const std::int8_t* weights) {
    using Bytes [[gnu::vector_size(16)]] = std::uint8_t;
    using Wide [[gnu::vector_size(32)]] = std::uint16_t;
    const Wide sums = __builtin_convertvector(reinterpret_cast<Bytes>(a), Wide) *
                          static_cast<std::uint16_t>(weights[0]) +
                      __builtin_convertvector(reinterpret_cast<Bytes>(b), Wide) *
                          static_cast<std::uint16_t>(weights[1]);
    Shorts halves[2];
    store(halves, sums);
    low += halves[0];
    high += halves[1];
  }

  /// Adds factors[0] x its low byte + factors[1] x its high byte for each of `pairs`, which must
  /// fit 16 bits; the factors are given twice over. The sums may wrap round.
  static void add_pairs(Shorts& sums, const Shorts& pairs, const std::int8_t* factors) {
    sums += (pairs & 0xff) * static_cast<std::uint16_t>(factors[0]) +
            (pairs >> 8) * static_cast<std::uint16_t>(factors[1]);
  }

  /// The upper half of each signed product.
  static void multiply_high(Shorts& values, std::int16_t factor) {
    using Wide [[gnu::vector_size(32)]] = std::int32_t;
    const Wide products =
        __builtin_convertvector(reinterpret_cast<SignedShorts>(values), Wide) * factor;
    values = __builtin_convertvector(products >> 16, Shorts);
  }

  /// A bit for each value above `floor`, in the order of the bytes that add_weighted took.
  static std::uint64_t above(const SignedShorts& low, const SignedShorts& high,
                             std::int16_t floor) {
    constexpr Shorts places{1, 2, 4, 8, 16, 32, 64, 128};
    const auto words =
        reinterpret_cast<Words>((reinterpret_cast<Shorts>(low > floor) & places) |
                                (reinterpret_cast<Shorts>(high > floor) & places << 8));
    const std::uint32_t bits = words[0] | words[1] | words[2] | words[3];
    return (bits | bits >> 16) & 0xffff;
  }
};

}  // namespace topiccomment::detail::cpu
