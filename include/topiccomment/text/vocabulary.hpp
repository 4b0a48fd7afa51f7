#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "topiccomment/core/device.hpp"
#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/text/document.hpp"
#include "topiccomment/text/tokenizer.hpp"

namespace topiccomment {
namespace detail {

struct StringHash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// A map that is searched by string_view with no copy.
template <std::movable Value>
using StringMap = std::unordered_map<std::string, Value, StringHash, std::equal_to<>>;

/// How many texts a thread takes at a time.
inline constexpr std::size_t texts_a_tile = 64;

}  // namespace detail

/// One column of a bag of words.
struct Term {
  std::string stem;
  std::string word;           ///< Its commonest spelling, for people to read.
  std::size_t documents = 0;  ///< How many training documents hold it.

  friend bool operator==(const Term&, const Term&) = default;
};

/// Turns text into counts of known terms. Safe to use from many threads.
class Vocabulary {
 public:
  /// `documents` is the size of the corpus that the terms were counted in.
  Vocabulary(TokenizerSettings tokenizer, std::vector<std::string> stop_words,
             std::vector<Term> terms, std::size_t documents)
      : tokenizer_(std::move(tokenizer)),
        stop_words_(std::move(stop_words)),
        terms_(std::move(terms)),
        documents_(documents) {
    for (const std::string& word : stop_words_) by_word_.emplace(word, std::nullopt);
    for (std::uint32_t id = 0; id < terms_.size(); ++id) {
      const detail::Token token{detail::term_key(terms_[id].stem), id};
      by_word_.emplace(terms_[id].word, token);
      by_key_.emplace(token.key, id);
    }
  }

  const TokenizerSettings& tokenizer() const { return tokenizer_; }
  const std::vector<std::string>& stop_words() const { return stop_words_; }
  const std::vector<Term>& terms() const { return terms_; }
  std::size_t size() const { return terms_.size(); }
  std::size_t documents() const { return documents_; }

  /// texts x terms. A text with no known word gets an empty row.
  template <Device D>
  SparseMatrix<float> count(const D& device, std::span<const std::string_view> texts) const {
    return detail::count_words(tokenize(device.host_threads(), detail::passages_of(texts)), size());
  }

  /// Every word but the stop words, in the vocabulary or not.
  std::vector<detail::TokenizedText> tokenize(detail::ThreadPool& threads,
                                              std::span<const detail::Passage> texts) const {
    std::vector<detail::TokenizedText> result(texts.size());
    threads.for_tiles(texts.size(), detail::texts_a_tile, [&](detail::Tile tile) {
      Tokenizer tokenizer(tokenizer_);
      for (std::size_t i = tile.begin; i < tile.end; ++i) {
        const auto add = [&](std::string_view word) {
          if (const auto token = find(word, tokenizer)) result[i].tokens.push_back(*token);
        };
        tokenizer.for_each_word(texts[i].title, add);
        result[i].title_tokens = result[i].tokens.size();
        tokenizer.for_each_word(texts[i].body, add);
      }
    });
    return result;
  }

  /// Nothing for a stop word. `tokenizer` must have this vocabulary's settings.
  std::optional<detail::Token> find(std::string_view word, Tokenizer& tokenizer) const {
    if (const auto known = by_word_.find(word); known != by_word_.end()) return known->second;
    const std::uint64_t key = detail::term_key(tokenizer.stem(word));
    const auto known = by_key_.find(key);
    return detail::Token{key, known == by_key_.end() ? detail::Token::no_column : known->second};
  }

 private:
  TokenizerSettings tokenizer_;
  std::vector<std::string> stop_words_;
  std::vector<Term> terms_;
  std::size_t documents_;
  /// Stop words and commonest spellings: most words are settled here, without stemming.
  detail::StringMap<std::optional<detail::Token>> by_word_;
  std::unordered_map<std::uint64_t, std::uint32_t> by_key_;
};

}  // namespace topiccomment
