#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/core/passage.hpp"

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

}  // namespace topiccomment
