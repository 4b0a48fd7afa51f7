#pragma once

// Reading a site's input for an index, as the program's `add` does.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/commenter/comment_rules.hpp"
#include "topiccomment/commenter/update.hpp"
#include "topiccomment/io/bare_articles.hpp"
#include "topiccomment/io/read_records.hpp"

namespace topiccomment {

/// Throws InputError for what may be a comment that was read as an article. Added to an index, it
/// would replace the article that has its id.
inline void require_no_doubt(const Record& record) {
  detail::require<InputError>(
      !record.names_another, "'", record.id,
      R"(' has a "title" or "body", and so would replace the article with that id, but its "article_id" names another; )",
      "for a comment pass ", Option{"ReadOptions::fields", "", "title"}, " or ",
      Option{"ReadOptions::fields", "body", "text"}, ", and for an article ",
      Option{"ReadOptions::fields", "", "article_id"});
}

/// `options` for an index. They name an article that has no id, and tell of each comment and
/// article that the input marks as spam, unapproved or deleted, under its id in the index.
inline ReadOptions for_index(ReadOptions options,
                             const std::function<void(const Comment&)>& on_withheld_comment,
                             const std::function<void(const std::string&)>& on_withheld_article) {
  options.name_article = [](const Article& article) { return checksum_id(article); };
  options.on_withheld = [on_withheld_comment](Comment comment) {
    comment.id = index_id(comment);
    on_withheld_comment(comment);
  };
  options.on_withheld_article = on_withheld_article;
  return options;
}

/// Gathers records into an Update. Where an input both shows and withholds one, the later counts.
class UpdateBuilder {
 public:
  void add(Record record) {
    if (record.article) shown_.articles.push_back(std::move(*record.article));
    for (Comment& comment : record.comments) shown_.comments.push_back(std::move(comment));
  }
  void withhold_article(const std::string& id) { articles_[id] = shown_.articles.size(); }
  void withhold_comment(const std::string& id) { comments_[id] = shown_.comments.size(); }

  Update finish() && {
    Update update;
    sift(shown_.articles, articles_, update.articles, update.withheld_articles);
    sift(shown_.comments, comments_, update.comments, update.withheld_comments);
    return update;
  }

 private:
  /// For each withheld id, how many had been shown by then.
  using Moments = std::map<std::string, std::size_t>;

  template <detail::ArticleOrComment Item>
  static void sift(std::vector<Item>& shown, const Moments& moments, std::vector<Item>& kept,
                   std::vector<std::string>& withheld) {
    for (const auto& entry : moments) withheld.push_back(entry.first);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const auto found = moments.empty() ? moments.end() : moments.find(index_id(shown[i]));
      if (found == moments.end() || i >= found->second) kept.push_back(std::move(shown[i]));
    }
  }

  Corpus shown_;
  Moments articles_;
  Moments comments_;
};

/// What a file or folder says of a site, for Commenter::add. Throws as read_records does, and as
/// require_no_doubt.
inline Update read_update(const std::filesystem::path& path, const ReadOptions& options = {}) {
  UpdateBuilder update;
  BareArticles bare(true);
  const auto take = [&](Record record) {
    require_no_doubt(record);
    bare.notice(record);
    update.add(std::move(record));
  };
  read_records(path, take,
               for_index(
                   options, [&](const Comment& comment) { update.withhold_comment(comment.id); },
                   [&](const std::string& id) { update.withhold_article(id); }));
  bare.warn(options.on_warning);
  return std::move(update).finish();
}

}  // namespace topiccomment
