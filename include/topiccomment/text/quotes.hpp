#pragma once

// What a comment takes from the article that it answers.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/text/tokens.hpp"

namespace topiccomment::detail {

/// An article's title and phrases. Quotes are found by their words, since few are marked.
class Quotable {
 public:
  explicit Quotable(const TokenizedText& article) {
    for (std::size_t i = 0; i < article.title_tokens; ++i) title_.push_back(article.tokens[i].key);
    for (const Phrase& phrase : phrases_of(article)) phrases_.push_back(phrase.hash);
    std::sort(title_.begin(), title_.end());
    std::sort(phrases_.begin(), phrases_.end());
  }

  /// Drops the tokens that the comment quotes. If it is all quotes, or little but the title's
  /// words, it keeps them and is marked as borrowed.
  void discount(TokenizedText& comment) const {
    std::vector<bool> quoted(comment.tokens.size());
    for (const auto [begin, end, hash] : phrases_of(comment)) {
      if (!std::ranges::binary_search(phrases_, hash)) continue;
      for (std::size_t i = begin; i < end; ++i) quoted[i] = true;
    }
    std::vector<Token> own;
    std::size_t from_title = 0;
    for (std::size_t i = 0; i < quoted.size(); ++i) {
      if (quoted[i]) continue;
      own.push_back(comment.tokens[i]);
      from_title += std::ranges::binary_search(title_, own.back().key);
    }
    comment.borrowed = 4 * from_title >= 3 * own.size();
    if (!own.empty()) comment.tokens = std::move(own);
  }

  std::size_t bytes() const { return sizeof(std::uint64_t) * (title_.size() + phrases_.size()); }

 private:
  /// Stop words aside. Three in a row are often just the name of the subject.
  static constexpr std::size_t phrase_words = 4;

  struct Phrase {
    std::size_t begin;
    std::size_t end;
    std::uint64_t hash;
  };

  static std::vector<Phrase> phrases_of(const TokenizedText& text) {
    std::vector<std::size_t> words;  // where each starts, and then their end
    for (std::size_t i = 0; i < text.tokens.size(); ++i) {
      if (!text.tokens[i].second) words.push_back(i);
    }
    words.push_back(text.tokens.size());
    std::vector<Phrase> phrases;
    for (std::size_t w = 0; w + phrase_words < words.size(); ++w) {
      std::uint64_t hash = 0;
      for (const std::size_t i : std::span(words).subspan(w, phrase_words))
        hash = (hash ^ text.tokens[i].key) * 0x9e3779b97f4a7c15ULL;
      phrases.push_back({words[w], words[w + phrase_words], hash});
    }
    return phrases;
  }

  std::vector<std::uint64_t> title_;
  std::vector<std::uint64_t> phrases_;
};

}  // namespace topiccomment::detail
