#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "topiccomment/core/score/rows.hpp"

namespace topiccomment::detail {

/// Gives keys ids in the order in which they come.
class TermDictionary {
 public:
  std::uint32_t add(std::uint64_t key) {
    std::uint32_t& id = slot_of(key);
    if (id != no_term) return id;
    id = static_cast<std::uint32_t>(keys.size());
    keys.push_back(key);
    if (2 * keys.size() >= slots.size()) {
      slots.assign(2 * slots.size(), no_term);
      for (std::uint32_t i = 0; i < keys.size(); ++i) slot_of(keys[i]) = i;
    }
    return static_cast<std::uint32_t>(keys.size() - 1);
  }

  std::vector<std::uint64_t> keys;
  std::vector<std::uint32_t> slots{no_term, no_term};

 private:
  std::uint32_t& slot_of(std::uint64_t key) {
    std::size_t slot = first_slot(key, slots.size());
    while (slots[slot] != no_term && keys[slots[slot]] != key)
      slot = (slot + 1) & (slots.size() - 1);
    return slots[slot];
  }
};

}  // namespace topiccomment::detail
