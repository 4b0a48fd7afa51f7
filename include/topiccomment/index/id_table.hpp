#pragma once

// A hash table from ids to rows that is read in place, so finding an id costs one probe at any
// size. A slot is 0, or holds the upper half of the id's checksum above its row plus one.

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "topiccomment/storage/tensor_file.hpp"

namespace topiccomment::detail {

inline constexpr std::uint64_t slot_row_bits = 0xffff'ffff;

inline std::size_t id_slots(std::size_t rows) { return rows + rows / 2 + 1; }

/// From the checksum of each row's id.
inline std::vector<std::uint64_t> make_id_table(std::span<const std::uint64_t> hashes) {
  std::vector<std::uint64_t> slots(id_slots(hashes.size()));
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    const std::uint64_t hash = hashes[row];
    std::size_t slot = hash % slots.size();
    while (slots[slot] != 0) slot = (slot + 1) % slots.size();
    slots[slot] = (hash & ~slot_row_bits) | (row + 1);
  }
  return slots;
}

/// The table holds no ids, so `has_id` is asked about each row that may be it. Throws FileError.
template <std::predicate<std::size_t> HasId>
std::optional<std::size_t> find_id(const TensorFile& file, std::span<const std::uint64_t> slots,
                                   std::size_t rows, std::string_view id, const HasId& has_id) {
  const std::uint64_t hash = checksum(id);
  for (std::size_t probe = 0; probe < slots.size(); ++probe) {
    const std::uint64_t slot =
        file.verified(slots.subspan((hash % slots.size() + probe) % slots.size(), 1))[0];
    if (slot == 0) break;
    const std::size_t row = (slot & slot_row_bits) - 1;
    require_intact(row < rows, file.source(), "its table of ids names a row that it lacks");
    if ((slot ^ hash) <= slot_row_bits && has_id(row)) return row;
  }
  return std::nullopt;
}

}  // namespace topiccomment::detail
