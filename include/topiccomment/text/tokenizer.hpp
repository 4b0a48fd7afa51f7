#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/passage.hpp"
#include "topiccomment/text/addresses.hpp"
#include "topiccomment/text/apostrophes.hpp"
#include "topiccomment/text/ascii.hpp"
#include "topiccomment/text/plain_words.hpp"
#include "topiccomment/text/tokenizer_settings.hpp"

#ifdef TOPICCOMMENT_HAS_UNICODE
#include "topiccomment/text/first_rules.hpp"
#include "topiccomment/text/stemmer.hpp"
#include "topiccomment/text/unicode_words.hpp"
#endif

namespace topiccomment {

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
    if (text.body[i] != ' ' || !ascii::is_letter(text.body[i - 1]) ||
        !ascii::is_letter(text.body[i + 1]))
      continue;
    pieces.push_back({text.title, text.body.substr(0, i)});
    text = {.body = text.body.substr(i)};
    i = piece_bytes;
  }
  pieces.push_back(text);
  return pieces;
}

#ifdef TOPICCOMMENT_HAS_UNICODE
inline constexpr bool has_unicode = true;
#else
inline constexpr bool has_unicode = false;
#endif

/// Throws ArgumentError for what this build leaves out.
inline void require_available(const TokenizerSettings& settings) {
  require(has_unicode || (settings.kind == TokenizerKind::whitespace && settings.stemmer.empty()),
          "this program was built without ICU and Snowball (topiccomment::unicode), so "
          "it has only the whitespace tokenizer and no stemmer");
}

}  // namespace detail

/// Splits UTF-8 text into words, and words into stems. One thread at a time.
class Tokenizer {
 public:
  static constexpr std::size_t max_bytes = detail::longest_text;  ///< 64 MiB

  /// Throws ArgumentError for an unknown stemmer, or for what this build leaves out.
  explicit Tokenizer(const TokenizerSettings& settings)
      : keeps_addresses_(settings.rules == WordRules::first),
        knows_grammar_(settings.kind == TokenizerKind::unicode && !keeps_addresses_) {
    detail::require_available(settings);
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (knows_grammar_) {
      unicode_.emplace();
    } else if (settings.kind == TokenizerKind::unicode) {
      first_rules_.emplace();
    }
    stemmer_.emplace(settings.stemmer, !knows_grammar_);
#endif
  }

  /// Calls `take` with each word, valid during that call. Throws InputError past `max_bytes`.
  template <std::invocable<std::string_view> Take>
  void for_each_word(std::string_view text, const Take& take) {
    detail::require_short(text);
    if (keeps_addresses_) return split(text, take);
    detail::for_each_outside_addresses(text, [&](std::string_view part) { split(part, take); });
  }

  std::vector<std::string> words(std::string_view text) {
    std::vector<std::string> all;
    for_each_word(text, [&](std::string_view word) { all.emplace_back(word); });
    return all;
  }

  /// The term that one of those words stands for. Valid until the next call.
  std::string_view stem(std::string_view word) {
#ifdef TOPICCOMMENT_HAS_UNICODE
    word = stemmer_->stem(word);
#endif
    return word;
  }

  /// Another term that should find the word, such as the stem of its spelling with no accents where
  /// that differs. Few words have one. Valid until the next call.
  std::optional<std::string_view> second_stem([[maybe_unused]] std::string_view word) {
#ifdef TOPICCOMMENT_HAS_UNICODE
    return stemmer_->second_stem(word);
#else
    return std::nullopt;
#endif
  }

  /// What to look for among stop words besides the word itself: "who" for "who'd".
  std::string_view uncontracted(std::string_view word) const {
    return knows_grammar_ ? detail::uncontracted(word) : word;
  }

 private:
  template <std::invocable<std::string_view> Take>
  void split(std::string_view text, const Take& take) {
#ifdef TOPICCOMMENT_HAS_UNICODE
    if (unicode_) return unicode_->for_each(text, take);
    if (first_rules_) return first_rules_->for_each(text, take);
#endif
    detail::split_at_spaces(text, take);
  }

  bool keeps_addresses_;
  bool knows_grammar_;
#ifdef TOPICCOMMENT_HAS_UNICODE
  std::optional<detail::UnicodeWords> unicode_;
  std::optional<detail::FirstRuleWords> first_rules_;
  std::optional<detail::Stemmer> stemmer_;
#endif
};

}  // namespace topiccomment
