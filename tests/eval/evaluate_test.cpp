#include "topiccomment/eval/evaluate.hpp"

#include <set>

#include "support/planted.hpp"
#include "support/test.hpp"
#include "topiccomment/commenter/evaluate_linked.hpp"

using namespace tc::detail;
using Cpu = tc::Cpu<float>;

namespace {

struct Study {
  tc::Model<Cpu> train(tc::ModelKind kind) const {
    tc::TrainOptions options = Planted::quick(8);
    options.model = kind;
    return train_model(Cpu(), training.articles, training.comments, options);
  }

  std::vector<tc::EvaluationRow> run(tc::ModelKind kind, const tc::EvaluateOptions& options) {
    std::vector<tc::Model<Cpu>> models;
    models.push_back(train(kind));
    return evaluate(models, unseen, training, options,
                    {.on_warning = [this](const std::string& line) { warnings += line; }});
  }

  tc::Corpus training = Planted::paired(60, 5);
  tc::Corpus unseen = Planted::paired(6, 4, 5);
  std::string warnings;
};

double figure(const tc::EvaluationRow& row, std::string_view metric) {
  const auto found = std::ranges::find(row.figures, metric, &tc::Figure::metric);
  REQUIRE(found != row.figures.end());
  return found->estimate.value;
}

}  // namespace

TEST_CASE_METHOD(Study, "pool figures are those of the index's own suggestions", "[evaluate]") {
  unseen = Planted::paired(18, 4, 5);
  const auto rows = run(tc::ModelKind::nvtm, {.protocols = {tc::Protocol::pool}});
  REQUIRE(rows.size() == 4);
  CHECK_FALSE(rows[0].model);
  CHECK(std::abs(figure(rows[0], "p@1") - 1.0 / 18) < 1e-9);
  std::vector<tc::Comment> bare;  // a tag tells each one's article to us, but not to the index
  for (const tc::Comment& comment : unseen.comments)
    bare.push_back({.text = comment.text, .tags = {comment.article_id}});
  const tc::Commenter commenter(train(tc::ModelKind::nvtm), bare);
  for (const tc::EvaluationRow& row : std::span(rows).subspan(1)) {
    double gain = 0;
    for (const tc::Article& article : unseen.articles) {
      const tc::SuggestOptions options{.count = 10, .scorer = row.scorer, .keep_near_copies = true};
      const auto hits = commenter.suggest(article, options).hits;
      for (std::size_t i = 0; i < hits.size(); ++i)
        gain += hits[i].tags.at(0) == article.id ? discounted_gain(i + 1) : 0;
    }
    CHECK(gain > 0);
    CHECK(std::abs(figure(row, "ndcg@10") - gain / leading_gain(4) / 18) < 1e-9);
  }
}

TEST_CASE_METHOD(Study, "only topics find a comment that shares no word", "[evaluate]") {
  unseen = {{{"", "a1 a2 a3 a4", "A"}, {"", "b1 b2 b3 b4", "B"}},
            {{"", "a5 a6 a7 a8", false, "A"},
             {"", "b5 b6 b7 b8", false, "B"},
             {"", "a1 a2", false, "A"}}};
  const auto rows = run(tc::ModelKind::nvtm,
                        {{tc::Protocol::unshared}, {tc::Scorer::lexical, tc::Scorer::topic}});
  REQUIRE(rows.size() == 3);
  CHECK(std::abs(figure(rows[0], "p@1") - (1.0 / 2 + 1.0 / 3) / 2) < 1e-9);
  CHECK(figure(rows[1], "ndcg@10") == 0);
  CHECK(figure(rows[2], "p@1") == 1);
}

TEST_CASE_METHOD(Study, "a scorer that ties every candidate earns nothing from their order",
                 "[evaluate]") {
  for (tc::Article& article : unseen.articles) article.body = "unheard";
  const auto rows =
      run(tc::ModelKind::tfidf, {.protocols = {tc::Protocol::pool, tc::Protocol::candidates}});
  REQUIRE(rows.size() == 4);
  CHECK(figure(rows[1], "ndcg@10") == 0);
  CHECK(figure(rows[3], "recall@10") == 0);
  CHECK(figure(rows[3], "mr") == 197);
}

