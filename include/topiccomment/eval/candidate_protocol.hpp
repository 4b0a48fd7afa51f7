#pragma once

#include <array>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "topiccomment/eval/figures.hpp"
#include "topiccomment/eval/ranking_metrics.hpp"
#include "topiccomment/eval/test_set.hpp"
#include "topiccomment/models/scoring/encoder.hpp"

namespace topiccomment::detail {

enum class CandidateKind { correct, plausible, popular, random };

/// One article's candidates, each text once.
struct Candidates {
  static constexpr std::size_t most = 200;
  static constexpr std::size_t most_of_a_kind = 50;

  std::vector<Passage> texts;
  std::vector<CandidateKind> kinds;

  std::size_t count(CandidateKind kind) const {
    return static_cast<std::size_t>(std::ranges::count(kinds, kind));
  }
};

/// The commonest texts, and among equals the shortest, as the dullest.
inline std::vector<Passage> most_popular(std::span<const Passage> comments, std::size_t count) {
  std::unordered_map<std::string_view, std::size_t> uses;
  for (const Passage& comment : comments) uses[comment.body] += comment.body.empty() ? 0U : 1U;
  std::vector<std::pair<std::string_view, std::size_t>> texts(uses.begin(), uses.end());
  std::ranges::sort(texts, [](const auto& a, const auto& b) {
    return std::tuple(b.second, a.first.size(), a.first) <
           std::tuple(a.second, b.first.size(), b.first);
  });
  std::vector<Passage> popular;
  for (std::size_t i = 0; i < std::min(count, texts.size()); ++i)
    popular.push_back({.body = texts[i].first});
  return popular;
}

/// The commenting paper's protocol: an article's own comments are ranked among training comments,
/// 200 in all. The figures follow from the rank of the first correct one.
class CandidateProtocol {
 public:
  /// `plain` is the TF-IDF that picks the plausible ones. `test` and the texts must outlive this.
  template <FloatDevice D>
  CandidateProtocol(const TestSet& test, std::span<const Passage> training,
                    const ModelParts<D>& plain, Random random, const Callbacks& callbacks)
      : test_(test), random_(random) {
    // More than are needed, since some will be taken already.
    const std::vector<Passage> popular = most_popular(training, Candidates::most);
    const HitLists similar = best_rows(
        plain.device, {searchable_comments(plain, training, true, callbacks),
                       encode_articles(plain, test.articles, Scorer::lexical), Candidates::most});
    std::vector<std::size_t> shuffled(training.size());
    permute(shuffled, random.at(0));
    for (std::size_t a = 0; a < test.articles.size(); ++a) {
      Candidates& set = sets_.emplace_back();
      std::unordered_set<std::string_view> taken;
      const auto offer = [&](Passage text, CandidateKind kind) {
        const bool fits =
            kind == CandidateKind::random || set.count(kind) < Candidates::most_of_a_kind;
        // A correct text that is left out must not come back as a wrong one.
        if (!fits && kind == CandidateKind::correct) taken.insert(text.body);
        if (!fits || !taken.insert(text.body).second) return;
        set.texts.push_back(text);
        set.kinds.push_back(kind);
      };
      for (const std::size_t c : test.own[a]) offer(test.comments[c], CandidateKind::correct);
      for (const Hit& hit : similar[a]) offer(training[hit.row], CandidateKind::plausible);
      for (const Passage text : popular) offer(text, CandidateKind::popular);
      const std::size_t start = random.at(1).at(a).below(training.size());
      for (std::size_t i = 0; i < training.size() && set.texts.size() < Candidates::most; ++i)
        offer(training[shuffled[(start + i) % training.size()]], CandidateKind::random);
    }
  }

  const std::vector<Candidates>& sets() const { return sets_; }

  Figures chance() const {
    Means means = empty_means();
    for (const Candidates& set : sets_) {
      const ChanceRank rank = chance_rank(set.count(CandidateKind::correct), set.texts.size());
      const auto share = [&](CandidateKind kind) {
        return static_cast<double>(set.count(kind)) / static_cast<double>(set.texts.size());
      };
      means.add({rank.recall_at_1, rank.recall_at_5, rank.recall_at_10, rank.mean_rank,
                 rank.reciprocal_rank, share(CandidateKind::plausible),
                 share(CandidateKind::popular), share(CandidateKind::random)});
    }
    return means.figures(random_);
  }

  template <FloatDevice D>
  std::vector<Figures> measure(const ModelParts<D>& model, std::span<const Scorer> scorers,
                               const Callbacks& callbacks) const {
    std::vector<Means> means(scorers.size(), empty_means());
    std::vector<std::vector<Query>> articles;
    for (const Scorer scorer : scorers)
      articles.push_back(encode_articles(model, test_.articles, scorer));
    for (std::size_t a = 0; a < sets_.size(); ++a) {
      const ScoredRows comments = store_comments(model, sets_[a].texts);
      for (std::size_t s = 0; s < scorers.size(); ++s)
        judge(sets_[a], finite_scores(model, comments, articles[s][a], scorers[s]), means[s]);
      report(callbacks, {"ranking candidates", a + 1, sets_.size()});
    }
    std::vector<Figures> results;
    for (const Means& each : means) results.push_back(each.figures(random_));
    return results;
  }

  /// `score(article, texts)` gives a score for each text.
  template <std::invocable<Passage, std::span<const Passage>> Score>
  Figures measure(const Score& score, const Callbacks& callbacks) const {
    Means means = empty_means();
    for (std::size_t a = 0; a < sets_.size(); ++a) {
      judge(sets_[a], score(test_.articles[a], sets_[a].texts), means);
      report(callbacks, {"ranking candidates", a + 1, sets_.size()});
    }
    return means.figures(random_);
  }

 private:
  /// The share of articles with a correct comment first is recall@1.
  static Means empty_means() {
    return Means({"recall@1", "recall@5", "recall@10", "mr", "mrr", "first_plausible",
                  "first_popular", "first_random"});
  }

  static void judge(const Candidates& set, std::span<const float> scores, Means& means) {
    std::vector<Judged> judged;
    for (std::size_t c = 0; c < scores.size(); ++c)
      judged.push_back({scores[c], set.kinds[c] == CandidateKind::correct});
    const auto rank = static_cast<double>(first_correct_rank(judged));

    // Wrong candidates that tie for the first place share it.
    const float best = std::ranges::max(scores);
    std::array<double, 4> firsts{};
    for (std::size_t c = 0; c < scores.size(); ++c)
      firsts[static_cast<std::size_t>(set.kinds[c])] += scores[c] == best;
    const double wrong = std::max(1.0, firsts[1] + firsts[2] + firsts[3]);
    const auto within = [&](double places) { return rank <= places ? 1.0 : 0.0; };
    means.add({within(1), within(5), within(10), rank, 1 / rank, firsts[1] / wrong,
               firsts[2] / wrong, firsts[3] / wrong});
  }

  const TestSet& test_;
  std::vector<Candidates> sets_;
  Random random_;
};

}  // namespace topiccomment::detail
