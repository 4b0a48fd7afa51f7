#pragma once

#include <cstddef>
#include <cstdlib>
#include <new>
#include <type_traits>

namespace topiccomment::detail {

/// Vector code splits a loop into a scalar start and a SIMD rest by address, and the two round
/// differently. Storage that starts on a cache line gives the same bits in every run.
inline constexpr std::size_t alignment = 64;

template <class T>
requires std::is_trivially_copyable_v<T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* memory = std::aligned_alloc(alignment, (count * sizeof(T) / alignment + 1) * alignment);
    if (memory == nullptr) throw std::bad_alloc();
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }

  friend bool operator==(const AlignedAllocator&, const AlignedAllocator&) = default;
};

}  // namespace topiccomment::detail
