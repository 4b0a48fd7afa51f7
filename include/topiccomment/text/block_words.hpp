#pragma once

// Words as a block list reads them. Unlike a model, it looks inside addresses, breaks at every mark
// and takes only inflections for the same word.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

#include "topiccomment/text/document.hpp"
#include "topiccomment/text/inflection.hpp"
#include "topiccomment/text/punctuation.hpp"
#include "topiccomment/text/tokenizer.hpp"

namespace topiccomment::detail {

struct BlockWord {
  std::string letters;  ///< In lower case, with no accents.
  std::string stem;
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
    return entry.letters == word.letters ||
           (entry.stem == word.stem &&
            (!english_ || is_english_inflection(entry.letters, word.letters)));
  }

 private:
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
      take(BlockWord{letters(word), std::string(tokenizer_.stem(word))});
    }
  }

  Tokenizer tokenizer_;
  bool english_;
#ifdef TOPICCOMMENT_HAS_UNICODE
  UnicodeWords unicode_;
#endif
};

}  // namespace topiccomment::detail
