#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "topiccomment/core/buffer.hpp"

namespace topiccomment::detail {

/// Hands out memory by moving a cursor. Rewinding keeps the blocks, so the same requests get the
/// same addresses again with no allocation.
template <MemorySpace Memory>
class Arena {
 public:
  explicit Arena(const Memory& memory = {}) : memory_(memory) {}

  template <Plain T>
  T* allocate(std::size_t count) {
    return static_cast<T*>(take(round_up(count * sizeof(T), alignment)));
  }

  void rewind() { current_ = used_ = 0; }

  /// Rewinds, and trades many blocks for one, since requests that change size leave blocks unused.
  void merge() {
    rewind();
    if (blocks_.size() <= 1) return;
    std::size_t bytes = 0;
    for (const auto& block : blocks_) bytes += block.size();
    blocks_.clear();
    blocks_.emplace_back(bytes, memory_);
  }

 private:
  /// One copy serves every type.
  [[gnu::noinline]] void* take(std::size_t bytes) {
    while (current_ < blocks_.size() && used_ + bytes > blocks_[current_].size()) {
      ++current_;
      used_ = 0;
    }
    if (current_ == blocks_.size()) blocks_.emplace_back(std::max(bytes, least_block), memory_);
    void* start = blocks_[current_].data() + used_;
    used_ += bytes;
    return start;
  }

  static constexpr std::size_t least_block = std::size_t{1} << 16;
  [[no_unique_address]] Memory memory_;
  std::vector<Buffer<std::byte, Memory>> blocks_;
  std::size_t current_ = 0;
  std::size_t used_ = 0;
};

}  // namespace topiccomment::detail
