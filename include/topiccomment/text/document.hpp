#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/text/ascii.hpp"
#include "topiccomment/text/tokens.hpp"

namespace topiccomment {

/// A moment, in whole seconds.
using Date = std::chrono::sys_seconds;

struct Article {
  std::string title{};
  std::string body{};
  std::string id{};  ///< Opaque. It is needed only to pair comments with the article.
  std::string url{};
  std::vector<float> vector{};        ///< Its embedding by an encoder of yours, if you have one.
  std::vector<std::string> linked{};  ///< The ids of related articles. Only evaluation reads them.

  /// What the model reads.
  std::string text() const { return detail::joined({title, body}); }

  friend bool operator==(const Article&, const Article&) = default;
};

struct Comment {
  std::string id{};  ///< Opaque, and unique in an index. If empty, an index uses `checksum_id`.
  std::string text{};
  bool numeric_id = false;          ///< The id was a JSON number, and is written back as one.
  std::string article_id{};         ///< The article that it answers, if that is known.
  bool generated = false;           ///< A machine wrote it.
  std::vector<std::string> tags{};  ///< Labels to filter by, such as a section.
  std::optional<Date> date{};
  /// The targets of links that its text has lost with its markup, one a line. Block lists read
  /// them.
  std::string links{};
  std::string author{};
  std::string url{};
  /// Whatever else should come back with it, by name. Each value is JSON, such as `12` or `"red"`.
  std::map<std::string, std::string> fields{};
  std::vector<float> vector{};  ///< As an article's, and by the same encoder.

  friend bool operator==(const Comment&, const Comment&) = default;
};

/// Articles and comments, paired or not.
struct Corpus {
  std::vector<Article> articles{};
  std::vector<Comment> comments{};
};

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
