#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "topiccomment/io/read_records.hpp"

namespace topiccomment {

/// Gathers records for training or evaluation, and keeps each article with the comments inside it.
class CorpusBuilder {
 public:
  CorpusBuilder() = default;
  CorpusBuilder(CorpusBuilder&&) = default;  // a copy's names would point into this one
  CorpusBuilder& operator=(CorpusBuilder&&) = default;
  /// An article with the id and the text of an earlier one is that article, and gives it any
  /// links, url and vector that it lacks.
  void add(Record record) {
    Name name;
    if (record.article) {
      const std::size_t next = articles_;
      name = meet(*record.article);
      if (name.article == next) {
        names_.push_back(name);
        corpus_.articles.push_back(std::move(*record.article));
      } else if (Article* earlier = held(name)) {
        merge(std::move(*record.article), *earlier);
      }
    }
    for (Comment& comment : record.comments) {
      if (record.article) nested_.emplace_back(corpus_.comments.size(), name);
      corpus_.comments.push_back(std::move(comment));
    }
  }

  /// For a record in another rank's share of the corpus. It keeps no text, but makes the ranks
  /// agree on ids.
  void pass_over(const Record& record) {
    if (record.article) meet(*record.article);
  }

  /// An article whose id is missing or shared gets one that no article_id names.
  Corpus finish() && {
    for (std::size_t a = 0; a < names_.size(); ++a) corpus_.articles[a].id = names_[a].id();
    for (const auto& [comment, name] : nested_) corpus_.comments[comment].article_id = name.id();
    return std::move(corpus_);
  }

 private:
  struct IdUse {
    std::size_t article;
    std::uint64_t text_key;
    bool shared = false;
  };

  /// What an article will be called, which is known only once all have been met.
  struct Name {
    std::size_t article = 0;  ///< Its position in the whole corpus.
    const std::pair<const std::string, IdUse>* use = nullptr;

    std::string id() const {
      return use == nullptr || use->second.shared ? '\n' + std::to_string(article) : use->first;
    }
  };

  /// Null if it is in another rank's share.
  Article* held(const Name& name) {
    const auto found = std::ranges::lower_bound(names_, name.article, {}, &Name::article);
    if (found == names_.end() || found->article != name.article) return nullptr;
    return &corpus_.articles[static_cast<std::size_t>(found - names_.begin())];
  }

  static void merge(Article again, Article& earlier) {
    if (earlier.url.empty()) earlier.url = std::move(again.url);
    if (earlier.vector.empty()) earlier.vector = std::move(again.vector);
    std::set<std::string> known(earlier.linked.begin(), earlier.linked.end());
    for (std::string& id : again.linked) {
      if (known.insert(id).second) earlier.linked.push_back(std::move(id));
    }
  }

  Name meet(const Article& article) {
    if (article.id.empty()) return {articles_++};
    const std::uint64_t key = 3 * detail::term_key(article.title) + detail::term_key(article.body);
    const auto [use, is_new] = by_id_.try_emplace(article.id, IdUse{articles_, key});
    if (!is_new && use->second.text_key == key) return {use->second.article, &*use};
    use->second.shared = !is_new;
    return {articles_++, &*use};
  }

  Corpus corpus_;
  std::size_t articles_ = 0;
  std::unordered_map<std::string, IdUse> by_id_;
  std::vector<Name> names_;                           ///< Of the articles kept.
  std::vector<std::pair<std::size_t, Name>> nested_;  ///< A comment, and its article.
};

/// All the articles and comments of a file or folder. Throws as read_records does.
inline Corpus read_corpus(const std::filesystem::path& path, const ReadOptions& options = {}) {
  CorpusBuilder corpus;
  read_records(
      path, [&](Record record) { corpus.add(std::move(record)); }, options);
  return std::move(corpus).finish();
}

}  // namespace topiccomment
