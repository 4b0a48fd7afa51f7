#pragma once

// Finds what a Removal names, and takes it out.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/commenter/comment_rules.hpp"
#include "topiccomment/commenter/removal.hpp"
#include "topiccomment/index/index_contents.hpp"
#include "topiccomment/text/passages.hpp"
#include "topiccomment/text/thread_key.hpp"

namespace topiccomment::detail {

using NameSet = std::set<std::string, std::less<>>;

/// Adds the comments of the articles to `ids`, and returns the articles that have some.
inline NameSet find_by_article(const PartList& comments, const std::vector<std::string>& articles,
                               std::vector<std::string>& ids) {
  std::set<std::uint64_t> threads;
  for (const std::string& id : articles) threads.insert(thread_key(id));
  threads.erase(no_thread);
  const auto wanted = [&](std::uint64_t thread, std::uint64_t) { return threads.contains(thread); };
  NameSet found;
  for (std::size_t p = 0; !threads.empty() && p < comments.parts.size(); ++p) {
    for (const std::size_t row : comments.parts[p].rows_of_threads(wanted)) {
      const auto [columns, place] = comments.parts[p].comments.place(row);
      ids.emplace_back(columns.id(place));
      found.emplace(columns.article_id(place));
    }
  }
  return found;
}

/// The same for authors, which takes reading every comment's.
inline NameSet find_by_author(const PartList& comments, const std::vector<std::string>& authors,
                              std::vector<std::string>& ids) {
  NameSet wanted(authors.begin(), authors.end());
  wanted.erase("");
  NameSet found;
  for (std::size_t p = 0; !wanted.empty() && p < comments.parts.size(); ++p) {
    const IndexPart& part = comments.parts[p];
    for (std::size_t row = 0; row < part.comments.rows(); ++row) {
      const auto [columns, place] = part.comments.place(row);
      const std::string_view author = columns.extra(Extra::author, place);
      if (!wanted.contains(author) || !part.holds(row)) continue;
      ids.emplace_back(columns.id(place));
      found.emplace(author);
    }
    part.comments.release_pages();
  }
  return found;
}

/// The sources of these comments whose ids we made up, as for a conversation's prompts.
inline std::vector<std::string> unnamed_sources(const IndexContents& contents,
                                                const std::vector<std::string>& ids) {
  NameSet sources;
  for (const std::string& id : ids) {
    const auto place = contents.articles.parts.empty() ? std::nullopt : contents.find(id);
    if (!place) continue;
    const auto [columns, row] = contents.parts[place->part].comments.place(place->row);
    sources.emplace(columns.article_id(row));
  }
  std::vector<std::string> unnamed;
  for (const std::string& id : sources) {
    const std::optional<Article> article = contents.articles.article(id);
    if (article && (id == prompt_id(article->body) || id == checksum_id(*article)))
      unnamed.push_back(id);
  }
  return unnamed;
}

/// Throws FileError.
inline RemovalSummary remove_from(IndexContents& contents, const Removal& removal) {
  std::vector<std::string> ids = removal.ids;
  const NameSet articles = find_by_article(contents, removal.articles, ids);
  const NameSet authors = find_by_author(contents, removal.authors, ids);
  const auto missing = [](const std::vector<std::string>& names, const auto& is_held) {
    std::vector<std::string> absent;
    NameSet seen;
    for (const std::string& name : names) {
      if (!is_held(name) && seen.insert(name).second) absent.push_back(name);
    }
    return absent;
  };
  RemovalSummary summary;
  summary.missing = {
      missing(removal.ids, [&](const std::string& id) { return contents.find(id).has_value(); }),
      missing(removal.articles,
              [&](const std::string& id) {
                return articles.contains(id) || contents.articles.find(id);
              }),
      missing(removal.authors, [&](const std::string& name) { return authors.contains(name); })};
  std::vector<std::string> unnamed = unnamed_sources(contents, ids);
  summary.comments = contents.remove(ids);
  // Nobody knows their ids to remove them by, so they go with their last comments.
  const NameSet still_answered = find_by_article(contents, unnamed, ids);
  std::erase_if(unnamed, [&](const std::string& id) { return still_answered.contains(id); });
  summary.articles = contents.articles.remove(removal.articles) + contents.articles.remove(unnamed);
  return summary;
}

}  // namespace topiccomment::detail
