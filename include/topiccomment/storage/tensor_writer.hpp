#pragma once

// Writes safetensors whose last tensor, "checksums", holds one checksum for each block of all the
// bytes before it.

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
#include "topiccomment/storage/safetensors.hpp"

namespace topiccomment::detail {

inline constexpr std::size_t checksum_block = std::size_t{1} << 16;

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
  /// The format allows no padding, so sizes with more factors of two go first: each tensor then
  /// starts on a boundary at least as good as its own size.
  [[gnu::noinline]] void place(Tensor tensor) {
    const int twos = std::countr_zero(tensor.bytes.size() | alignment);
    tensors_.emplace(-twos, std::move(tensor));
  }

  std::string make_header(std::size_t blocks) const {
    SafetensorsHeader header(metadata_);
    for (const auto& [order, tensor] : tensors_) header.add(tensor, tensor.bytes.size());
    header.add({"checksums", "U8", {blocks, sizeof(std::uint64_t)}, {}},
               blocks * sizeof(std::uint64_t));
    return header.text();
  }

  Json metadata_;
  std::multimap<int, Tensor> tensors_;
  std::vector<std::shared_ptr<const void>> kept_;
};

}  // namespace topiccomment::detail
