#pragma once

// An index's articles. Each is stored as a comment is, in segments of their own that nothing
// searches, and so they are found by id, replaced, merged and erased by the same code.

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/index/part_list.hpp"

namespace topiccomment::detail {

/// Reading throws FileError.
class StoredArticles : public PartList {
 public:
  /// Puts them last, in place of any with their ids, which must differ.
  void add(std::vector<Article> articles, const FileStore& store) {
    if (articles.empty()) return;
    SegmentRows rows(store);
    rows.scored.add({std::vector<TermVector>(articles.size()), Matrix<float>(articles.size(), 0)});
    for (Article& article : articles) {
      rows.add({.id = std::move(article.id),
                .text = std::move(article.body),
                .url = std::move(article.url),
                .fields = {{"title", std::move(article.title)}},
                .vector = std::move(article.vector)});
    }
    ThreadPool caller(1);
    append({{std::move(rows).finish(caller)}});
  }

  std::optional<Article> article(std::string_view id) const {
    std::optional<Comment> row = comment(id);
    return row ? std::optional(to_article(std::move(*row))) : std::nullopt;
  }

  /// Its title and url alone, which are empty if it is not held.
  Article heading(std::string_view id) const {
    const std::optional<Place> place = find(id);
    if (!place) return {};
    const auto [columns, row] = parts[place->part].comments.place(place->row);
    return {.title = columns.fields(row)["title"],
            .url = std::string(columns.extra(Extra::url, row))};
  }

  /// The one that comes at `position`, which is below the size.
  Article at(std::size_t position) const {
    auto part = parts.begin();
    for (; position >= part->size(); ++part) position -= part->size();
    for (const std::size_t removed : part->removed) position += removed <= position;
    return to_article(part->comments.comment(position));
  }

  template <std::invocable<Article> Take>
  void for_each(const Take& take) const {
    for (const IndexPart& part : parts)
      part.for_each_comment([&](std::size_t, Comment row) { take(to_article(std::move(row))); });
  }

 private:
  static Article to_article(Comment row) {
    return {std::move(row.fields["title"]), std::move(row.text), std::move(row.id),
            std::move(row.url), std::move(row.vector)};
  }
};

}  // namespace topiccomment::detail
