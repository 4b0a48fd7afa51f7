#pragma once

// The safetensors layout: an 8-byte length, a JSON header, then the tensors' bytes with no gaps.

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/core/buffer.hpp"
#include "topiccomment/core/matrix.hpp"
#include "topiccomment/storage/file.hpp"
#include "topiccomment/storage/json.hpp"

namespace topiccomment::detail {

static_assert(std::endian::native == std::endian::little,
              "files are read in place, as little-endian");

template <class T>
concept Element = std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::uint8_t> || std::same_as<T, std::int16_t> ||
    std::same_as<T, std::uint32_t> || std::same_as<T, std::uint64_t>;

template <Element T>
std::string dtype_name() {
  const char sign = std::signed_integral<T> ? 'I' : 'U';
  return join(std::floating_point<T> ? 'F' : sign, 8 * sizeof(T));
}

struct Tensor {
  std::string name;
  std::string dtype;
  std::vector<std::size_t> shape;
  Bytes bytes;

  /// One dimension makes a column.
  Shape matrix_shape() const {
    return {shape.empty() ? 1 : shape[0], shape.size() > 1 ? shape[1] : 1};
  }
};

/// Describes tensors in the order in which their bytes will follow.
class SafetensorsHeader {
 public:
  explicit SafetensorsHeader(const Json& metadata)
      : json_(json_object({{"__metadata__", metadata}})) {}

  void add(const Tensor& tensor, std::size_t size) {
    json_[tensor.name] = json_object({{"dtype", tensor.dtype},
                                      {"shape", tensor.shape},
                                      {"data_offsets", std::vector{offset_, offset_ + size}}});
    offset_ += size;
  }

  /// With its length before it, and spaces after it up to a cache line.
  std::string text() const {
    std::string text = json_.dump();
    const std::uint64_t length = round_up(sizeof length + text.size(), alignment) - sizeof length;
    text.resize(length, ' ');
    return std::string(as_text(std::as_bytes(std::span(&length, 1)))) + text;
  }

 private:
  Json json_;
  std::size_t offset_ = 0;
};

/// The JSON at the start of a file. Throws FileError, which says that it is not a `kind`.
inline Bytes safetensors_header(Bytes file, const std::string& source, std::string_view kind) {
  constexpr std::size_t longest = std::size_t{16} << 20;
  std::uint64_t length = 0;
  require<FileError>(file.size() > sizeof length && file[sizeof length] == std::byte{'{'}, source,
                     ": is not a ", kind, ", or is damaged");
  std::memcpy(&length, file.data(), sizeof length);
  require_intact(length <= std::min(file.size() - sizeof length, longest), source,
                 "it is cut short");
  return file.subspan(sizeof length, length);
}

inline Bytes after_header(Bytes file, Bytes header) {
  return file.subspan(sizeof(std::uint64_t) + header.size());
}

/// By name. Each lies within `data`, but its type and shape are the caller's to check.
inline std::map<std::string, Tensor> read_tensors(const Json& header, Bytes data,
                                                  const std::string& source) {
  std::map<std::string, Tensor> tensors;
  for (const auto& item : header.items()) {
    if (item.key() == "__metadata__") continue;
    const auto begin = item.value().at("data_offsets").at(0).get<std::size_t>();
    const auto end = item.value().at("data_offsets").at(1).get<std::size_t>();
    require_intact(begin <= end && end <= data.size(), source, "it is cut short");
    tensors[item.key()] = {item.key(), item.value().at("dtype").get<std::string>(),
                           item.value().at("shape").get<std::vector<std::size_t>>(),
                           data.subspan(begin, end - begin)};
  }
  return tensors;
}

}  // namespace topiccomment::detail
