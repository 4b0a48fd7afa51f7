#pragma once

// Needs ICU, which the target topiccomment::unicode links.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>

#include "topiccomment/text/folding.hpp"
#include "topiccomment/text/punctuation.hpp"

namespace topiccomment::detail {

/// Splits text into folded words. ICU puts spaces round the words of whatever is not ASCII, and
/// split_at_punctuation does the rest, so most English needs no table. One thread at a time.
class UnicodeWords {
 public:
  template <std::invocable<std::string_view> Take>
  void for_each(std::string_view utf8, const Take& take) {
    while (!utf8.empty()) {
      const auto hard = std::ranges::find_if_not(utf8, ascii::is_ascii);
      if (hard == utf8.end()) return split_at_punctuation(utf8, word_, take);
      const auto start =
          std::find_if(std::make_reverse_iterator(hard), utf8.rend(), ascii::is_space).base();
      const auto end = std::find_if(hard, utf8.end(), ascii::is_space);
      split_at_punctuation({utf8.begin(), start}, word_, take);
      for (std::string_view rest(start, end); !rest.empty();)
        split_at_punctuation(spaced(take_window(rest)), word_, take);
      utf8 = {end, utf8.end()};
    }
  }

  /// Folded text in which all that is not ASCII belongs to a word. Valid until the next call.
  std::string_view spaced(std::string_view utf8) {
    const icu::UnicodeString text = folded(utf8);
    spaced_.remove();
    Role last = Role::gap;
    for (std::int32_t i = 0; i < text.length();) {
      const UChar32 c = text.char32At(i);
      const Role role = role_of(c, last);
      if (role != Role::unspaced) flush_run();
      if (role == Role::unspaced) {
        run_.append(c);
      } else if (joins_letters(text, i)) {
        spaced_.append(c == '"' ? gershayim : c);
      } else {
        spaced_.append(role == Role::letter || c < 0x80 ? c : ' ');
      }
      last = role;
      i += U16_LENGTH(c);
    }
    flush_run();
    spaced_utf8_.clear();
    return spaced_.toUTF8String(spaced_utf8_);
  }

 private:
  enum class Role {
    gap,
    letter,    ///< Or a digit, of a script that puts spaces between words.
    unspaced,  ///< Chinese, Thai, emoji and the like.
  };

  static constexpr UChar32 gershayim = 0x5f4;  ///< In Hebrew abbreviations; often typed as ".

  static std::int32_t word_break(UChar32 c) { return u_getIntPropertyValue(c, UCHAR_WORD_BREAK); }

  static Role role_of(UChar32 c, Role last) {
    if (c < 0x80) return ascii::is_alphanumeric(static_cast<char>(c)) ? Role::letter : Role::gap;
    const UScriptCode script = script_of(c);
    // Korean has spaces, but none between a foreign word and its particle.
    if (script == USCRIPT_HAN || script == USCRIPT_HANGUL || is_emoji(c)) return Role::unspaced;
    const std::int32_t kind = word_break(c);
    if (kind == U_WB_EXTEND) return last;
    if (kind == U_WB_ALETTER || kind == U_WB_HEBREW_LETTER || kind == U_WB_NUMERIC)
      return Role::letter;
    return u_isalpha(c) != 0 ? Role::unspaced : Role::gap;
  }

  /// As the dot in Catalan's "col·legi" does.
  static bool joins_letters(const icu::UnicodeString& text, std::int32_t i) {
    const UChar32 c = text[i];
    if (c != u'·' && c != '"' && c != gershayim) return false;
    const auto fits = [&](UChar32 side) {
      return c == u'·' ? side == 'l' : word_break(side) == U_WB_HEBREW_LETTER;
    };
    return fits(text[i - 1]) && fits(text[i + 1]);
  }

  /// ICU's dictionaries find the words of an unspaced run.
  void flush_run() {
    if (run_.length() == 0) return;
    if (!breaks_) breaks_ = word_breaks();
    spaced_.append(u' ');
    for_each_icu_word(*breaks_, run_,
                      [&](const icu::UnicodeString& word) { spaced_.append(word).append(u' '); });
    run_.remove();
  }

  std::unique_ptr<icu::BreakIterator> breaks_;  ///< Slow to make, and much text never needs it.
  icu::UnicodeString run_;
  icu::UnicodeString spaced_;
  std::string spaced_utf8_;
  std::string word_;
};

}  // namespace topiccomment::detail