TEST_CASE_METHOD(Study, "candidates are 200 different texts of four kinds", "[evaluate]") {
  training.comments.insert(
      training.comments.end(), 3,
      {.text = "so true, and long enough not to be the shortest of all " + std::string(200, '!')});
  training.comments.push_back(unseen.comments[0]);
  const TestSet set(unseen, {});
  const CandidateProtocol protocol(set, passages_of(training.comments),
                                   train(tc::ModelKind::tfidf).parts(), tc::Random(1), {});
  REQUIRE(protocol.sets().size() == 6);
  for (std::size_t a = 0; a < 6; ++a) {
    const Candidates& candidates = protocol.sets()[a];
    std::set<std::string_view> texts;
    for (const Passage& text : candidates.texts) texts.insert(text.body);
    CHECK(texts.size() == 200);
    CHECK(candidates.count(CandidateKind::correct) == 4);
    CHECK(candidates.count(CandidateKind::plausible) == 50);
    CHECK(candidates.count(CandidateKind::popular) == 50);
    CHECK(std::ranges::count(candidates.texts[4].body, Planted::letter(a)) > 15);
    CHECK(candidates.texts[54].body.starts_with("so true"));
  }
}

TEST_CASE_METHOD(Study, "every protocol starts with chance, which a trained model beats",
                 "[evaluate]") {
  const auto rows = run(GENERATE(tc::ModelKind::nvtm, tc::ModelKind::nvdm, tc::ModelKind::lda),
                        {.scorers = {tc::Scorer::topic}});
  const auto gain = [&](tc::Protocol protocol, std::string_view metric) {
    const auto chance = std::ranges::find(rows, protocol, &tc::EvaluationRow::protocol);
    REQUIRE(rows.end() - chance >= 2);
    CHECK_FALSE(chance->model);
    return figure(chance[1], metric) - figure(*chance, metric);
  };
  CHECK(gain(tc::Protocol::pool, "ndcg@10") > 0.4);
  CHECK(gain(tc::Protocol::candidates, "mr") < -10);
  CHECK(gain(tc::Protocol::generative, "meteor") > 0.05);
  CHECK(gain(tc::Protocol::topics, "npmi") > 0.1);
  CHECK(gain(tc::Protocol::topics, "perplexity") < 0);
  CHECK(figure(rows.back(), "perplexity") > 30);  // the planted source's own is 30.4
  for (const tc::EvaluationRow& row : rows) {
    for (const tc::Figure& each : row.figures) CHECK(each.estimate.low <= each.estimate.high);
    if (row.protocol != tc::Protocol::candidates) continue;
    CHECK(std::abs(figure(row, "recall@1") + figure(row, "first_plausible") +
                   figure(row, "first_popular") + figure(row, "first_random") - 1) < 1e-9);
  }
}

TEST_CASE_METHOD(Study, "what a protocol lacks is named", "[evaluate]") {
  unseen = Planted::paired(1, 2);
  CHECK(run(tc::ModelKind::bm25, {.protocols = {tc::Protocol::generative}}).size() == 2);
  CHECK(warnings.find("CIDEr") != std::string::npos);
  CHECK_FAILS(tc::InputError, "no model has topics",
              run(tc::ModelKind::bm25, {.protocols = {tc::Protocol::topics}}));
  training.comments.clear();
  CHECK_FAILS(tc::InputError, "evaluate's training",
              run(tc::ModelKind::bm25, {.protocols = {tc::Protocol::candidates}}));
  unseen.comments.clear();
  CHECK_FAILS(tc::InputError, "no test article has comments", run(tc::ModelKind::bm25, {}));
}

TEST_CASE_METHOD(Study, "the pool protocol never sees a comment's source", "[evaluate]") {
  // Only the article that they are on could tell that these are A's and B's.
  unseen = {{{"", "a1 a2 a3", "A"}, {"", "b1 b2 b3", "B"}},
            {{"", "b1 b2 b4", false, "A"}, {"", "a1 a2 a4", false, "B"}}};
  const auto rows = run(tc::ModelKind::nvtm, {{tc::Protocol::pool}, {tc::Scorer::hybrid}});
  CHECK(figure(rows.at(1), "p@1") == 0);
  CHECK_FAILS(tc::ArgumentError, "evaluate_linked",
              run(tc::ModelKind::bm25, {{tc::Protocol::linked}}));
}

