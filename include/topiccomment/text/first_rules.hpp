#pragma once

// WordRules::first. Models of release 0.1.0 and their indexes hold these words, so they must not
// change. Needs ICU.

#include <concepts>
#include <memory>
#include <string>
#include <string_view>

#include "topiccomment/text/icu.hpp"
#include "topiccomment/text/plain_words.hpp"

namespace topiccomment::detail {

/// Splits text into case-folded words by Unicode's rules alone. Plain English needs none of the
/// tables, and takes a short cut. One thread at a time.
class FirstRuleWords {
 public:
  template <std::invocable<std::string_view> Take>
  void for_each(std::string_view utf8, const Take& take) {
    split_by_difficulty(
        utf8, [&](std::string_view plain) { split_plain_words(plain, word_, take); },
        [&](std::string_view hard) { for_each_by_icu(hard, take); });
  }

  /// The same words with no short cut, which a test holds the short cut to.
  template <std::invocable<std::string_view> Take>
  void for_each_by_icu(std::string_view utf8, const Take& take) {
    while (!utf8.empty()) {
      normalize(case_folding(), to_utf16(take_window(utf8)), folded_);
      for_each_icu_word(*breaks_, folded_, [&](const icu::UnicodeString& word) {
        word_.clear();
        take(word.toUTF8String(word_));
      });
    }
  }

 private:
  std::unique_ptr<icu::BreakIterator> breaks_ = word_breaks();
  icu::UnicodeString folded_;
  std::string word_;
};

}  // namespace topiccomment::detail
