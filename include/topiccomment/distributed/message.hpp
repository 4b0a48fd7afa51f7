#pragma once

// Values as bytes, between ranks that run one build. They are read in the order of writing.

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/matrix.hpp"

namespace topiccomment::detail {

template <Plain T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <Plain T>
void append_values(std::string_view bytes, std::vector<T>& values) {
  const std::size_t count = bytes.size() / sizeof(T);
  if (count == 0) return;
  values.resize(values.size() + count);
  std::memcpy(&values[values.size() - count], bytes.data(), count * sizeof(T));
}

struct MessageWriter {
  template <Plain T>
  void value(const T& one) {
    bytes += bytes_of(std::span(&one, 1));
  }
  void text(std::string_view characters) {
    value(characters.size());
    bytes += characters;
  }
  template <Plain T>
  void values(std::span<const T> many) {
    text(bytes_of(many));
  }

  template <Plain T>
  void entry(std::string_view name, const T& one) {
    text(name);
    value(one);
  }

  std::string bytes;
};

class MessageReader {
 public:
  /// The bytes must outlive it, and the text that it returns.
  explicit MessageReader(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }

  template <Plain T>
  T value() {
    T one{};
    std::memcpy(&one, take(sizeof one).data(), sizeof one);
    return one;
  }
  std::string_view text() { return take(value<std::size_t>()); }
  template <Plain T>
  std::vector<T> values() {
    std::vector<T> many;
    append_values(text(), many);
    return many;
  }

 private:
  std::string_view take(std::size_t count) {
    require(count <= rest_.size(), "the ranks are out of step: all must make the same calls");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace topiccomment::detail
