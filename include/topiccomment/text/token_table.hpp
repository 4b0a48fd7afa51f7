#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "topiccomment/text/tokens.hpp"

namespace topiccomment::detail {

/// From the term_key of a word or a stem to its token. Keys are hashes already, so they index one
/// flat array, and a search reads one cache line where a standard map reads three.
class TokenTable {
 public:
  struct Entry {
    std::uint64_t key = 0;
    std::uint64_t token_key = 0;
    std::uint32_t column = 0;
    bool stop_word = false;
    bool used = false;
  };

  explicit TokenTable(std::size_t most_entries) : slots_(std::bit_ceil(most_entries * 3 / 2 + 2)) {}

  /// The first entry with a key stays.
  void add(std::uint64_t key, Token token, bool stop_word = false) {
    Entry& entry = slots_[place(key)];
    if (!entry.used) entry = {key, token.key, token.column, stop_word, true};
  }

  const Entry& find(std::uint64_t key) const { return slots_[place(key)]; }

 private:
  std::size_t place(std::uint64_t key) const {
    std::size_t slot = (key ^ key >> 32) & (slots_.size() - 1);
    while (slots_[slot].used && slots_[slot].key != key) slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  std::vector<Entry> slots_;
};

}  // namespace topiccomment::detail
