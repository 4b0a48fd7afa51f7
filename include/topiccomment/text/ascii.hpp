#pragma once

// What a byte of UTF-8 says by itself, in any locale and without ICU.

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace topiccomment::detail::ascii {

constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) { return is_lower(c) || is_upper(c); }
constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
constexpr char lower(char c) { return is_upper(c) ? static_cast<char>(c | 0x20) : c; }
constexpr bool is_in(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// Whether it is the second or a later byte of a character.
constexpr bool is_trail(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

/// A space past either end, which includes position 0 - 1, so that rules need no bounds checks.
constexpr char at(std::string_view text, std::size_t i) { return i < text.size() ? text[i] : ' '; }

/// The first byte of the character that byte `i` belongs to.
constexpr unsigned char lead_at(std::string_view text, std::size_t i) {
  for (int steps = 0; steps < 3 && is_trail(at(text, i)); ++steps) --i;
  return static_cast<unsigned char>(at(text, i));
}

/// Whether `word`, in any case, is one of `names`, which are in lower case.
constexpr bool is_one_of(std::string_view word, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(
      names, [&](std::string_view name) { return std::ranges::equal(word, name, {}, lower); });
}

}  // namespace topiccomment::detail::ascii
