#pragma once

// English Snowball also joins words that are only related, such as "well" and "wellness". That
// helps a search and harms a block list, so this tells the two cases apart.

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "topiccomment/text/ascii.hpp"

namespace topiccomment::detail {

inline bool is_english(std::string_view stemmer) {
  return ascii::is_one_of(stemmer, {"english", "en", "eng", "porter"});
}

/// Whether `word` is `base` with one of `endings`, spelled as in "hating", "spammed" or "bullies".
inline bool adds_ending(std::string_view base, std::string_view word,
                        std::initializer_list<std::string_view> endings) {
  const auto but_last = [](std::string_view text) { return text.substr(0, text.size() - 1); };
  return std::ranges::any_of(endings, [&](std::string_view ending) {
    if (word.size() <= ending.size() || !word.ends_with(ending)) return false;
    const std::string_view root = word.substr(0, word.size() - ending.size());
    if (root == base || (base.ends_with('e') && root == but_last(base))) return true;
    if (root.ends_with('i') && base.ends_with('y')) return but_last(root) == but_last(base);
    if (root.ends_with('y') && base.ends_with("ie"))
      return but_last(root) == but_last(but_last(base));
    return but_last(root) == base && base.ends_with(root.back());
  });
}

/// For two words with one stem. A plural also stands for its singular, but "evening" does not stand
/// for "even".
inline bool is_english_inflection(std::string_view entry, std::string_view word) {
  return adds_ending(entry, word, {"s", "es", "ed", "ing", "ings"}) ||
         adds_ending(word, entry, {"s", "es"});
}

}  // namespace topiccomment::detail
