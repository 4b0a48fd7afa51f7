#pragma once

// Whether an index holds anything on an article's subject.
//
// An article's coverage is the mean likeness of its best matches, times the root of the share of
// its weight that lies on words which the site has used. It is weak if nearly all of the site's own
// articles are better covered, so the threshold needs no labels.

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <span>
#include <vector>

#include "topiccomment/commenter/selection.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// The coverages of a sample of the site's articles. They are measured only as far as a verdict
/// needs, which is not far for an article that is well covered.
class Yardstick {
 public:
  /// Whether `coverage` would fall in the lowest `share` of `size` articles. `measure(first,
  /// count)` gives some of theirs.
  template <std::invocable<std::size_t, std::size_t> Measure>
  bool is_low(float coverage, std::size_t size, double share, const Measure& measure) {
    if (coverage == 0) return true;
    if (size < fewest_articles) return false;
    const auto enough = static_cast<std::size_t>(std::ceil(share * static_cast<double>(size)));
    while (rising_.size() < enough || rising_[enough - 1] > coverage) {
      if (rising_.size() >= size) return true;
      const std::size_t count = std::min(std::max<std::size_t>(enough, 4), size - rising_.size());
      for (const float measured : measure(rising_.size(), count)) rising_.push_back(measured);
      std::ranges::sort(rising_);
    }
    return false;
  }

 private:
  static constexpr std::size_t fewest_articles = 10;

  std::vector<float> rising_;
};

/// One index's yardsticks. Safe from many threads.
class CoverageCheck {
 public:
  /// Sets each answer's `weak`.
  template <FloatDevice D, Searchable I>
  void judge(const ModelParts<D>& model, I& index, Scorer scorer, bool exclude_own,
             std::span<const Article> articles, std::span<const Query> queries,
             std::span<Answer> answers) {
    const bool is_hybrid = scorer == Scorer::hybrid;
    std::vector<TermVector> gists;
    std::vector<std::uint64_t> excluded;
    for (std::size_t a = 0; a < answers.size(); ++a) {
      if (!answers[a].sources_tell) continue;
      gists.push_back(is_hybrid ? queries[a].terms : gist_of(model, articles[a]));
      excluded.push_back(exclude_own ? thread_key(articles[a].id) : no_thread);
    }
    const std::vector<float> by_sources = source_coverage(model, index, gists, excluded, false);

    const std::lock_guard lock(mutex_);
    auto next = by_sources.begin();
    for (std::size_t a = 0; a < answers.size(); ++a) {
      Answer& answer = answers[a];
      const float by_comments = is_hybrid && !answer.from_source
                                    ? coverage(model, answer.likenesses, queries[a].terms, false)
                                    : 0;
      if (answer.sources_tell) {
        answer.suggestions.weak = is_low_by_sources(model, index, std::max(*next++, by_comments));
      } else {
        answer.suggestions.weak = is_hybrid ? is_low_by_comments(model, index, by_comments)
                                            : answer.suggestions.hits.empty();
      }
    }
  }

  /// Forgets the yardsticks if `changes` has grown by over `patience` since they were begun.
  void expire(std::size_t changes, std::size_t patience) {
    const std::lock_guard lock(mutex_);
    if (changes <= begun_at_ + patience) return;
    begun_at_ = changes;
    by_sources_ = by_comments_ = {};
  }

 private:
  template <FloatDevice D>
  static TermVector gist_of(const ModelParts<D>& model, const Article& article) {
    return model.lexicon.article_gist(model.tokenize(std::array{passage_of(article)}).front());
  }

  /// One of the site's own articles has been counted among the users of its words.
  template <FloatDevice D>
  static float coverage(const ModelParts<D>& model, std::span<const float> likenesses,
                        const TermVector& gist, bool is_own) {
    constexpr float same_subject = 0.5F;  // so close a match needs no others, nor familiar words
    if (std::ranges::any_of(likenesses, [](float likeness) { return likeness >= same_subject; }))
      return 1;
    const float mean =
        std::accumulate(likenesses.begin(), likenesses.end(), 0.0F) / telling_matches;
    return mean * std::sqrt(model.lexicon.familiar_share(gist, is_own ? 3 : 2));
  }

  /// `excluded` has a thread for each that may not match it.
  template <FloatDevice D, Searchable I>
  static std::vector<float> source_coverage(const ModelParts<D>& model, I& index,
                                            std::span<const TermVector> gists,
                                            std::span<const std::uint64_t> excluded, bool are_own) {
    std::vector<float> coverages;
    if (gists.empty()) return coverages;
    for (std::vector<SourceMatch>& matches : index.likest_sources(gists, telling_matches + 1)) {
      const std::size_t g = coverages.size();
      std::erase_if(matches, [&](SourceMatch m) { return m.thread == excluded[g]; });
      std::vector<float> likenesses;
      for (std::size_t i = 0; i < std::min(matches.size(), telling_matches); ++i)
        likenesses.push_back(matches[i].likeness);
      coverages.push_back(coverage(model, likenesses, gists[g], are_own));
    }
    return coverages;
  }

  template <FloatDevice D, Searchable I>
  bool is_low_by_sources(const ModelParts<D>& model, I& index, float found) {
    const StoredArticles& articles = index.articles();
    const std::size_t size = std::min<std::size_t>(articles.size(), 512);
    return by_sources_.is_low(found, size, 0.08, [&](std::size_t first, std::size_t count) {
      std::vector<TermVector> gists(count);
      std::vector<std::uint64_t> threads(count);
      for (std::size_t i = 0; i < count; ++i) {
        const Article article = articles.at((first + i) * articles.size() / size);
        gists[i] = gist_of(model, article);
        threads[i] = thread_key(article.id);
      }
      return source_coverage(model, index, gists, threads, true);
    });
  }

  /// The model's articles stand for the site's. The index may hold their own comments, which
  /// flatter them, so only the very lowest set the threshold.
  template <FloatDevice D, Searchable I>
  bool is_low_by_comments(const ModelParts<D>& model, I& index, float found) {
    const std::size_t size = std::min<std::size_t>(model.articles.vectors.rows(), 128);
    return by_comments_.is_low(found, size, 0.02, [&](std::size_t first, std::size_t count) {
      if (sample_.empty()) sample_ = sample_queries(model, size);
      const auto queries = std::span(sample_).subspan(first, count);
      const SuggestOptions options{.count = telling_matches};
      std::vector<float> coverages;
      for (const Answer& answer :
           Selection(model, index, options).run(std::vector<Article>(count), queries))
        coverages.push_back(
            coverage(model, answer.likenesses, queries[coverages.size()].terms, true));
      return coverages;
    });
  }

  std::mutex mutex_;
  std::size_t begun_at_ = 0;
  Yardstick by_sources_;
  Yardstick by_comments_;
  std::vector<Query> sample_;
};

}  // namespace topiccomment::detail
