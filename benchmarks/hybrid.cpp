// From an article's raw text to its ten suggestions, by the hybrid scorer.

#include "support.hpp"
#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/io/corpus_builder.hpp"

namespace {

/// Encodes the comments anew and scores every one, with no index file and nothing skipped.
void require_exact(const tc::Commenter& commenter, const tc::Corpus& pool,
                   std::span<const tc::Article> articles) {
  using namespace tc::detail;
  const auto& model = commenter.model().parts();
  const std::vector<Passage> texts = passages_of(pool.comments);
  const EncodedComments comments = encode_comments(model, texts);
  const auto found = commenter.suggest_each(articles, {.count = 10});
  const auto queries = encode_articles(model, passages_of(articles), tc::Scorer::hybrid);
  for (std::size_t a = 0; a < articles.size(); ++a) {
    std::vector<tc::Hit> all;
    for (const float score : finite_scores(model, comments, queries[a], tc::Scorer::hybrid))
      all.push_back({all.size(), score});
    keep_best(all, 1000);
    Repeats repeats;
    std::erase_if(all, [&](tc::Hit hit) { return !repeats.is_first(texts[hit.row].body); });
    require(found[a].hits.size() == 10 || found[a].no_known_words, "article ", a,
            " got too few hits");
    for (std::size_t i = 0; i < found[a].hits.size(); ++i)
      require(std::abs(found[a].hits[i].score - all.at(i).score) <= 1e-6F, "hit ", i,
              " of article ", a, " is not the best");
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {"MODEL", "INDEX", "COMMENTS.jsonl", "ARTICLES.jsonl"},
             [](const Paths& paths) {
               const auto commenter = tc::Commenter::open(
                   tc::load_model(tc::Cpu<float>(benchmark_threads), paths[0]), paths[1]);
               const std::vector<tc::Article> articles = tc::read_corpus(paths[3]).articles;
               require_exact(commenter, tc::read_corpus(paths[2]),
                             std::span(articles).first(std::min<std::size_t>(64, articles.size())));
               add("one_by_one", [&](benchmark::State& state) {
                 for ([[maybe_unused]] auto _ : state) {
                   for (const tc::Article& article : articles)
                     benchmark::DoNotOptimize(commenter.suggest(article, {.count = 10}));
                 }
               });
               add("together", [&](benchmark::State& state) {
                 for ([[maybe_unused]] auto _ : state)
                   benchmark::DoNotOptimize(commenter.suggest_each(articles, {.count = 10}));
               });
               benchmark::RunSpecifiedBenchmarks();
             });
}
