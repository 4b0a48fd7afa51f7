#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// The same for documents that differ only in spacing or in the case of A to Z.
inline std::uint64_t wording_key(std::string_view text) {
  std::string wording(text);
  std::erase_if(wording, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
  return term_key(ascii_lower(std::move(wording)));
}

/// In lower case, and with no ASCII space or sign.
inline std::string letters_of(std::string_view text) {
  std::string letters = ascii_lower(std::string(text));
  std::erase_if(letters, [](char c) { return ascii::is_ascii(c) && !ascii::is_alphanumeric(c); });
  return letters;
}

/// Notices documents that have the wording of an earlier one.
class Repeats {
 public:
  bool is_first(std::string_view text) { return seen_.insert(wording_key(text)).second; }

 private:
  std::unordered_set<std::uint64_t> seen_;
};

}  // namespace topiccomment::detail
