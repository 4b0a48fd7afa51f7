#pragma once

#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "topiccomment/io/read_records.hpp"

namespace topiccomment {

/// Gathers records for training or evaluation, and keeps each article with the comments inside it.
class CorpusBuilder {
 public:
  /// An article with the id and the text of an earlier one is that article.
  void add(Record record) {
    const std::size_t owner = record.article ? place(std::move(*record.article)) : 0;
    for (Comment& comment : record.comments) {
      if (record.article) nested_.emplace_back(corpus_.comments.size(), owner);
      corpus_.comments.push_back(std::move(comment));
    }
  }

  /// An article whose id is missing or shared gets one that no article_id names.
  Corpus finish() && {
    for (std::size_t a = 0; a < corpus_.articles.size(); ++a) {
      std::string& id = corpus_.articles[a].id;
      if (id.empty() || by_id_.at(id).shared) id = detail::join('\n', a);
    }
    for (const auto& [comment, article] : nested_)
      corpus_.comments[comment].article_id = corpus_.articles[article].id;
    return std::move(corpus_);
  }

 private:
  struct IdUse {
    std::size_t article;
    bool shared = false;
  };

  std::size_t place(Article article) {
    const std::size_t next = corpus_.articles.size();
    if (!article.id.empty()) {
      IdUse& use = by_id_.try_emplace(article.id, IdUse{next}).first->second;
      if (use.article != next && corpus_.articles[use.article] == article) return use.article;
      use.shared = use.article != next;
    }
    corpus_.articles.push_back(std::move(article));
    return next;
  }

  Corpus corpus_;
  std::unordered_map<std::string, IdUse> by_id_;
  std::vector<std::pair<std::size_t, std::size_t>> nested_;  ///< A comment, and its article.
};

/// All the articles and comments of a file or folder. Throws as read_records does.
inline Corpus read_corpus(const std::filesystem::path& path, const ReadOptions& options = {}) {
  CorpusBuilder corpus;
  read_records(
      path, [&](Record record) { corpus.add(std::move(record)); }, options);
  return std::move(corpus).finish();
}

}  // namespace topiccomment
