#pragma once

// Text once it is tokenised, which both the topic model and the inverted index start from.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/core/passage.hpp"
#include "topiccomment/core/sparse_matrix.hpp"

namespace topiccomment::detail {

/// Stands for a stem, so that a word needs no place in the vocabulary to be matched. It is the
/// 64-bit FNV-1a hash, and part of the file formats.
inline std::uint64_t term_key(std::string_view stem) {
  std::uint64_t key = 0xcbf29ce484222325ULL;
  for (const char byte : stem) key = (key ^ static_cast<unsigned char>(byte)) * 0x100000001b3ULL;
  return key;
}

/// A word that is not a stop word.
struct Token {
  static constexpr std::uint32_t no_column = std::numeric_limits<std::uint32_t>::max();

  std::uint64_t key;
  std::uint32_t column;
  bool second = false;  ///< The word before it again, by its second stem. It has no column.

  bool in_vocabulary() const { return column != no_column; }
};

struct TokenizedText {
  std::vector<Token> tokens;
  std::size_t title_tokens = 0;  ///< They come first.
  bool borrowed = false;         ///< It says nothing that its source article does not.

  bool has_known_word() const { return std::ranges::any_of(tokens, &Token::in_vocabulary); }
};

using Bag = std::vector<SparseMatrix<float>::Entry>;

/// documents x words: how often each document uses each word of the vocabulary.
inline SparseMatrix<float> count_words(std::span<const TokenizedText> documents,
                                       std::size_t words) {
  SparseMatrix<float> counts(words);
  std::vector<std::uint32_t> columns;
  Bag bag;
  for (const TokenizedText& document : documents) {
    columns.clear();
    for (const Token& token : document.tokens) {
      if (token.in_vocabulary()) columns.push_back(token.column);
    }
    std::sort(columns.begin(), columns.end());
    bag.clear();
    for (const std::uint32_t column : columns) {
      if (bag.empty() || bag.back().column != column) bag.push_back({column, 0});
      ++bag.back().value;
    }
    counts.add_row(bag);
  }
  return counts;
}

/// (documents x length) x words: each document's first known words, one a row, then empty rows.
inline SparseMatrix<float> one_hot_words(std::span<const TokenizedText> documents,
                                         std::size_t words, std::size_t length) {
  SparseMatrix<float> rows(words);
  for (const TokenizedText& document : documents) {
    const std::size_t end = rows.rows() + length;
    for (const Token& token : document.tokens) {
      const SparseMatrix<float>::Entry word{token.column, 1};
      if (token.in_vocabulary() && rows.rows() < end) rows.add_row({&word, 1});
    }
    while (rows.rows() < end) rows.add_row({});
  }
  return rows;
}

}  // namespace topiccomment::detail
