#include "arrays.hpp"

#include <algorithm>
#include <array>

namespace bench {
namespace {

constexpr std::size_t guard_bytes = 4096;
constexpr std::byte poison{0xff};  // four of them are a NaN

}  // namespace

void* Arrays::add(std::size_t bytes, Start start) {
  const std::shared_ptr<void> memory = device_.allocate(bytes + 2 * guard_bytes);
  arrays_.push_back({memory, static_cast<std::byte*>(memory.get()) + guard_bytes, bytes, start});
  reset_output(arrays_.back());
  reset_guards(arrays_.back());
  return arrays_.back().data;
}

void Arrays::reset_outputs() const {
  for (const Array& array : arrays_) reset_output(array);
}

void Arrays::reset_guards() const {
  for (const Array& array : arrays_) reset_guards(array);
}

void Arrays::reset_output(const Array& array) const {
  if (array.start != Start::given)
    fill(array.data, array.bytes, array.start == Start::zeros ? std::byte{0} : poison);
}

void Arrays::reset_guards(const Array& array) const {
  for (std::byte* guard : {array.data - guard_bytes, array.data + array.bytes})
    fill(guard, guard_bytes, poison);
}

void Arrays::fill(std::byte* to, std::size_t bytes, std::byte value) const {
  const std::vector<std::byte> piece(std::min(bytes, std::size_t{1} << 20), value);
  for (std::size_t done = 0; done < bytes; done += piece.size())
    device_.upload(to + done, piece.data(), std::min(piece.size(), bytes - done));
}

void Arrays::check_guards() const {
  const auto is_intact = [&](const std::byte* guard) {
    std::array<std::byte, guard_bytes> found{};
    device_.download(found.data(), guard, guard_bytes);
    return std::ranges::all_of(found, [](std::byte byte) { return byte == poison; });
  };
  for (const Array& array : arrays_) {
    require<WrongResult>(is_intact(array.data - guard_bytes) && is_intact(array.data + array.bytes),
                         "it wrote outside an array of ", array.bytes, " bytes");
  }
}

}  // namespace bench
