#pragma once

// Needs ICU and Snowball, which the target topiccomment::unicode links.

#include <libstemmer.h>
#include <unicode/brkiter.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <string_view>

#include "topiccomment/core/error.hpp"
#include "topiccomment/text/plain_words.hpp"

namespace topiccomment::detail {

inline void check_icu(UErrorCode status) {
  require<Error>(U_SUCCESS(status) != 0, "ICU failed: ", u_errorName(status));
}

inline std::unique_ptr<icu::BreakIterator> word_breaks() {
  UErrorCode status = U_ZERO_ERROR;
  std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  check_icu(status);
  return breaks;
}

inline icu::UnicodeString to_utf16(std::string_view utf8) {
  return icu::UnicodeString::fromUTF8({utf8.data(), static_cast<std::int32_t>(utf8.size())});
}

inline void normalize(const icu::Normalizer2& form, std::string_view utf8,
                      icu::UnicodeString& result) {
  UErrorCode status = U_ZERO_ERROR;
  form.normalize(to_utf16(utf8), result, status);
  check_icu(status);
  result.findAndReplace(u'\u2019', u'\'');  // every form leaves the typographic apostrophe alone
}

/// Splits text into case-folded words by Unicode's rules, with ICU's dictionaries for scripts
/// that use no spaces. Emoji count as words. One thread at a time.
class UnicodeWords {
 public:
  UnicodeWords() : breaks_(word_breaks()) {
    UErrorCode status = U_ZERO_ERROR;
    folder_ = icu::Normalizer2::getNFKCCasefoldInstance(status);
    check_icu(status);
  }

  template <std::invocable<std::string_view> Take>
  void for_each(std::string_view utf8, const Take& take) {
    split_by_difficulty(
        utf8, [&](std::string_view plain) { split_plain_words(plain, word_, take); },
        [&](std::string_view hard) { for_each_by_icu(hard, take); });
  }

  /// The same words with no short cut, which a test holds the short cut to.
  template <std::invocable<std::string_view> Take>
  void for_each_by_icu(std::string_view utf8, const Take& take) {
    normalize(*folder_, utf8, folded_);
    breaks_->setText(folded_);
    for (std::int32_t start = breaks_->first(), end = breaks_->next();
         end != icu::BreakIterator::DONE; start = end, end = breaks_->next()) {
      if (breaks_->getRuleStatus() < UBRK_WORD_NONE_LIMIT && !is_emoji(folded_.char32At(start))) {
        continue;
      }
      word_.clear();
      take(folded_.tempSubStringBetween(start, end).toUTF8String(word_));
    }
  }

 private:
  static bool is_emoji(UChar32 c) {
    return c > 0xff && (u_hasBinaryProperty(c, UCHAR_EXTENDED_PICTOGRAPHIC) != 0 ||
                        u_hasBinaryProperty(c, UCHAR_REGIONAL_INDICATOR) != 0);
  }

  const icu::Normalizer2* folder_ = nullptr;
  std::unique_ptr<icu::BreakIterator> breaks_;
  icu::UnicodeString folded_;
  std::string word_;
};

/// A Snowball stemmer. One thread at a time.
class Stemmer {
 public:
  explicit Stemmer(const std::string& language)
      : stemmer_(sb_stemmer_new(language.c_str(), "UTF_8"), sb_stemmer_delete) {
    require(stemmer_ != nullptr, "there is no Snowball stemmer named '", language, "'");
  }

  /// Valid until the next call.
  std::string_view operator()(std::string_view word) {
    const sb_symbol* stem =
        sb_stemmer_stem(stemmer_.get(), reinterpret_cast<const sb_symbol*>(word.data()),
                        static_cast<int>(word.size()));
    if (stem == nullptr) throw std::bad_alloc();
    return {reinterpret_cast<const char*>(stem),
            static_cast<std::size_t>(sb_stemmer_length(stemmer_.get()))};
  }

 private:
  std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
};

}  // namespace topiccomment::detail
