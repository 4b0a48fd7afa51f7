#pragma once

// ICU's normaliser and word breaks, held to linear time and bounded memory. The target
// topiccomment::unicode links ICU.

#include <unicode/brkiter.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "topiccomment/core/error.hpp"
#include "topiccomment/text/ascii.hpp"

namespace topiccomment::detail {

inline void check_icu(UErrorCode status) {
  require<Error>(U_SUCCESS(status) != 0, "ICU failed: ", u_errorName(status));
}

inline const icu::Normalizer2& normal_form(const icu::Normalizer2* (*get)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* form = get(status);
  check_icu(status);
  return *form;
}

inline const icu::Normalizer2& case_folding() {
  return normal_form(icu::Normalizer2::getNFKCCasefoldInstance);
}

inline icu::UnicodeString to_utf16(std::string_view utf8) {
  return icu::UnicodeString::fromUTF8({utf8.data(), static_cast<std::int32_t>(utf8.size())});
}

template <std::invocable<UChar32> Take>
void for_each_character(const icu::UnicodeString& text, const Take& take) {
  const char16_t* const units = text.getBuffer();
  for (std::int32_t i = 0, size = text.length(); i < size;) {
    UChar32 c = 0;
    U16_NEXT(units, i, size, c);
    take(c);
  }
}

inline UScriptCode script_of(UChar32 c) {
  UErrorCode status = U_ZERO_ERROR;
  return uscript_getScript(c, &status);
}

inline bool is_emoji(UChar32 c) {
  return c > 0xff && (u_hasBinaryProperty(c, UCHAR_EXTENDED_PICTOGRAPHIC) != 0 ||
                      u_hasBinaryProperty(c, UCHAR_REGIONAL_INDICATOR) != 0);
}

/// Takes up to 64 KiB off the front of `text`, since ICU needs many times a text's size in memory.
/// The cut is between words wherever there is a space or a Chinese full stop to cut at.
inline std::string_view take_window(std::string_view& text) {
  constexpr std::size_t most = std::size_t{1} << 16;
  std::size_t size = text.size();
  if (size > most) {
    size = most;
    while (size > 0 && !ascii::is_space(text[size]) && !text.substr(size).starts_with("。")) --size;
    if (size == 0) size = most;
    while (size > most - 3 && ascii::is_trail(text[size])) --size;
  }
  const std::string_view window = text.substr(0, size);
  text.remove_prefix(size);
  return window;
}

/// The normaliser sorts a letter's marks by insertion, in quadratic time, so those past this many
/// are dropped. Unicode's own limit for streams is 30.
inline constexpr std::int32_t most_marks = 100;

inline icu::UnicodeString without_excess_marks(const icu::Normalizer2& form,
                                               const icu::UnicodeString& text) {
  icu::UnicodeString kept;
  std::int32_t marks = 0;
  for_each_character(text, [&](UChar32 c) {
    marks = form.hasBoundaryBefore(c) != 0 ? 0 : marks + 1;
    if (marks <= most_marks) kept.append(c);
  });
  return kept;
}

inline void normalize(const icu::Normalizer2& form, const icu::UnicodeString& text,
                      icu::UnicodeString& result) {
  UErrorCode status = U_ZERO_ERROR;
  if (text.length() > most_marks) {
    form.normalize(without_excess_marks(form, text), result, status);
  } else {
    form.normalize(text, result, status);
  }
  check_icu(status);
  result.findAndReplace(u'\u2019', u'\'');  // every form leaves the typographic apostrophe alone
}

inline std::unique_ptr<icu::BreakIterator> word_breaks() {
  UErrorCode status = U_ZERO_ERROR;
  std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  check_icu(status);
  return breaks;
}

/// Calls `take` with each word or emoji that `breaks` finds.
template <std::invocable<const icu::UnicodeString&> Take>
void for_each_icu_word(icu::BreakIterator& breaks, const icu::UnicodeString& text,
                       const Take& take) {
  breaks.setText(text);
  for (std::int32_t start = breaks.first(), end = breaks.next(); end != icu::BreakIterator::DONE;
       start = end, end = breaks.next()) {
    if (breaks.getRuleStatus() >= UBRK_WORD_NONE_LIMIT || is_emoji(text.char32At(start)))
      take(text.tempSubStringBetween(start, end));
  }
}

}  // namespace topiccomment::detail
