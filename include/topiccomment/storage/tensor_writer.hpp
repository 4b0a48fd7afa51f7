#pragma once

// Writes safetensors: an 8-byte length, a JSON header, then the tensors' bytes with no gaps. Our
// last tensor, "checksums", holds one checksum for each block of all the bytes before it.

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/core/buffer.hpp"
#include "topiccomment/storage/checksum.hpp"
#include "topiccomment/storage/json.hpp"

namespace topiccomment::detail {

static_assert(std::endian::native == std::endian::little,
              "files are read in place, as little-endian");

inline constexpr std::size_t checksum_block = std::size_t{1} << 16;

template <class T>
concept Element =
    std::same_as<T, float> || std::same_as<T, std::uint8_t> || std::same_as<T, std::int16_t> ||
    std::same_as<T, std::uint32_t> || std::same_as<T, std::uint64_t>;

template <Element T>
std::string dtype_name() {
  const char sign = std::signed_integral<T> ? 'I' : 'U';
  return join(std::floating_point<T> ? 'F' : sign, 8 * sizeof(T));
}

/// Strings end to end, as two tensors hold them.
struct StringTable {
  std::vector<std::uint8_t> bytes;
  std::vector<std::uint64_t> offsets{0};

  void add(std::string_view text) {
    bytes.insert(bytes.end(), text.begin(), text.end());
    offsets.push_back(bytes.size());
  }
};

/// Collects views of tensors, which must stay alive until they are written.
class TensorWriter {
 public:
  explicit TensorWriter(Format format, const Json& settings) {
    format.write(metadata_);
    metadata_["settings"] = settings.dump();
  }

  template <Element T>
  void add(const std::string& name, MatrixView<const T> matrix) {
    place({name, dtype_name<T>(), {matrix.rows, matrix.cols}, std::as_bytes(matrix.elements())});
  }
  template <Element T>
  void add(const std::string& name, std::span<const T> values) {
    place({name, dtype_name<T>(), {values.size()}, std::as_bytes(values)});
  }

  template <Element T>
  void add(const std::string& name, const std::vector<T>& values) {
    add(name, std::span(values));
  }
  void add(const std::string& name, const StringTable& strings) {
    add(name + ".bytes", strings.bytes);
    add(name + ".offsets", strings.offsets);
  }

  /// Keeps `value` alive as long as the writer.
  template <std::movable T>
  const T& keep(T value) {
    const auto kept = std::make_shared<const T>(std::move(value));
    kept_.push_back(kept);
    return *kept;
  }

  /// The whole file, in memory that is aligned as a mapped one is.
  SharedBytes finish() {
    std::size_t data_size = 0;
    for (const auto& [order, tensor] : tensors_) data_size += tensor.bytes.size();
    // The header gives the number of checksums, which in turn covers the header.
    std::size_t blocks = 0;
    std::string header = make_header(blocks);
    while (blocks != ceil_div(header.size() + data_size, checksum_block))
      header = make_header(++blocks);

    const std::size_t covered = header.size() + data_size;
    const auto file = std::make_shared<Buffer<std::byte>>(covered + blocks * sizeof(std::uint64_t));
    std::byte* end = file->data();
    const auto append = [&](Bytes bytes) { end = std::copy(bytes.begin(), bytes.end(), end); };
    append(std::as_bytes(std::span(header)));
    for (const auto& [order, tensor] : tensors_) append(tensor.bytes);
    for (std::size_t start = 0; start < covered; start += checksum_block) {
      const std::uint64_t sum =
          checksum(file->span().subspan(start, std::min(checksum_block, covered - start)));
      append(std::as_bytes(std::span(&sum, 1)));
    }
    return {file->span(), file};
  }

 private:
  struct Tensor {
    std::string name;
    std::string dtype;
    std::vector<std::size_t> shape;
    Bytes bytes;
  };

  /// The format allows no padding, so sizes with more factors of two go first: each tensor then
  /// starts on a boundary at least as good as its own size.
  [[gnu::noinline]] void place(Tensor tensor) {
    const int twos = std::countr_zero(tensor.bytes.size() | alignment);
    tensors_.emplace(-twos, std::move(tensor));
  }

  /// With its length before it, and spaces after it up to a cache line.
  std::string make_header(std::size_t blocks) const {
    Json header = json_object({{"__metadata__", metadata_}});
    std::size_t offset = 0;
    const auto describe = [&](const Tensor& tensor, std::size_t size) {
      header[tensor.name] = json_object({{"dtype", tensor.dtype},
                                         {"shape", tensor.shape},
                                         {"data_offsets", std::vector{offset, offset + size}}});
      offset += size;
    };
    for (const auto& [order, tensor] : tensors_) describe(tensor, tensor.bytes.size());
    describe({"checksums", "U8", {blocks, sizeof(std::uint64_t)}, {}},
             blocks * sizeof(std::uint64_t));

    std::string text = header.dump();
    const std::uint64_t length = round_up(sizeof length + text.size(), alignment) - sizeof length;
    text.resize(length, ' ');
    return std::string(as_text(std::as_bytes(std::span(&length, 1)))) + text;
  }

  Json metadata_;
  std::multimap<int, Tensor> tensors_;
  std::vector<std::shared_ptr<const void>> kept_;
};

}  // namespace topiccomment::detail
