#pragma once

// Articles and comments as the rest of the library handles them.

#include <cstddef>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/text/ascii.hpp"
#include "topiccomment/text/document.hpp"
#include "topiccomment/text/tokens.hpp"

namespace topiccomment {

/// The article id of a conversation turn that has none, so that one prompt's responses share one.
inline std::string prompt_id(std::string_view prompt) {
  return detail::join("prompt-", detail::term_key(prompt));
}

namespace detail {

inline Passage passage_of(const Article& article) { return {article.title, article.body}; }
inline Passage passage_of(const Comment& comment) { return {.body = comment.text}; }
inline Passage passage_of(std::string_view text) { return {.body = text}; }

/// Views of articles, comments or plain texts.
template <std::ranges::range Texts>
std::vector<Passage> passages_of(const Texts& texts) {
  std::vector<Passage> passages;
  for (const auto& text : texts) passages.push_back(passage_of(text));
  return passages;
}

inline std::vector<Passage> passages_of(std::span<const Article> articles,
                                        std::span<const Comment> comments) {
  std::vector<Passage> passages = passages_of(articles);
  for (const Comment& comment : comments) passages.push_back(passage_of(comment));
  return passages;
}

inline constexpr std::size_t most_tags = 1000;  ///< Of a comment, and so of a record.
inline constexpr std::size_t most_vector_numbers = 4096;

inline std::string ascii_lower(std::string text) {
  for (char& c : text) c = ascii::lower(c);
  return text;
}

inline void require_new_id(bool is_new, const Comment& comment) {
  require<InputError>(is_new, "the comment id '", comment.id, "' is used twice");
}

}  // namespace detail
}  // namespace topiccomment
