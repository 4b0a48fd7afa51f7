#pragma once

// What stands for an article in the segments of its comments.

#include <cstdint>
#include <string_view>

#include "topiccomment/core/score/query.hpp"
#include "topiccomment/text/document.hpp"
#include "topiccomment/text/tokens.hpp"

namespace topiccomment::detail {

inline std::uint64_t thread_key(std::string_view article_id) {
  return article_id.empty() ? no_thread : term_key(article_id) | 1;
}

/// Of its title and body, and never 0.
inline std::uint64_t article_version(const Article& article) {
  return (3 * term_key(article.title) + term_key(article.body)) | 1;
}

}  // namespace topiccomment::detail
