#pragma once

#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "topiccomment/core/matrix.hpp"

namespace topiccomment::detail {

/// A handle to a place that gives out memory: the host, or one GPU.
template <class M>
concept MemorySpace = std::semiregular<M> &&
    requires(const M& memory, std::size_t bytes, void* pointer) {
  { memory.allocate(bytes) } -> std::same_as<void*>;
  memory.release(pointer);
};

struct HostMemory {
  static void* allocate(std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    const std::size_t boundary = bytes >= huge_page ? huge_page : alignment;
    void* pointer = std::aligned_alloc(boundary, round_up(bytes, boundary));
    if (pointer == nullptr) throw std::bad_alloc();
#ifdef __linux__
    // Weight rows are read at random; huge pages spare most of the address translation.
    if (boundary == huge_page) madvise(pointer, bytes, MADV_HUGEPAGE);
#endif
    return pointer;
  }
  static void release(void* pointer) { std::free(pointer); }
};

template <MemorySpace Memory>
struct Release {
  void operator()(void* pointer) const { memory.release(pointer); }

  [[no_unique_address]] Memory memory;
};

/// An owned, uninitialised array in one memory space.
template <Plain T, MemorySpace Memory = HostMemory>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size, const Memory& memory = {})
      : data_(size == 0 ? nullptr : memory.allocate(size * sizeof(T)), {memory}), size_(size) {}

  T* data() const { return static_cast<T*>(data_.get()); }
  std::size_t size() const { return size_; }
  std::span<T> span() const { return {data(), size_}; }

 private:
  std::unique_ptr<void, Release<Memory>> data_;  ///< Untyped, so that all buffers share its code.
  std::size_t size_ = 0;
};

}  // namespace topiccomment::detail
