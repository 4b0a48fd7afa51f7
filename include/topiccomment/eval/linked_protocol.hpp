#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/eval/figures.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment::detail {

/// A site's real job. Each test article that lists `linked` ids asks for ten comments on other
/// articles, and one is correct if it comes from a linked article.
class LinkedProtocol {
 public:
  static constexpr std::size_t list_length = 10;

  LinkedProtocol(const Corpus& test, const Corpus& training, Random random) : random_(random) {
    for (const Article& article : test.articles) {
      if (!article.linked.empty()) queries_.push_back(article);
    }
    add_to_site(training, "\ntraining");
    add_to_site(test, "");
    for (const Comment& comment : site_.comments) ++thread_sizes_[comment.article_id];
  }

  const std::vector<Article>& queries() const { return queries_; }

  /// What an index is to hold.
  const Corpus& site() const { return site_; }

  /// Whether any query has a correct comment.
  bool is_answerable() const {
    return std::ranges::any_of(queries_, [&](const Article& query) { return correct(query) > 0; });
  }

  /// The exact expectation for ten comments drawn at random from other articles'.
  Figures chance() const {
    Means means = no_means();
    for (const Article& query : queries_) {
      const std::size_t pool = site_.comments.size() - thread_size(query.id);
      const std::size_t wrong = pool - correct(query);
      double first_wrong = 1;
      double all_wrong = 1;
      for (std::size_t drawn = 0; drawn < std::min(list_length, pool); ++drawn) {
        all_wrong *=
            static_cast<double>(wrong - std::min(drawn, wrong)) / static_cast<double>(pool - drawn);
        if (drawn == 0) first_wrong = all_wrong;
      }
      means.add({1 - first_wrong, 1 - all_wrong});
    }
    return means.figures(random_);
  }

  /// `sources` has, for each query, the article_id of each comment in its list.
  Figures judge(std::span<const std::vector<std::string>> sources) const {
    Means means = no_means();
    for (std::size_t q = 0; q < queries_.size(); ++q) {
      const auto hit = std::ranges::find_first_of(sources[q], queries_[q].linked);
      const bool found = hit != sources[q].end();
      means.add({found && hit == sources[q].begin() ? 1.0 : 0.0, found ? 1.0 : 0.0});
    }
    return means.figures(random_);
  }

 private:
  static Means no_means() { return Means({"p@1", "hit@10"}); }

  /// Adds what the site does not have yet. CorpusBuilder makes up the same ids in each corpus, all
  /// starting with a line break, so `prefix` sets those apart.
  void add_to_site(const Corpus& corpus, const std::string& prefix) {
    const auto site_id = [&](const std::string& id) {
      return id.starts_with('\n') ? prefix + id : id;
    };
    std::set<std::string> known_articles;
    for (const Article& article : site_.articles) known_articles.insert(article.id);
    for (Article article : corpus.articles) {
      article.id = site_id(article.id);
      if (!known_articles.contains(article.id)) site_.articles.push_back(std::move(article));
    }

    std::set<std::pair<std::string_view, std::string_view>> known_comments;
    site_.comments.reserve(site_.comments.size() + corpus.comments.size());  // the views must last
    for (const Comment& comment : site_.comments)
      known_comments.emplace(comment.article_id, comment.text);
    for (Comment comment : corpus.comments) {
      comment.id = std::to_string(site_.comments.size());  // evaluation asks for no unique ids
      comment.article_id = site_id(comment.article_id);
      if (!known_comments.contains({comment.article_id, comment.text}))
        site_.comments.push_back(std::move(comment));
    }
  }

  std::size_t thread_size(const std::string& id) const {
    const auto found = thread_sizes_.find(id);
    return id.empty() || found == thread_sizes_.end() ? 0 : found->second;
  }

  /// How many comments are correct for it.
  std::size_t correct(const Article& query) const {
    std::size_t count = 0;
    for (const std::string& id : std::set(query.linked.begin(), query.linked.end()))
      count += id == query.id ? 0 : thread_size(id);
    return count;
  }

  std::vector<Article> queries_;
  Corpus site_;
  std::map<std::string, std::size_t> thread_sizes_;  ///< By article id.
  Random random_;
};

}  // namespace topiccomment::detail
