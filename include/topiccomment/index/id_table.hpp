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

inline std::vector<std::uint64_t> make_id_table(const StringTable& ids) {
  const std::size_t rows = ids.offsets.size() - 1;
  std::vector<std::uint64_t> slots(id_slots(rows));
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uint64_t hash = checksum(std::as_bytes(
        std::span(ids.bytes).subspan(ids.offsets[row], ids.offsets[row + 1] - ids.offsets[row])));
    std::size_t slot = hash % slots.size();
    while (slots[slot] != 0) slot = (slot + 1) % slots.size();
    slots[slot] = (hash & ~slot_row_bits) | (row + 1);
  }
  return slots;
}

/// Throws FileError.
inline std::optional<std::size_t> find_id(const TensorFile& file, const StringsView& ids,
                                          std::span<const std::uint64_t> slots,
                                          std::string_view id) {
  const std::uint64_t hash = checksum(id);
  for (std::size_t probe = 0; probe < slots.size(); ++probe) {
    const std::uint64_t slot =
        file.verified(slots.subspan((hash % slots.size() + probe) % slots.size(), 1))[0];
    if (slot == 0) break;
    const std::size_t row = (slot & slot_row_bits) - 1;
    require_intact(row < ids.size(), file.source(), "its table of ids names a row that it lacks");
    if ((slot ^ hash) <= slot_row_bits && file.string(ids, row) == id) return row;
  }
  return std::nullopt;
}

}  // namespace topiccomment::detail
