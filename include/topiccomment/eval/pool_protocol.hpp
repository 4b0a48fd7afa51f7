#pragma once

#include <vector>

#include "topiccomment/eval/figures.hpp"
#include "topiccomment/eval/ranking_metrics.hpp"
#include "topiccomment/eval/test_set.hpp"
#include "topiccomment/models/scoring/encoder.hpp"

namespace topiccomment::detail {

/// Each test article searches all test comments, and its own are correct. The "unshared" figures
/// leave it only the comments with which it shares no word.
class PoolProtocol {
 public:
  /// `words` decides what a shared word is. `test` must outlive this.
  template <FloatDevice D>
  PoolProtocol(const TestSet& test, const ModelParts<D>& words, Random random)
      : test_(test), mask_(first_of_each_text(test.comments)), random_(random) {
    const ScoredRows comments = store_comments(words, test.comments);
    for (const Query& article : encode_articles(words, test.articles, Scorer::lexical)) {
      std::vector<bool>& shares = shares_word_.emplace_back();
      for (const float score : score_all(comments, article)) shares.push_back(score != no_match);
    }
  }

  struct Results {
    Figures whole;
    Figures unshared;
  };

  Results chance() const {
    return judge([&](std::size_t /*article*/) { return std::vector<float>(test_.comments.size()); },
                 [](std::span<const Judged> pool) {
                   return chance_top_ten(count_correct(pool), pool.size());
                 });
  }

  template <FloatDevice D>
  std::vector<Results> measure(const ModelParts<D>& model, std::span<const Scorer> scorers,
                               const Callbacks& callbacks) const {
    const ScoredRows comments = store_comments(model, test_.comments, callbacks);
    std::vector<Results> results;
    for (const Scorer scorer : scorers) {
      const std::vector<Query> articles = encode_articles(model, test_.articles, scorer);
      const auto score = [&](std::size_t a) {
        report(callbacks, {"searching the pool", a + 1, articles.size()});
        std::vector<float> scores = score_all(comments, articles[a]);
        for (std::size_t c = 0; c < scores.size(); ++c) {
          if (!mask_.allows(c)) scores[c] = no_match;
        }
        return scores;
      };
      results.push_back(judge(score, top_ten));
    }
    return results;
  }

 private:
  template <std::invocable<std::size_t> Score>
  Results judge(const Score& score, TopTen (*measure_top)(std::span<const Judged>)) const {
    Means whole({"p@1", "ndcg@10"});
    Means unshared = whole;
    const auto add = [&](Means& means, std::span<const Judged> pool) {
      if (count_correct(pool) == 0) return;
      const TopTen found = measure_top(pool);
      means.add({found.precision_at_1, found.ndcg_at_10});
    };
    for (std::size_t a = 0; a < test_.articles.size(); ++a) {
      std::vector<Judged> pool;
      for (const float value : score(a)) pool.push_back({value, false});
      for (const std::size_t c : test_.own[a]) pool[c].correct = true;
      add(whole, pool);
      std::vector<Judged> rest;
      for (std::size_t c = 0; c < pool.size(); ++c) {
        if (!shares_word_[a][c]) rest.push_back(pool[c]);
      }
      add(unshared, rest);
    }
    return {whole.figures(random_), unshared.figures(random_)};
  }

  const TestSet& test_;
  RowMask mask_;
  std::vector<std::vector<bool>> shares_word_;
  Random random_;
};

}  // namespace topiccomment::detail
