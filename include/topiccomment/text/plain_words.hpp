#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The short cut of WordRules::first: most English needs none of Unicode's tables, and is split here
// several times as fast. Whatever some version of ICU might treat otherwise is left to it.
namespace topiccomment::detail {

enum class Ascii : std::uint8_t {
  other,
  space,
  letter,
  digit,
  mark,    ///< Never part of a word.
  joiner,  ///< The same, unless it stands between letters or digits.
};

inline Ascii ascii_kind(char c) {
  static constexpr auto kinds = [] {
    std::array<Ascii, 256> table{};
    const auto set = [&](std::string_view bytes, Ascii kind) {
      for (const char byte : bytes) table[static_cast<unsigned char>(byte)] = kind;
    };
    set(" \t\n\r", Ascii::space);
    set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", Ascii::letter);
    set("0123456789", Ascii::digit);
    set("!\"#$%&()*+-/<=>?[\\]^`{|}~", Ascii::mark);
    set("',.:;", Ascii::joiner);
    return table;
  }();
  return kinds[static_cast<unsigned char>(c)];
}

inline bool is_alphanumeric(Ascii kind) { return kind == Ascii::letter || kind == Ascii::digit; }

inline bool is_apostrophe_in_word(std::string_view text, std::size_t i) {
  return text[i] == '\'' && i > 0 && i + 1 < text.size() &&
         ascii_kind(text[i - 1]) == Ascii::letter && ascii_kind(text[i + 1]) == Ascii::letter;
}

/// Where the first character from `i` on that needs ICU is, or the end.
inline std::size_t first_hard_character(std::string_view text, std::size_t i) {
  for (; i < text.size(); ++i) {
    const Ascii kind = ascii_kind(text[i]);
    if (kind == Ascii::other) break;
    if (kind == Ascii::joiner && i > 0 && i + 1 < text.size() &&
        is_alphanumeric(ascii_kind(text[i - 1])) && is_alphanumeric(ascii_kind(text[i + 1])) &&
        !is_apostrophe_in_word(text, i))
      break;
  }
  return i;
}

/// Cuts `text` before spaces, into stretches that are plain and stretches that are not.
template <std::invocable<std::string_view> Plain, std::invocable<std::string_view> Hard>
void split_by_difficulty(std::string_view text, const Plain& plain, const Hard& hard) {
  constexpr std::size_t worth_a_call = 8;  // of ICU, in plain bytes between two hard stretches
  for (std::size_t done = 0, next = first_hard_character(text, 0); done < text.size();) {
    if (next == text.size()) return plain(text.substr(done));
    std::size_t start = next;
    while (start > done && ascii_kind(text[start]) != Ascii::space) --start;
    plain(text.substr(done, start - done));
    do {
      for (done = next; done < text.size() && ascii_kind(text[done]) != Ascii::space;) ++done;
      next = first_hard_character(text, done);
    } while (next < text.size() && next < done + worth_a_call);
    hard(text.substr(start, done - start));
  }
}

/// Calls `take` with each word of a plain stretch, in lower case. `lowered` is scratch.
template <std::invocable<std::string_view> Take>
void split_plain_words(std::string_view text, std::string& lowered, const Take& take) {
  if (lowered.size() < text.size()) lowered.resize(text.size());
  char* const word = lowered.data();
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::size_t size = 0;
    for (; i < text.size() &&
           (is_alphanumeric(ascii_kind(text[i])) || is_apostrophe_in_word(text, i));
         ++i)
      word[size++] = static_cast<char>(text[i] | 0x20);  // which digits and ' have already
    if (size > 0) take(std::string_view(word, size));
  }
}

}  // namespace topiccomment::detail
