#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <unordered_set>

#include "topiccomment/core/error.hpp"
#include "topiccomment/io/readers/record.hpp"

namespace topiccomment {

/// Counts articles with no comments, which are more likely comments whose fields were misread.
class BareArticles {
 public:
  /// If `expected`, an article may well come alone, and one with an id and a title is believed.
  explicit BareArticles(bool expected = false) : expected_(expected) {}

  void notice(const Record& record) {
    if (!record.article) return meet(record.comments.front().article_id, named_, bare_);
    if (!record.comments.empty()) return;
    any_ = true;
    const Article& article = *record.article;
    if (record.surely_article || (expected_ && !article.id.empty() && !article.title.empty())) {
      any_believed_ = true;
      return;
    }
    if (doubted_++ == 0) first_id_ = record.id;
    meet(article.id, bare_, named_);
  }

  void warn(const std::function<void(const Diagnostic&)>& on_warning) const {
    if (doubted_ == 0 || matched_ || !on_warning) return;
    on_warning(detail::compose(
        doubted_,
        R"( records have a "title" or "body", and so are articles, but no "comments"; the first has the id )",
        first_id_, ". If they are comments, pass ", Option{"ReadOptions::fields", "", "title"},
        " or ", Option{"ReadOptions::fields", "body", "text"}));
  }

  bool any() const { return any_; }
  bool any_believed() const { return any_believed_; }

 private:
  using Hashes = std::unordered_set<std::size_t>;

  /// One comment that names such an article shows that the input keeps the two apart.
  void meet(const std::string& id, Hashes& its_kind, const Hashes& other_kind) {
    if (matched_ || id.empty()) return;
    const std::size_t hash = std::hash<std::string>()(id);
    matched_ = other_kind.contains(hash);
    its_kind.insert(hash);
  }

  bool expected_;
  bool any_ = false;
  bool any_believed_ = false;
  bool matched_ = false;
  std::size_t doubted_ = 0;
  std::string first_id_;
  Hashes bare_;   ///< The ids of the doubted articles.
  Hashes named_;  ///< The lone comments' article ids.
};

}  // namespace topiccomment
