#pragma once

// Which comments and articles an index takes, and under what id.

#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>

#include "topiccomment/storage/checksum.hpp"
#include "topiccomment/text/passages.hpp"
#include "topiccomment/text/tokenizer.hpp"
#include "topiccomment/text/user_vectors.hpp"

namespace topiccomment {

/// The id under which an index holds a comment that has none: a checksum of its text, article_id
/// and date. It is the same in any input and at any place in it. Tags count only where there is no
/// article_id, since sites retag their articles.
inline std::string checksum_id(const Comment& comment) {
  std::string identity = comment.article_id + '\0' + comment.text;
  if (comment.date) identity += detail::join('\0', comment.date->time_since_epoch().count());
  for (const std::string& tag : comment.tags) {
    if (comment.article_id.empty()) identity.append("\0#", 2).append(tag);
  }
  return detail::hexadecimal(detail::checksum(identity));
}

/// An id for an article that has none: a checksum of its url, or else of its title and body.
template <std::same_as<Article> A>  // so that a call with braces means a comment
std::string checksum_id(const A& article) {
  const std::string identity =
      article.url.empty() ? article.title + '\0' + article.body : article.url;
  return detail::hexadecimal(detail::checksum(identity));
}

namespace detail {

inline void require_distinct_ids(std::span<const Comment> comments) {
  std::unordered_set<std::string_view> ids;
  for (const Comment& comment : comments) {
    require_new_id(comment.id.empty() || ids.insert(comment.id).second, comment);
  }
}

}  // namespace detail

/// The id that an index holds it under.
inline std::string index_id(const Article& article) { return article.id; }
inline std::string index_id(const Comment& comment) {
  return comment.id.empty() ? checksum_id(comment) : comment.id;
}

/// Whether its id is its `checksum_id`, or will be. Such a comment may come twice, and is held
/// once.
inline bool is_named_by_text(const Comment& comment) {
  return comment.id.empty() || comment.id == checksum_id(comment);
}

/// Throws InputError for a comment that an index does not take: one with over 64 MiB of text, with
/// over 1,000 tags, with a zero byte in a tag or a field, or with a vector that is too long or not
/// finite.
inline void require_storable(const Comment& comment) {
  using detail::most_tags;
  detail::require<InputError>(comment.text.size() <= Tokenizer::max_bytes, "comment '", comment.id,
                              "' is over the limit of 64 MiB");
  detail::require<InputError>(comment.tags.size() <= most_tags, "comment '", comment.id, "' has ",
                              comment.tags.size(), " tags, which is over the limit of ", most_tags);
  for (const std::string& tag : comment.tags) {
    detail::require<InputError>(tag.find('\0') == std::string::npos, "a tag of comment '",
                                comment.id, "' holds a zero byte");
  }
  for (const auto& [name, value] : comment.fields) {
    detail::require<InputError>((name + value).find('\0') == std::string::npos,
                                "a field of comment '", comment.id, "' holds a zero byte");
  }
  detail::require_vector(comment, 0);
}

/// Throws InputError for a repeated id or a bad vector, so that it need not come after minutes of
/// training.
inline void require_indexable(std::span<const Article> articles,
                              std::span<const Comment> comments) {
  detail::require_distinct_ids(comments);
  std::size_t length = 0;
  for (const Article& article : articles) length = detail::require_vector(article, length);
  for (const Comment& comment : comments) length = detail::require_vector(comment, length);
}

}  // namespace topiccomment
