// Users' own vectors.

#include "support/index_files.hpp"
#include "support/suggestions.hpp"
#include "support/test.hpp"
#include "support/thread_team.hpp"
#include "topiccomment/models/train_further.hpp"

namespace {

std::vector<tc::Article> articles_with_vectors() {
  std::vector<tc::Article> articles = Planted::paired(36, 0).articles;
  for (tc::Article& article : articles) article.vector = {5, 0, 0};
  return articles;
}

tc::Comment embedded(const std::string& id, std::vector<float> vector) {
  return {.id = id, .text = rare_words(id, 8), .vector = std::move(vector)};
}

}  // namespace

TEST_CASE("own vectors add their cosine to the hybrid score, less a hub penalty", "[vectors]") {
  const Scratch scratch;
  const std::vector<tc::Comment> pool{embedded("hub", {2, 0, 0}), embedded("apt", {0, 3, 0}),
                                      embedded("none", {})};
  const tc::Article query{.title = "unheard", .vector = {4, 3, 0}};
  const float factor = 0.4F * 8 / std::hypot(8.0F, 4.0F);

  const tc::Suggestions plain = tc::Commenter(tuned_model(), pool).suggest(query);
  REQUIRE(ids_of(plain) == Ids{"hub", "apt"});
  CHECK(std::abs(plain.hits[0].score - factor * 0.8F) < 1e-4);
  CHECK(plain.hits[0].vector == pool[0].vector);

  tc::Commenter(tuned_model(articles_with_vectors()), pool).save(scratch / "index");
  const tc::Commenter commenter = tc::Commenter::load(scratch / "index");
  const tc::Suggestions found = commenter.suggest(query);
  REQUIRE(ids_of(found) == Ids{"apt", "hub"});
  CHECK(std::abs(found.hits[0].score - factor * 0.6F) < 1e-4);
  CHECK(std::abs(found.hits[1].score - factor * (0.8F - 0.6F)) < 1e-4);
  CHECK(rank(commenter.model(), query, pool).hits[1] == found.hits[1]);
  CHECK(commenter.suggest(query, {.vector_weight = 0}).hits.empty());
  CHECK(commenter.suggest(query, {.scorer = tc::Scorer::lexical}).hits.empty());
}

TEST_CASE("comments and queries with and without vectors mix", "[vectors]") {
  const auto model = [] { return tuned_model(articles_with_vectors()); };
  std::vector<tc::Comment> pool = Planted(90).comments();
  const tc::Article bare{"a1 a2", "b1"};
  const tc::Suggestions before = tc::Commenter(model(), pool).suggest(bare);
  for (std::size_t c = 70; c < pool.size(); ++c)
    pool[c].vector = {1, static_cast<float>(c % 5), -1};
  tc::Article query = bare;
  query.vector = {0, 1, -1};

  tc::Commenter commenter(model(), std::span(pool).first(70));
  CHECK(commenter.suggest(query) == commenter.suggest(bare));
  commenter.add(std::span(pool).last(20));
  const tc::Suggestions expected = tc::Commenter(model(), pool).suggest(query, {.count = 90});
  CHECK_FALSE(expected.hits[0].vector.empty());
  CHECK(commenter.suggest(query, {.count = 90}) == expected);
  commenter.compact();
  CHECK(commenter.suggest(query, {.count = 90}) == expected);
  const tc::Suggestions after = commenter.suggest(bare);
  REQUIRE(ids_of(after) == ids_of(before));
  CHECK(std::abs(after.hits[0].score - before.hits[0].score) < 1e-4);
}

TEST_CASE("a source's gain keeps in step with what own vectors add", "[vectors]") {
  const std::vector<tc::Article> source{{"", rare_words("x", 9), "post"}};
  std::vector<tc::Comment> pool{{"1", "x1 " + rare_words("w", 8), false, "post"}};
  const auto gain = [&](const tc::Article& query) {
    const tc::Commenter commenter(tuned_model(articles_with_vectors()), source, pool);
    return commenter.suggest(query).hits.at(0).score -
           commenter.suggest(query, {.source_weight = 0}).hits.at(0).score / 5;
  };
  const tc::Article query{.body = source[0].body, .vector = {0, 1, 0}};
  const float with_none_indexed = gain(query);
  pool[0].vector = {0, 1, 1};
  CHECK(std::abs(gain({.body = query.body}) / with_none_indexed - 1) < 1e-3);
  CHECK(std::abs(gain(query) / with_none_indexed - 2) < 1e-3);
}

TEST_CASE("a vector of the wrong length or with a NaN is refused by id", "[vectors]") {
  const Scratch scratch;
  tc::Commenter(tuned_model(), std::vector{embedded("first", {1, 2})}).save(scratch / "index");
  auto commenter = tc::Commenter::open(tuned_model(), scratch / "index");
  const auto add = [&](std::vector<float> vector) {
    commenter.add(std::vector{embedded("bad", std::move(vector))});
  };
  CHECK_FAILS(tc::InputError, "comment 'bad' has 3 numbers, but the others have 2", add({1, 2, 3}));
  CHECK_FAILS(tc::InputError, "comment 'bad' holds a NaN", add({1, NAN}));
  CHECK_FAILS(tc::InputError, "over the limit of 4096", add(std::vector<float>(4097, 1)));
  CHECK_FAILS(tc::InputError, "article 'q' has 1 numbers",
              commenter.suggest({.id = "q", .vector = {1}}));
  CHECK_FAILS(tc::InputError, "cannot join",
              reindex(tuned_model(articles_with_vectors()), scratch / "index"));
  CHECK(comments_of(scratch / "index") == std::vector{embedded("first", {1, 2})});

  std::vector<tc::Article> articles = articles_with_vectors();
  articles[7].vector.pop_back();
  CHECK_FAILS(tc::InputError, "article '7' has 2 numbers", tuned_model(articles));
}

TEST_CASE("ranks and further training keep the same sample of vectors", "[vectors]") {
  std::vector<tc::Article> articles = articles_with_vectors();
  for (std::size_t a = 0; a < articles.size(); ++a) articles[a].vector[1] = static_cast<float>(a);
  const auto sample = [&](const tc::Team& team) {
    const tc::detail::Share mine = tc::detail::even_share(team, articles.size());
    const tc::detail::TrainingCorpus corpus(
        std::span<const tc::Article>{articles}.subspan(mine.first, mine.count), {}, {.team = team});
    const tc::Matrix<float> vectors = corpus.article_vectors(10);
    return std::vector(vectors.view().data, vectors.view().data + 30);
  };
  for (const auto& found : support::on_ranks(3, sample)) CHECK(found == sample({}));

  const auto further = train_further(tuned_model(articles), Planted::paired(12, 0).articles,
                                     Planted(60).comments(), {.epochs = 1});
  CHECK(further.parts().articles.embeddings.view().shape() == tc::Shape{36, 3});
}
