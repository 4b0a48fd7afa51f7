#pragma once

// Korean writes a noun and its particles as one word, and neither ICU nor Snowball parts them.
// Needs ICU.

#include <cstddef>
#include <string_view>

#include "topiccomment/text/icu.hpp"

namespace topiccomment::detail {

inline constexpr std::size_t syllable_bytes = 3;

/// Many particles have one form after a vowel and another after a consonant. Some also end many
/// nouns of two syllables, as 도 ends 정도, and only `eager` takes them to follow one syllable.
inline bool is_particle(std::string_view noun, std::string_view ending, bool eager) {
  if (ascii::is_one_of(ending, {"에", "들", "에서", "에게", "한테", "께서", "까지", "부터", "처럼",
                                "보다", "마다", "조차", "로서", "로써", "에게서", "입니다"}))
    return true;
  const bool long_enough = eager || noun.size() > syllable_bytes;
  if (long_enough && ascii::is_one_of(ending, {"의", "도", "로", "만"})) return true;
  const UChar32 last = to_utf16(noun.substr(noun.size() - syllable_bytes)).char32At(0);
  if (u_getIntPropertyValue(last, UCHAR_HANGUL_SYLLABLE_TYPE) == U_HST_LV_SYLLABLE)
    return ascii::is_one_of(ending, {"는", "가", "를", "와", "예요"}) ||
           (long_enough && ending == "랑");
  return ascii::is_one_of(ending, {"은", "이", "을", "으로", "이다", "이나", "이랑", "이에요",
                                   "으로서", "으로써"}) ||
         (long_enough && ending == "과");
}

/// Takes particles off, longest first, for as long as there are any. A noun that only seems to end
/// in one is then cut alike with and without them.
inline std::string_view without_particles(std::string_view word, bool eager) {
  constexpr std::size_t longest = 3 * syllable_bytes;
  const unsigned char lead = ascii::lead_at(word, word.size() - 1);
  if (lead < 0xea || lead > 0xed) return word;  // no Hangul
  for (std::size_t size = longest; size > 0;) {
    const std::size_t cut = word.size() - size;
    const bool found = word.size() >= size + syllable_bytes &&
                       is_particle(word.substr(0, cut), word.substr(cut), eager);
    if (found) word.remove_suffix(size);
    size = found ? longest : size - syllable_bytes;
  }
  return word;
}

}  // namespace topiccomment::detail
