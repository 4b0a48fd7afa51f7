#pragma once

#include <algorithm>
#include <concepts>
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
#include "topiccomment/text/passages.hpp"
#include "topiccomment/text/token_table.hpp"
#include "topiccomment/text/tokenizer.hpp"

namespace topiccomment {
namespace detail {

struct StringHash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// A map that is searched by string_view with no copy.
template <std::movable Value>
using StringMap = std::unordered_map<std::string, Value, StringHash, std::equal_to<>>;

/// How many documents a thread takes at a time.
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
        documents_(documents),
        by_word_(stop_words_.size() + terms_.size()),
        by_stem_(terms_.size()) {
    for (const std::string& word : stop_words_) by_word_.add(detail::term_key(word), {}, true);
    for (std::uint32_t id = 0; id < terms_.size(); ++id) {
      const detail::Token token{detail::term_key(terms_[id].stem), id};
      by_word_.add(detail::term_key(terms_[id].word), token);
      by_stem_.add(token.key, token);
    }
  }

  const TokenizerSettings& tokenizer() const { return tokenizer_; }
  const std::vector<std::string>& stop_words() const { return stop_words_; }
  const std::vector<Term>& terms() const { return terms_; }
  std::size_t size() const { return terms_.size(); }
  std::size_t documents() const { return documents_; }

  /// A word's position in `terms`, which is its column in `count`. It is read as any text is, so
  /// "Dogs" may find "dog". Nothing for a stop word, an unknown one, or several words.
  std::optional<std::uint32_t> term_id(std::string_view word) const {
    // Making a tokeniser is slow, and a term's commonest spelling needs none.
    if (const auto& known = by_word_.find(detail::term_key(word)); known.used && !known.stop_word)
      return known.column;
    Tokenizer tokenizer(tokenizer_);
    const std::vector<std::string> words = tokenizer.words(word);
    const auto token = words.size() == 1 ? find(words.front(), tokenizer) : std::nullopt;
    if (!token || !token->in_vocabulary()) return std::nullopt;
    return token->column;
  }

  /// documents x terms. A document with no known word gets an empty row.
  template <Device D>
  SparseMatrix<float> count(const D& device, std::span<const std::string_view> documents) const {
    return detail::count_words(tokenize(device.host_threads(), detail::passages_of(documents)),
                               size());
  }

  /// Every word but the stop words, in the vocabulary or not.
  std::vector<detail::TokenizedText> tokenize(detail::ThreadPool& threads,
                                              std::span<const detail::Passage> documents) const {
    if (documents.size() != 1) return tokenize_each(threads, documents, detail::texts_a_tile);
    // The threads would otherwise wait for a lone article.
    auto pieces = tokenize_each(threads, detail::cut_between_words(documents.front()), 1);
    std::vector<detail::Token>& tokens = pieces.front().tokens;
    for (const detail::TokenizedText& piece : std::span(pieces).subspan(1))
      tokens.insert(tokens.end(), piece.tokens.begin(), piece.tokens.end());
    pieces.resize(1);
    return pieces;
  }

  /// Calls `take` with each token of `text` and its word. `tokenizer` must have this vocabulary's
  /// settings.
  template <std::invocable<detail::Token, std::string_view> Take>
  void for_each_token(std::string_view text, Tokenizer& tokenizer, const Take& take) const {
    tokenizer.for_each_word(text, [&](std::string_view word) {
      const auto token = find(word, tokenizer);
      if (!token) return;
      take(*token, word);
      if (const auto second = tokenizer.second_stem(word))
        take(detail::Token{detail::term_key(*second), detail::Token::no_column, true}, word);
    });
  }

 private:
  /// Nothing for a stop word.
  std::optional<detail::Token> find(std::string_view word, Tokenizer& tokenizer) const {
    if (const auto& known = by_word_.find(detail::term_key(word)); known.used) {
      if (known.stop_word) return std::nullopt;
      return detail::Token{known.token_key, known.column};
    }
    if (const std::string_view first = tokenizer.uncontracted(word);
        first != word && by_word_.find(detail::term_key(first)).stop_word)
      return std::nullopt;
    const std::uint64_t key = detail::term_key(tokenizer.stem(word));
    const auto& known = by_stem_.find(key);
    return detail::Token{key, known.used ? known.column : detail::Token::no_column};
  }

  std::vector<detail::TokenizedText> tokenize_each(detail::ThreadPool& threads,
                                                   std::span<const detail::Passage> documents,
                                                   std::size_t tile_size) const {
    std::vector<detail::TokenizedText> result(documents.size());
    std::vector<std::optional<Tokenizer>> tokenizers(threads.threads());
    threads.for_tiles(documents.size(), tile_size, [&](detail::Tile tile) {
      std::optional<Tokenizer>& own = tokenizers[tile.worker];
      Tokenizer& tokenizer = own ? *own : own.emplace(tokenizer_);
      std::vector<detail::Token> tokens;
      const auto add = [&](detail::Token token, std::string_view /*word*/) {
        tokens.push_back(token);
      };
      for (std::size_t i = tile.begin; i < tile.end; ++i) {
        tokens.clear();
        for_each_token(documents[i].title, tokenizer, add);
        result[i].title_tokens = tokens.size();
        for_each_token(documents[i].body, tokenizer, add);
        result[i].tokens = tokens;
      }
    });
    return result;
  }

  TokenizerSettings tokenizer_;
  std::vector<std::string> stop_words_;
  std::vector<Term> terms_;
  std::size_t documents_;
  /// Stop words and commonest spellings: most words are settled here, without stemming.
  detail::TokenTable by_word_;
  detail::TokenTable by_stem_;
};

}  // namespace topiccomment
