#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/passage.hpp"
#include "topiccomment/text/plain_words.hpp"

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

namespace detail {

inline constexpr std::string_view ascii_spaces = " \t\n\v\f\r";

template <std::invocable<std::string_view> Take>
void split_at_spaces(std::string_view text, const Take& take) {
  for (std::size_t start = text.find_first_not_of(ascii_spaces); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(ascii_spaces, start);
    take(text.substr(start, end - start));
    start = text.find_first_not_of(ascii_spaces, end);
  }
}

inline constexpr std::size_t longest_text = std::size_t{64} << 20;

inline void require_short(std::string_view text) {
  require<InputError>(text.size() <= longest_text, "a text of ", text.size(),
                      " bytes is over the limit of 64 MiB");
}

/// Pieces of about 2 KB with the same words. Every tokeniser breaks at a space between two ASCII
/// letters, whatever stands around them. Throws InputError past `longest_text`.
inline std::vector<Passage> cut_between_words(Passage text) {
  constexpr std::size_t piece_bytes = 2048;
  require_short(text.body);
  std::vector<Passage> pieces;
  for (std::size_t i = piece_bytes; i + piece_bytes / 2 < text.body.size(); ++i) {
    if (text.body[i] != ' ' || ascii_kind(text.body[i - 1]) != Ascii::letter ||
        ascii_kind(text.body[i + 1]) != Ascii::letter)
      continue;
    pieces.push_back({text.title, text.body.substr(0, i)});
    text = {.body = text.body.substr(i)};
    i = piece_bytes;
  }
  pieces.push_back(text);
  return pieces;
}

/// Throws ArgumentError for what this build leaves out.
inline void require_available([[maybe_unused]] const TokenizerSettings& settings) {
#ifndef TOPICCOMMENT_HAS_UNICODE
  require(settings.kind == TokenizerKind::whitespace && settings.stemmer.empty(),
          "this program was built without ICU and Snowball (topiccomment::unicode), so "
          "it has only the whitespace tokenizer and no stemmer");
#endif
}

}  // namespace detail

/// Splits UTF-8 text into words, and words into stems. One thread at a time.
class Tokenizer {
 public:
  static constexpr std::size_t max_bytes = detail::longest_text;  ///< 64 MiB

  /// Throws ArgumentError for an unknown stemmer, or for what this build leaves out.
  explicit Tokenizer(const TokenizerSettings& settings) {
    detail::require_available(settings);
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (settings.kind == TokenizerKind::unicode) unicode_.emplace();
    if (!settings.stemmer.empty()) stemmer_.emplace(settings.stemmer);
#endif
  }

  /// Calls `take` with each word, valid during that call. Throws InputError past `max_bytes`.
  template <std::invocable<std::string_view> Take>
  void for_each_word(std::string_view text, const Take& take) {
    detail::require_short(text);
    if (text.empty()) return;
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (unicode_) return unicode_->for_each(text, take);
#endif
    detail::split_at_spaces(text, take);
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
