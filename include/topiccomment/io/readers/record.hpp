#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/text/document.hpp"

namespace topiccomment {

/// One line, row or file of input.
struct Record {
  std::string id{};  ///< If it has none, its file's name or its position from 1.
  bool numeric_id = false;
  /// Absent for a lone text, which is then the first entry of `comments`.
  std::optional<Article> article{};
  /// With ReadOptions::fill_ids, one inside an article that has no id gets the record's id, '#' and
  /// its position from 1. CorpusBuilder pairs them with the article.
  std::vector<Comment> comments{};
  /// Whether its format says that it is an article, so that having no comments is no sign of a
  /// slip.
  bool surely_article = false;
  /// Whether it is read as an article, though its article_id names another as a comment's would.
  bool names_another = false;
  /// With ReadOptions::keep_every_record, the "options" of a JSON record, as JSON: what a request
  /// asks for itself alone.
  std::string options{};

  /// The record as a query: its article, or else its lone text.
  Article as_article() const {
    if (article) return *article;
    const Comment& lone = comments.front();
    return {.body = lone.text, .id = lone.id.empty() ? "" : id, .vector = lone.vector};
  }

  friend bool operator==(const Record&, const Record&) = default;
};

struct ReadSummary {
  std::size_t records = 0;  ///< Skipped ones included.
  std::size_t blank_lines = 0;
  std::size_t nested_comments = 0;      ///< Those inside records, skipped ones included.
  std::size_t bad_nested_comments = 0;  ///< Skipped with no call of ReadOptions::on_bad_record.
};

}  // namespace topiccomment
