#pragma once

// Which ASCII marks belong to a word. These rules are ours and not ICU's, whose releases disagree
// about "@" and ":", and which keeps "rose.Next" whole.

#include <array>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

#include "topiccomment/text/apostrophes.hpp"
#include "topiccomment/text/ascii.hpp"

namespace topiccomment::detail {

inline bool is_word_byte(char c) {
  static constexpr auto table = [] {
    std::array<bool, 256> bytes{};
    for (std::size_t b = 0; b < bytes.size(); ++b)
      bytes[b] = b >= 0x80 || ascii::is_alphanumeric(static_cast<char>(b));
    return bytes;
  }();
  return table[static_cast<unsigned char>(c)];
}

/// Whether the mark at `i`, which follows a word's byte, lies inside that word: as in "don't",
/// "snake_case", "1,000", "3.14" and "e.g".
inline bool joins_word(std::string_view text, std::size_t i) {
  const char before = text[i - 1];
  const char mark = ascii::at(text, i);
  const char after = ascii::at(text, i + 1);
  if (mark == ' ' || !is_word_byte(after)) return false;
  if (mark == '_') return true;
  if (mark == '\'') return !ascii::is_digit(after);
  if (ascii::is_digit(before) && ascii::is_digit(after)) return mark == '.' || mark == ',';
  const char earlier = ascii::at(text, i - 2);
  return mark == '.' && ascii::is_letter(before) && !is_word_byte(earlier) && earlier != '\'' &&
         ascii::is_letter(after) && !is_word_byte(ascii::at(text, i + 2));
}

/// The length of the "++" or "#" at `i` that makes a name of the one letter before it, or 0.
inline std::size_t name_signs(std::string_view text, std::size_t i) {
  const std::string_view rest = text.substr(i);
  const std::size_t signs = rest.starts_with("++") ? 2 : rest.starts_with('#') ? 1 : 0;
  return ascii::is_letter(text[i - 1]) && !ascii::is_letter(ascii::at(rest, signs)) ? signs : 0;
}

/// Whether ".NET" starts at `i`. In "...net" and "it sank.Net profit fell" it does not.
inline bool is_dot_net(std::string_view text, std::size_t i) {
  const std::string_view name = text.substr(i, 4);
  if (!ascii::is_one_of(name, {".net"}) || ascii::is_letter(ascii::at(text, i + 4))) return false;
  const char before = ascii::at(text, i - 1);
  if (name != ".Net" || !ascii::is_lower(before)) return before != '.';
  return i >= 3 && ascii::is_one_of(text.substr(i - 3, 3), {"asp"});
}

/// Whether an "'s" at `i` follows a mark, as in "C++'s".
inline bool is_stray_possessive(std::string_view text, std::size_t i) {
  return text.substr(i).starts_with("'s") && !ascii::is_space(ascii::at(text, i - 1)) &&
         !is_word_byte(ascii::at(text, i + 2));
}

/// Calls `take` with each word, in lower case from A to Z. Every character past ASCII counts as a
/// letter. `scratch` holds the word.
template <std::invocable<std::string_view> Take>
void split_at_punctuation(std::string_view text, std::string& scratch, const Take& take) {
  if (scratch.size() < text.size()) scratch.resize(text.size());
  char* const word = scratch.data();
  for (std::size_t i = 0; i < text.size();) {
    if (is_word_byte(text[i])) {
      std::size_t size = 0;
      std::size_t parts = 0;
      do {
        ++parts;
        word[size++] = ascii::lower(text[i++]);
        while (i < text.size() && is_word_byte(text[i])) word[size++] = ascii::lower(text[i++]);
      } while (joins_word(text, i));
      for (std::size_t n = size == 1 ? name_signs(text, i) : 0; n > 0; --n)
        word[size++] = text[i++];
      take(parts > 1 ? without_elision({word, size}) : std::string_view(word, size));
    } else if (text[i] == '.' && is_dot_net(text, i)) {
      take(".net");
      i += 4;
    } else {
      i += text[i] == '\'' && is_stray_possessive(text, i) ? 2U : 1U;
    }
  }
}

}  // namespace topiccomment::detail
