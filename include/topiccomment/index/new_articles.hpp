#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "topiccomment/index/stored_articles.hpp"

namespace topiccomment::detail {

/// The articles of one change to an index, in front of those that it has. Throws FileError.
class NewArticles {
 public:
  explicit NewArticles(FileStore store, StoredArticles older = {})
      : store_(std::move(store)), older_(std::move(older)) {}

  /// Exports repeat an article beside each comment, and often only its title. So one that comes
  /// again fills in what is known. An id that comes with two texts names neither, since its
  /// comments could be either's.
  ///
  /// Throws InputError for a body with no title in place of an older article that has one. That is
  /// more likely a comment with the same number.
  void add(Article article) {
    if (article.id.empty() || ambiguous_.contains(article.id)) return;
    const std::optional<Article> given = find_new(article.id);
    const bool has_body = !article.body.empty();
    if (given) {
      const bool bodies_differ =
          differ(given->body, article.body) && !with_older_body_.contains(article.id);
      if (bodies_differ || differ(given->title, article.title)) {
        ambiguous_.insert(article.id);
        return;
      }
      fill_in(article, *given);
    } else if (const auto older =
                   has_body && !article.title.empty() ? std::nullopt : find_older(article.id)) {
      require<InputError>(!has_body || older->title.empty(), "article '", article.id,
                          "' has no title, and would replace one that has; give its title, or "
                          "remove that one first");
      fill_in(article, *older);
      with_older_body_.insert(article.id);
    }
    if (has_body) with_older_body_.erase(article.id);
    if (article != given && !(article.title.empty() && article.body.empty()))
      hold(std::move(article));
  }

  /// Takes back the article with this id, new or older, unless it is added after this.
  void withdraw(const std::string& id) {
    if (places_.contains(id)) flush();
    stored_.remove(std::array{id});
    ambiguous_.erase(id);
    withdrawn_.insert(id);
  }

  std::optional<Article> find(const std::string& id) const {
    std::optional<Article> given = ambiguous_.contains(id) ? std::nullopt : find_new(id);
    return given ? std::move(given) : find_older(id);
  }

  /// Those that were added, all stored.
  const StoredArticles& stored() {
    flush();
    stored_.remove(ambiguous_);
    stored_.erase_removed(store_);
    return stored_;
  }

  /// What an index's articles become with this change, whose stored articles are `added`.
  StoredArticles applied_to(StoredArticles articles, StoredArticles added) const {
    articles.remove(withdrawn_);
    articles.append(std::move(added));
    return articles;
  }

  const StoredArticles& older() const { return older_; }
  /// How many of `articles` this change takes out, or replaces after a withdrawal.
  std::size_t withdrawn_from(const StoredArticles& articles) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        withdrawn_, [&](const std::string& id) { return articles.find(id).has_value(); }));
  }

  std::size_t ambiguous() const { return ambiguous_.size(); }

 private:
  static constexpr std::size_t most_pending_bytes = std::size_t{32} << 20;

  static bool differ(const std::string& a, const std::string& b) {
    return !a.empty() && !b.empty() && a != b;
  }

  static void fill_in(Article& article, const Article& known) {
    for (const auto field : {&Article::title, &Article::body, &Article::url}) {
      if ((article.*field).empty()) article.*field = known.*field;
    }
    if (article.vector.empty()) article.vector = known.vector;
  }

  std::optional<Article> find_new(const std::string& id) const {
    const auto place = places_.find(id);
    return place != places_.end() ? pending_[place->second] : stored_.article(id);
  }

  std::optional<Article> find_older(const std::string& id) const {
    return withdrawn_.contains(id) ? std::nullopt : older_.article(id);
  }

  void hold(Article article) {
    bytes_ += sizeof article + article.id.size() + article.title.size() + article.body.size() +
              article.url.size() + sizeof(float) * article.vector.size();
    const auto [place, is_new] = places_.try_emplace(article.id, pending_.size());
    (is_new ? pending_.emplace_back() : pending_[place->second]) = std::move(article);
    if (bytes_ >= most_pending_bytes) flush();
  }

  void flush() {
    places_.clear();
    bytes_ = 0;
    stored_.add(std::exchange(pending_, {}), store_);
  }

  FileStore store_;
  StoredArticles older_;
  StoredArticles stored_;
  std::vector<Article> pending_;
  std::unordered_map<std::string, std::size_t> places_;  ///< In `pending_`.
  std::size_t bytes_ = 0;
  std::unordered_set<std::string> ambiguous_;
  std::unordered_set<std::string> withdrawn_;
  std::unordered_set<std::string> with_older_body_;
};

}  // namespace topiccomment::detail
