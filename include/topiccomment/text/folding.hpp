#pragma once

// Two steps from a text toward the form that all its spellings share. Needs ICU.

#include <algorithm>
#include <string>
#include <string_view>

#include "topiccomment/text/icu.hpp"

namespace topiccomment::detail {

inline bool is_nonspacing_mark(UChar32 c) {
  return c >= 0x300 && u_charType(c) == U_NON_SPACING_MARK;
}

/// What NFKC would get wrong: it deletes a zero-width space, makes letters of "™", and makes a
/// space of the accent that some type for an apostrophe.
inline char16_t before_folding(char16_t unit) {
  if (unit == u'\u200b' || unit == u'™') return u' ';
  if (unit == u'´' || unit == u'ʼ') return u'\'';
  return unit == u'♯' ? u'#' : unit;
}

/// Whether writers of this letter's script leave its marks out as a rule: vowels in Arabic, Hebrew
/// and Syriac, and stress in Cyrillic. Letters such as й are one character by now, and stay.
inline bool has_optional_marks(UChar32 letter) {
  const UScriptCode script = script_of(letter);
  return script == USCRIPT_ARABIC || script == USCRIPT_HEBREW || script == USCRIPT_SYRIAC ||
         script == USCRIPT_CYRILLIC;
}

/// NFKC in lower case, less what is only decoration. Accents stay, so it is still fit to show.
inline icu::UnicodeString folded(std::string_view utf8) {
  constexpr UChar32 tatweel = 0x640;
  constexpr UChar32 dot_above = 0x307;  // İ folds to an i with a second dot
  icu::UnicodeString text = to_utf16(utf8);
  for (std::int32_t i = 0; i < text.length(); ++i) {
    if (const char16_t unit = before_folding(text[i]); unit != text[i]) text.setCharAt(i, unit);
  }
  icu::UnicodeString normal;
  normalize(case_folding(), text, normal);

  text.remove();
  UChar32 last = ' ';
  for_each_character(normal, [&](UChar32 c) {
    if (c == tatweel || (c == dot_above && last == 'i')) return;
    if (is_nonspacing_mark(c) && has_optional_marks(last)) return;
    // NFKC splits the vowel am of Thai and Lao, and their dictionaries know it only whole.
    if ((last == 0xe4d && c == 0xe32) || (last == 0xecd && c == 0xeb2)) {
      text.truncate(text.length() - 1);
      ++c;
    }
    text.append(last = c);
  });
  return text;
}

/// Letters that people type as plain ones, although Unicode gives them no decomposition.
inline std::u16string_view plain_letters(UChar32 c) {
  switch (c) {
    case u'æ':
      return u"ae";
    case u'œ':
      return u"oe";
    case u'đ':
      return u"d";
    case u'ħ':
      return u"h";
    case u'ı':
      return u"i";
    case u'ł':
      return u"l";
    case u'ø':
      return u"o";
    case u'ё':
      return u"е";
    default:
      return {};
  }
}

/// Whether a mark on this letter is an accent or a hamza. In other scripts it makes another letter.
inline bool has_accents(UChar32 letter) {
  const UScriptCode script = script_of(letter);
  return script == USCRIPT_LATIN || script == USCRIPT_GREEK || script == USCRIPT_ARABIC;
}

/// Folded text with no accents. The result is `utf8` itself or lies in `scratch`.
inline std::string_view unaccented(std::string_view utf8, std::string& scratch) {
  if (std::ranges::all_of(utf8, ascii::is_ascii)) return utf8;
  const icu::Normalizer2& decomposer = normal_form(icu::Normalizer2::getNFDInstance);
  icu::UnicodeString result;
  icu::UnicodeString parts;
  UChar32 last = ' ';
  for_each_character(to_utf16(utf8), [&](UChar32 c) {
    if (is_nonspacing_mark(c) && has_accents(last)) return;
    if (has_accents(c) && decomposer.getDecomposition(c, parts) != 0) c = parts.char32At(0);
    last = c;
    if (const std::u16string_view plain = plain_letters(c); !plain.empty()) {
      result.append(plain.data(), static_cast<std::int32_t>(plain.size()));
    } else {
      result.append(c);
    }
  });
  scratch.clear();
  return result.toUTF8String(scratch);
}

}  // namespace topiccomment::detail
