#pragma once

// The C library's exp is a call, which keeps a loop from being vectorised. These have no branch.

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>

#include "topiccomment/core/host_device.hpp"

namespace topiccomment::detail {

TOPICCOMMENT_HOST_DEVICE inline double quick_exp(double x) { return std::exp(x); }

/// Within 1e-6 of exp(x), relatively, for |x| up to 80, and level beyond. NaN stays NaN.
TOPICCOMMENT_HOST_DEVICE TOPICCOMMENT_INLINE float quick_exp(float x) {
#ifdef __CUDA_ARCH__
  return expf(x);
#else
  // The limit is set on the bits: a comparison of floats would be compiled as a branch.
  const auto bits = std::bit_cast<std::uint32_t>(x);
  const std::uint32_t size = bits & 0x7fffffffU;
  constexpr auto limit = std::bit_cast<std::uint32_t>(80.0F);
  const float limited = std::bit_cast<float>((bits ^ size) | (size < limit ? size : limit));

  // x = n log 2 + r. Adding 1.5 x 2^23 leaves the rounded n in a float's low bits.
  constexpr float rounder = 12582912.0F;
  const float shifted = limited * 1.44269504F + rounder;
  const auto whole = std::bit_cast<std::int32_t>(shifted) - std::bit_cast<std::int32_t>(rounder);
  const auto n = static_cast<float>(whole);
  // log 2 comes as an exact part and the rest.
  const float r = limited - n * 0.693359375F + n * 2.12194440e-4F;
  const float series =
      1 + r * (1 + r * (1.0F / 2 +
                        r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))))));
  const auto nan = static_cast<std::uint32_t>(size > 0x7f800000U) * 0x7fc00000U;
  return series * std::bit_cast<float>(static_cast<std::uint32_t>(whole + 127) << 23 | nan);
#endif
}

template <std::floating_point T>
TOPICCOMMENT_HOST_DEVICE TOPICCOMMENT_INLINE T quick_sigmoid(T x) {
  return 1 / (1 + quick_exp(-x));
}

template <std::floating_point T>
TOPICCOMMENT_HOST_DEVICE TOPICCOMMENT_INLINE T quick_tanh(T x) {
  return 2 * quick_sigmoid(2 * x) - 1;
}

/// log sigmoid(x), without overflow.
template <std::floating_point T>
TOPICCOMMENT_HOST_DEVICE T log_sigmoid(T x) {
  return -((x < 0 ? -x : 0) + std::log1p(std::exp(-std::abs(x))));
}

}  // namespace topiccomment::detail
