#pragma once

#include <string>

#include "topiccomment/core/names.hpp"

namespace topiccomment {

enum class TokenizerKind {
  unicode,  ///< Folds case and accents, and finds words in any script; docs/data.md has the rules.
  whitespace,  ///< For text that is already split into words. It only drops addresses.
};

inline constexpr Names<TokenizerKind, 2> tokenizer_names{
    {{"unicode", TokenizerKind::unicode}, {"whitespace", TokenizerKind::whitespace}}};

/// A model keeps the rules that it was trained with, since its indexes hold their terms.
enum class WordRules {
  first = 1,   ///< Release 0.1.0's: ICU's word breaks as they come, with accents and addresses.
  second = 2,  ///< Those of docs/data.md.
};

struct TokenizerSettings {
  TokenizerKind kind = TokenizerKind::unicode;
  std::string stemmer{};  ///< A Snowball language such as "english", or empty for none.
  WordRules rules = WordRules::second;
};

}  // namespace topiccomment