TEST_CASE("the linked protocol's chance and judgement are those worked by hand", "[evaluate]") {
  tc::Corpus site{{{.body = "x", .id = "a", .linked = {"a", "b", "b", "gone"}},
                   {.body = "y", .id = "b"},
                   {.body = "z", .id = "c", .linked = {"gone"}}}};
  for (const auto& [thread, size] : {std::pair{"a", 5}, {"b", 2}, {"c", 18}}) {
    for (int i = 0; i < size; ++i)
      site.comments.push_back({.text = std::to_string(i), .article_id = thread});
  }
  // The same records in both corpora count once.
  const LinkedProtocol protocol(site, site, tc::Random(1));
  CHECK(protocol.site().articles.size() == 3);
  CHECK(protocol.site().comments.size() == 25);
  const Figures chance = protocol.chance();
  CHECK(chance.items == 2);
  CHECK(std::abs(chance.list.at(0).estimate.value - 2.0 / 20 / 2) < 1e-9);
  CHECK(std::abs(chance.list.at(1).estimate.value - (1 - 10.0 * 9 / (20 * 19)) / 2) < 1e-9);

  const std::vector<std::vector<std::string>> second{{"c", "b"}, {}};
  CHECK(protocol.judge(second).list.at(0).estimate.value == 0);
  CHECK(protocol.judge(second).list.at(1).estimate.value == 0.5);
  const std::vector<std::vector<std::string>> first{{"b"}, {"b"}};
  CHECK(protocol.judge(first).list.at(0).estimate.value == 0.5);
}

TEST_CASE("ids made up for two corpora are not taken for the same article", "[evaluate]") {
  const tc::Corpus test{{{.body = "x", .id = "\n0", .linked = {"b"}}}};
  const tc::Corpus training{{{.body = "y", .id = "\n0"}}, {{.text = "t", .article_id = "\n0"}}};
  const tc::Corpus site = LinkedProtocol(test, training, tc::Random(1)).site();
  REQUIRE(site.articles.size() == 2);
  CHECK(site.comments.at(0).article_id == site.articles[0].id);
  CHECK(site.comments.at(0).article_id != test.articles[0].id);
}

TEST_CASE_METHOD(Study, "linked figures are those of the index's own suggestions", "[evaluate]") {
  const tc::Corpus site = Planted::paired(18, 4, 5);
  tc::Corpus queries{site.articles};
  for (std::size_t a = 0; a < 18; ++a)  // one of the two others on its topic
    queries.articles[a].linked = {std::to_string((a + 6) % 18)};
  const auto measure = [&](const tc::Corpus& test, const tc::Corpus& threads) {
    return evaluate_linked(std::vector{train(tc::ModelKind::nvtm)}, test, threads);
  };
  const auto rows = measure(queries, site);
  REQUIRE(rows.size() == 4);
  CHECK_FALSE(rows[0].model);
  const tc::Commenter commenter(train(tc::ModelKind::nvtm), site.articles, site.comments);
  for (const tc::EvaluationRow& row : std::span(rows).subspan(1)) {
    double first = 0;
    for (const tc::Article& query : queries.articles) {
      const tc::SuggestOptions options{.scorer = row.scorer, .filter = {.exclude_own = true}};
      first += commenter.suggest(query, options).hits.at(0).article_id == query.linked[0];
    }
    CHECK(std::abs(figure(row, "p@1") - first / 18) < 1e-9);
    CHECK(figure(row, "hit@10") > figure(rows[0], "hit@10") + 0.3);
  }
  CHECK(figure(measure({queries.articles, site.comments}, {})[1], "p@1") == figure(rows[1], "p@1"));

  CHECK(tc::has_linked_threads(queries, site));
  CHECK_FALSE(tc::has_linked_threads(queries));
  CHECK_FAILS(tc::InputError, "names another article that has comments", measure(queries, {}));
  CHECK_FAILS(tc::InputError, "no test article lists", measure(site, {}));
}
