#pragma once

// Needs ICU and Snowball, which the target topiccomment::unicode links.

#include <libstemmer.h>

#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>

#include "topiccomment/core/error.hpp"
#include "topiccomment/text/apostrophes.hpp"
#include "topiccomment/text/folding.hpp"
#include "topiccomment/text/inflection.hpp"
#include "topiccomment/text/korean.hpp"

namespace topiccomment::detail {

/// A Snowball stemmer. One thread at a time.
class Snowball {
 public:
  /// Some stemmers take quadratic time, so a word of more bytes than this is its own stem.
  static constexpr std::size_t longest_word = 1024;

  /// With no language, every word is its own stem.
  explicit Snowball(const std::string& language) {
    if (language.empty()) return;
    stemmer_.reset(sb_stemmer_new(language.c_str(), "UTF_8"));
    require(stemmer_ != nullptr, "there is no Snowball stemmer named '", language, "'");
  }

  /// Valid until the next call.
  std::string_view operator()(std::string_view word) {
    if (!stemmer_ || word.size() > longest_word) return word;
    const sb_symbol* stem =
        sb_stemmer_stem(stemmer_.get(), reinterpret_cast<const sb_symbol*>(word.data()),
                        static_cast<int>(word.size()));
    if (stem == nullptr) throw std::bad_alloc();
    return {reinterpret_cast<const char*>(stem),
            static_cast<std::size_t>(sb_stemmer_length(stemmer_.get()))};
  }

 private:
  std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_{nullptr, sb_stemmer_delete};
};

/// From a folded word to its term. Results are valid until the next call. One thread at a time.
class Stemmer {
 public:
  /// With `only_snowball`, accents, suffixes and particles are left as they are.
  Stemmer(const std::string& language, bool only_snowball)
      : snowball_(language),
        only_snowball_(only_snowball),
        reads_accents_(!language.empty() && !is_english(language)) {}

  std::string_view stem(std::string_view word) {
    if (only_snowball_) return snowball_(word);
    word = without_particles(without_suffix(word), false);
    // French endings are known by their accents, and English knows no accented vowel.
    return reads_accents_ ? unaccented(snowball_(word), stem_) : snowball_(unaccented(word, stem_));
  }

  /// Another term that should find the word, if there is one. Spanish stems "información" to
  /// "inform" but leaves "informacion" whole, and 책의 may be a noun or 책 with a particle.
  std::optional<std::string_view> second_stem(std::string_view word) {
    if (only_snowball_ || (!reads_accents_ && ascii::is_ascii(ascii::at(word, word.size() - 1))))
      return std::nullopt;
    std::string_view other = without_particles(word, true);
    if (reads_accents_) other = unaccented(other, bare_word_);
    if (other == word) return std::nullopt;
    second_ = stem(other);
    if (second_ == stem(word)) return std::nullopt;
    return second_;
  }

 private:
  Snowball snowball_;
  bool only_snowball_;
  bool reads_accents_;
  std::string stem_;
  std::string bare_word_;
  std::string second_;
};

}  // namespace topiccomment::detail
