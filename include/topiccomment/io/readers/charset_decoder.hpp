#pragma once

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// Stands for wrong bytes, so that they can be reported with their own line. No UTF-8 has it.
inline constexpr char wrong_byte = '\xff';

/// A zero byte is most likely half of a character in UTF-16.
inline bool is_text(std::string_view text) {
  return text.find('\0') == std::string_view::npos &&
         text.find(wrong_byte) == std::string_view::npos;
}

/// Turns bytes into UTF-8, a piece at a time.
class CharsetDecoder {
 public:
  /// Throws ArgumentError if iconv does not know the encoding.
  explicit CharsetDecoder(const std::string& encoding)
      : iconv_(open(encoding), iconv_close), unit_bytes_(unit_bytes(ascii_lower(encoding))) {}

  /// Adds to `text`, and leaves in `raw` only the start of a character.
  void decode(std::string& raw, std::string& text) {
    char* in = raw.data();
    std::size_t in_left = raw.size();
    while (in_left > 0 && !convert(&in, &in_left, text) && errno != EINVAL) {
      if (errno != EILSEQ) continue;
      const std::size_t skipped = std::min(in_left, unit_bytes_);
      in += skipped;
      in_left -= skipped;
      text += wrong_byte;
    }
    raw.erase(0, raw.size() - in_left);
  }

  /// Some encodings hold a letter back, in case an accent follows.
  void finish(std::string& raw, std::string& text) {
    convert(nullptr, nullptr, text);
    if (!std::exchange(raw, {}).empty()) text += wrong_byte;
  }

 private:
  static iconv_t open(const std::string& encoding) {
    iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
    require(reinterpret_cast<std::intptr_t>(decoder) != -1, "unknown encoding '", encoding,
            "'; iconv -l lists the known ones");
    return decoder;
  }

  static std::size_t unit_bytes(std::string_view name) {
    const auto has = [&](const char* part) { return name.find(part) != std::string_view::npos; };
    if (!name.starts_with('u') || has("8")) return 1;
    return has("32") || has("4") ? 4 : (has("16") || has("2") ? 2 : 1);
  }

  bool convert(char** in, std::size_t* in_left, std::string& text) {
    char* out = room_.data();
    std::size_t out_left = room_.size();
    const bool whole =
        iconv(iconv_.get(), in, in_left, &out, &out_left) != static_cast<std::size_t>(-1);
    const int cause = errno;
    text.append(room_, 0, room_.size() - out_left);
    errno = cause;
    return whole;
  }

  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> iconv_;
  std::size_t unit_bytes_;
  std::string room_ = std::string(std::size_t{1} << 16, '\0');
};

}  // namespace topiccomment::detail
