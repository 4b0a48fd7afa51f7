#pragma once

// Korean writes a noun and its particles as one word, and neither ICU nor Snowball parts them.
// Needs ICU.

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "topiccomment/text/icu.hpp"

namespace topiccomment::detail {

struct KoreanParticle {
  enum class After { anything, vowel, consonant };

  std::string_view text;
  After after = After::anything;
  bool doubtful = false;  ///< It also ends many nouns of two syllables, as 도 ends 정도.
};

/// Longest first.
inline constexpr auto korean_particles = [] {
  constexpr auto anything = KoreanParticle::After::anything;
  constexpr auto vowel = KoreanParticle::After::vowel;
  constexpr auto consonant = KoreanParticle::After::consonant;
  return std::to_array<KoreanParticle>({{"입니다"},
                                        {"이에요", consonant},
                                        {"에게서"},
                                        {"으로서", consonant},
                                        {"으로써", consonant},
                                        {"로서"},
                                        {"로써"},
                                        {"에서"},
                                        {"에게"},
                                        {"한테"},
                                        {"께서"},
                                        {"까지"},
                                        {"부터"},
                                        {"처럼"},
                                        {"보다"},
                                        {"마다"},
                                        {"조차"},
                                        {"예요", vowel},
                                        {"으로", consonant},
                                        {"이다", consonant},
                                        {"이나", consonant},
                                        {"이랑", consonant},
                                        {"에"},
                                        {"들"},
                                        {"은", consonant},
                                        {"는", vowel},
                                        {"이", consonant},
                                        {"가", vowel},
                                        {"을", consonant},
                                        {"를", vowel},
                                        {"와", vowel},
                                        {"랑", vowel, true},
                                        {"과", consonant, true},
                                        {"의", anything, true},
                                        {"도", anything, true},
                                        {"로", anything, true},
                                        {"만", anything, true}});
}();

/// Takes particles off for as long as there are any, so that a noun which only seems to end in one
/// is cut alike with and without them. Only `eager` leaves one syllable before a doubtful particle.
inline std::string_view without_particles(std::string_view word, bool eager) {
  constexpr std::size_t syllable = 3;  // bytes
  const unsigned char lead = ascii::lead_at(word, word.size() - 1);
  if (lead < 0xea || lead > 0xed) return word;
  const auto ends_word = [&](const KoreanParticle& particle) {
    const std::size_t fewest = particle.doubtful && !eager ? 2 * syllable : syllable;
    if (word.size() < particle.text.size() + fewest || !word.ends_with(particle.text)) return false;
    const UChar32 last =
        to_utf16(word.substr(word.size() - particle.text.size() - syllable, syllable)).char32At(0);
    const bool open = u_getIntPropertyValue(last, UCHAR_HANGUL_SYLLABLE_TYPE) == U_HST_LV_SYLLABLE;
    return particle.after !=
           (open ? KoreanParticle::After::consonant : KoreanParticle::After::vowel);
  };
  for (;;) {
    const auto particle = std::ranges::find_if(korean_particles, ends_word);
    if (particle == korean_particles.end()) return word;
    word.remove_suffix(particle->text.size());
  }
}

}  // namespace topiccomment::detail
