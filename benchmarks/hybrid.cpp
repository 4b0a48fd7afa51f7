// From an article's raw text to its ten suggestions.

#include "support.hpp"
#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/io/corpus_builder.hpp"

namespace {

constexpr std::size_t k = 10;

/// Against scoring every comment that the index holds, with nothing skipped.
void require_exact(const tc::Commenter& commenter, const std::string& folder,
                   std::span<const tc::Article> articles) {
  using namespace tc::detail;
  const auto queries = encode_articles(commenter.model().parts(), articles, tc::Scorer::hybrid);
  const Snapshot index(commenter.model().device(), StoredIndex(folder).contents);
  const SearchScope scope = index.scope({});
  const auto found = commenter.suggest_each(
      articles, {.count = k, .max_per_article = k, .keep_near_copies = true});
  for (std::size_t a = 0; a < articles.size(); ++a) {
    std::vector<tc::Hit> all;
    std::size_t first_row = 0;
    for (const auto& [segment, mask] : scope) {
      const std::vector<float> scores = score_all(*segment, queries[a]);
      for (std::size_t row = 0; row < scores.size(); ++row) {
        if (scores[row] != no_match && (!mask || mask->allows(row)))
          all.push_back({first_row + row, scores[row]});
      }
      first_row += scores.size();
    }
    keep_best(all, 1000);
    Repeats repeats;
    std::vector<tc::Suggestion> best;
    for (std::size_t i = 0; i < all.size() && best.size() < k; ++i) {
      tc::Comment comment = index.read({&all[i], 1}, false).comment;
      if (repeats.is_first(comment.text)) best.push_back({std::move(comment), all[i].score});
    }
    const auto same = [](const tc::Suggestion& one, const tc::Suggestion& other) {
      return one.id == other.id && one.score == other.score;
    };
    require(std::ranges::equal(found[a].hits, best, same), "the hits of article ", a,
            " are not the best");
  }
}

/// A hit that ties with the last exact one counts as found.
double recall_of(std::span<const tc::Suggestions> found, std::span<const tc::Suggestions> exact) {
  const auto scores = [](std::span<const tc::Suggestions> lists) {
    tc::detail::HitLists all;
    for (const tc::Suggestions& list : lists) {
      all.emplace_back();
      for (const tc::Suggestion& hit : list) all.back().push_back({0, hit.score});
    }
    return all;
  };
  return tc::detail::measure_recall(scores(found), scores(exact)).mean;
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {"MODEL", "INDEX", "ARTICLES.jsonl"}, [](const Paths& paths) {
    const auto commenter =
        tc::Commenter::open(tc::load_model(tc::Cpu<float>(benchmark_threads), paths[0]), paths[1]);
    const std::vector<tc::Article> articles = tc::read_corpus(paths[2]).articles;
    require_exact(commenter, paths[1],
                  std::span(articles).first(std::min<std::size_t>(8, articles.size())));
    const auto add_both = [&](const std::string& name, const tc::SuggestOptions& options) {
      add(name + "/one_by_one", [&, options](benchmark::State& state) {
        commenter.suggest(articles.front(), options);  // makes the mask, or sets the effort
        for ([[maybe_unused]] auto _ : state) {
          for (const tc::Article& article : articles)
            benchmark::DoNotOptimize(commenter.suggest(article, options));
        }
        if (options.recall < 1) {
          state.counters["recall"] = recall_of(commenter.suggest_each(articles, options),
                                               commenter.suggest_each(articles, {.count = k}));
        }
      });
      add(name + "/together", [&, options](benchmark::State& state) {
        commenter.suggest(articles.front(), options);
        for ([[maybe_unused]] auto _ : state)
          benchmark::DoNotOptimize(commenter.suggest_each(articles, options));
      });
    };
    add_both("exact", {.count = k});
    add_both("approximate", {.count = k, .recall = 0.99});
    add_both("tagged", {.count = k, .filter = {.tags = {"rare"}}});
    add_both("lexical", {.count = k, .scorer = tc::Scorer::lexical});
    add_both("topic", {.count = k, .scorer = tc::Scorer::topic});
    benchmark::RunSpecifiedBenchmarks();
  });
}
