#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace topiccomment::detail {

enum class Denormals { flush, keep };

/// Sets how this thread treats denormal numbers until it goes out of scope. Training flushes them
/// to zero: softmax tails and idle Adam moments are full of them, and on x86 each can cost a
/// hundred cycles. On other processors it does nothing.
class DenormalGuard {
 public:
  explicit DenormalGuard(Denormals mode = Denormals::flush) : saved_(read()) {
    write(mode == Denormals::flush ? saved_ | flush_bits : saved_ & ~flush_bits);
  }
  ~DenormalGuard() { write(saved_); }
  DenormalGuard(const DenormalGuard&) = delete;
  DenormalGuard& operator=(const DenormalGuard&) = delete;

 private:
#ifdef __x86_64__
  static constexpr std::uint32_t flush_bits = 0x8040;  // flush-to-zero and denormals-are-zero
  static std::uint32_t read() { return _mm_getcsr(); }
  static void write(std::uint32_t control) { _mm_setcsr(control); }
#else
  static constexpr std::uint32_t flush_bits = 0;
  static std::uint32_t read() { return 0; }
  static void write(std::uint32_t /*control*/) {}
#endif
  std::uint32_t saved_;
};

}  // namespace topiccomment::detail
