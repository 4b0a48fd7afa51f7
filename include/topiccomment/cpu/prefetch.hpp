#pragma once

#include <array>
#include <cstddef>

#include "topiccomment/core/host_device.hpp"

namespace topiccomment::detail::cpu {

/// The values are the compiler's hints of locality.
enum class Cache { first_level = 3, second_level = 2 };

/// Asks for memory that will soon be read. It is never an error to ask for too much. By default it
/// comes only to the second-level cache, which can wait for more lines at once than the first.
template <Cache To = Cache::second_level>
TOPICCOMMENT_INLINE void prefetch(const void* from, std::size_t bytes = 1) {
#pragma GCC unroll 4
  for (std::size_t at = 0; at < bytes; at += 64)
    __builtin_prefetch(static_cast<const char*>(from) + at, /*write*/ 0, static_cast<int>(To));
}

/// Brings runs of memory to the cache, side by side, for code that will visit them out of order.
/// Loads set the processor's own prefetcher going, as hints may not. It follows about eight runs.
template <std::size_t Runs>
void read_through(const std::array<const void*, Runs>& runs, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += 64) {
#pragma GCC unroll 8
    for (const void* run : runs) static_cast<void>(static_cast<const volatile char*>(run)[at]);
  }
}

}  // namespace topiccomment::detail::cpu
