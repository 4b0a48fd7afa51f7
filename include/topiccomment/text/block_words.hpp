#pragma once

// Words as a block list reads them. Unlike a model, it looks inside addresses, breaks at every mark
// and takes only inflections for the same word.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

#include "topiccomment/text/inflection.hpp"
#include "topiccomment/text/passages.hpp"
#include "topiccomment/text/punctuation.hpp"
#include "topiccomment/text/tokenizer.hpp"

namespace topiccomment::detail {

inline std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

struct BlockWord {
  std::string letters;  ///< In lower case, with no accents.
  std::string stem;
  std::string accented;  ///< Those of its Latin letters that have one.
};

/// Without ICU it knows the case of A to Z alone. One thread at a time.
class BlockWordReader {
 public:
  explicit BlockWordReader(const std::string& stemmer)
      : tokenizer_({has_unicode ? TokenizerKind::unicode : TokenizerKind::whitespace, stemmer}),
        english_(is_english(stemmer)) {}

  /// All of a text, marks included, in lower case and with no accents.
  static std::string letters(std::string_view text) {
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (std::ranges::all_of(text, ascii::is_ascii)) return ascii_lower(std::string(text));
    std::string all;
    for (std::string utf8, scratch; !text.empty(); utf8.clear())
      all += unaccented(folded(take_window(text)).toUTF8String(utf8), scratch);
    return all;
#else
    return ascii_lower(std::string(text));
#endif
  }

  template <std::invocable<BlockWord> Take>
  void for_each_word(std::string_view text, const Take& take) {
#ifdef TOPICCOMMENT_HAS_UNICODE
    while (!text.empty()) split(unicode_.spaced(take_window(text)), take);
#else
    split(letters(text), take);
#endif
  }

  bool matches(const BlockWord& entry, const BlockWord& word) const {
    if (!accents_agree(entry, word)) return false;
    if (entry.letters == word.letters || word.letters == plural(entry.letters)) return true;
    return entry.stem == word.stem &&
           (!english_ || is_english_inflection(entry.letters, word.letters));
  }

  /// Snowball leaves some plurals whole, such as "dvds" and "buses".
  std::string plural(const std::string& letters) const {
    if (!english_ || letters.size() < 3 || letters == "new") return letters;
    return letters + (letters.ends_with('s') ? "es" : "s");
  }

 private:
  /// People leave accents out, or add them to slip past a list. But in a short word, or if both
  /// have some, they mostly make another word: "año" and "ano", "các" and "cặc".
  static bool accents_agree(const BlockWord& entry, const BlockWord& word) {
    return entry.accented == word.accented ||
           (entry.letters.size() > 3 && (entry.accented.empty() || word.accented.empty())) ||
           replaced(entry.accented, "ı", "") == word.accented;  // its capital is I
  }

  /// Marks that compose no letter are decoration.
  static std::string accented_letters(std::string_view word) {
    std::string found;
    for (std::size_t i = 0; i < word.size(); ++i) {
      const unsigned char lead = ascii::lead_at(word, i);
      if ((lead >= 0xc3 && lead <= 0xc8) || lead == 0xe1) found += word[i];
    }
    return found;
  }

  /// Chinese, Japanese, Korean and emoji go by character, since where their words end is a guess.
  static bool stands_alone(std::string_view text, std::size_t i) {
    return ascii::lead_at(text, i) >= 0xe3;
  }

  /// "don't" is not "don".
  static bool goes_on(std::string_view text, std::size_t i) {
    if (text.substr(i - 1).starts_with("n't") && !is_word_byte(ascii::at(text, i + 2))) return true;
    return is_word_byte(ascii::at(text, i)) && !stands_alone(text, i);
  }

  template <std::invocable<BlockWord> Take>
  void split(std::string_view text, const Take& take) {
    for (std::size_t start = 0, end = 1; start < text.size(); start = end++) {
      if (is_stray_possessive(text, start)) ++end;
      if (!is_word_byte(text[start])) continue;
      const bool alone = stands_alone(text, start);
      while (alone ? ascii::is_trail(ascii::at(text, end)) : goes_on(text, end)) ++end;
      const std::string_view word = text.substr(start, end - start);
      take(BlockWord{letters(word), std::string(tokenizer_.stem(word)), accented_letters(word)});
    }
  }

  Tokenizer tokenizer_;
  bool english_;
#ifdef TOPICCOMMENT_HAS_UNICODE
  UnicodeWords unicode_;
#endif
};

}  // namespace topiccomment::detail
