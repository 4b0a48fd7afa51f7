#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/core/error.hpp"

#ifdef TOPICCOMMENT_HAS_UNICODE
#include "topiccomment/text/unicode_words.hpp"
#endif

namespace topiccomment {

enum class TokenizerKind {
  unicode,     ///< ICU: NFKC case folding, word breaks, Chinese segmentation.
  whitespace,  ///< For text that is already split into words. It changes nothing in them.
};

struct TokenizerSettings {
  TokenizerKind kind = TokenizerKind::unicode;
  std::string stemmer{};  ///< A Snowball language such as "english", or empty for none.
};

/// Splits UTF-8 text into words, and words into stems. One thread at a time.
class Tokenizer {
 public:
  static constexpr std::size_t most_bytes = std::size_t{64} << 20;

  /// Throws ArgumentError for an unknown stemmer, or for what this build leaves out.
  explicit Tokenizer(const TokenizerSettings& settings) {
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (settings.kind == TokenizerKind::unicode) unicode_.emplace();
    if (!settings.stemmer.empty()) stemmer_.emplace(settings.stemmer);
#else
    detail::require(settings.kind == TokenizerKind::whitespace && settings.stemmer.empty(),
                    "this program was built without ICU and Snowball (topiccomment::unicode), so "
                    "it has only the whitespace tokenizer and no stemmer");
#endif
  }

  /// Calls `take` with each word, valid during that call. Throws InputError past `most_bytes`.
  template <std::invocable<std::string_view> Take>
  void for_each_word(std::string_view text, const Take& take) {
    detail::require<InputError>(text.size() <= most_bytes, "a text of ", text.size(),
                                " bytes is over the limit of 64 MiB");
    if (text.empty()) return;
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (unicode_) return unicode_->for_each(text, take);
#endif
    constexpr std::string_view spaces = " \t\n\v\f\r";
    for (std::size_t start = text.find_first_not_of(spaces); start != std::string_view::npos;) {
      const std::size_t end = text.find_first_of(spaces, start);
      take(text.substr(start, end - start));
      start = text.find_first_not_of(spaces, end);
    }
  }

  std::vector<std::string> words(std::string_view text) {
    std::vector<std::string> all;
    for_each_word(text, [&](std::string_view word) { all.emplace_back(word); });
    return all;
  }

  /// The word itself if there is no stemmer. Valid until the next call.
  std::string_view stem(std::string_view word) {
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (stemmer_) return (*stemmer_)(word);
#endif
    return word;
  }

 private:
#ifdef TOPICCOMMENT_HAS_UNICODE
  std::optional<detail::UnicodeWords> unicode_;
  std::optional<detail::Stemmer> stemmer_;
#endif
};

}  // namespace topiccomment
