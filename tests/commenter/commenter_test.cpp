#include "topiccomment/commenter/commenter.hpp"

#include <future>

#include "support/index_files.hpp"
#include "support/planted.hpp"
#include "support/test.hpp"

namespace fs = std::filesystem;
using Cpu = tc::Cpu<float>;
using Comments = std::vector<tc::Comment>;

namespace {

struct Site {
  Site() {
    for (const std::string& text : Planted(60, 3).texts) articles.push_back({.body = text});
    for (std::size_t c = 0; c < comments.size(); ++c) {
      comments[c].id = std::to_string(c + 1);
      comments[c].article_id = articles[c % 60].id = std::to_string(c % 60);
    }
  }
  tc::Commenter train(std::size_t threads = 1, std::uint64_t seed = 0) const {
    tc::TrainOptions options = Planted::quick(10);
    options.model = kind;
    options.seed = seed;
    return tc::Commenter::train(articles, comments, options, Cpu(threads));
  }
  tc::Model<Cpu> model() const {
    return train_model(Cpu(), {}, Planted(300).comments(), Planted::quick(10));
  }

  std::vector<tc::Article> articles;
  Comments comments = Planted(300).comments();
  tc::ModelKind kind = tc::ModelKind::nvtm;
  Scratch scratch;
};

}  // namespace

TEST_CASE_METHOD(Site, "suggestions fit, agree with rank, and are the same from many threads",
                 "[commenter]") {
  const tc::Commenter commenter = train(2);
  const tc::Scorer scorer = GENERATE(tc::Scorer::topic, tc::Scorer::lexical, tc::Scorer::hybrid);
  const auto all = commenter.suggest_each(articles, {3, scorer});
  for (std::size_t a = 0; a < 12; ++a) {
    REQUIRE(all[a].hits.size() == 3);
    const auto ranked = rank(commenter.model(), articles[a], comments, {scorer});
    REQUIRE(ranked.hits.size() == comments.size());
    for (std::size_t i = 0; i < 3; ++i) {
      CHECK(Planted::letter(std::stoul(all[a].hits[i].id) - 1) == Planted::letter(a));
      CHECK(std::abs(all[a].hits[i].score - ranked.hits[i].score) < 1e-5);
    }
  }
  std::vector<std::future<bool>> callers(4);
  for (auto& caller : callers) {
    caller = std::async(std::launch::async, [&] {
      return commenter.suggest_each(articles, {3, scorer}) == all;
    });
  }
  for (auto& caller : callers) CHECK(caller.get());
}

TEST_CASE_METHOD(Site, "one seed gives the same bytes on 1 and 2 threads, before and after saving",
                 "[commenter]") {
  using Kind = tc::ModelKind;
  kind = GENERATE(Kind::nvtm, Kind::nvdm, Kind::lda, Kind::ir, Kind::nvtm_ir);
  const tc::Commenter trained = train(1);
  trained.save(scratch / "one");
  train(2).save(scratch / "two");
  train(1, 99).save(scratch / "other");
  const tc::Commenter loaded = tc::Commenter::load(scratch / "one");
  loaded.save(scratch / "again");
  CHECK((folder_bytes(scratch / "one") == folder_bytes(scratch / "two")));
  CHECK((folder_bytes(scratch / "one") == folder_bytes(scratch / "again")));
  CHECK((folder_bytes(scratch / "one") != folder_bytes(scratch / "other")));
  CHECK(loaded.suggest_each(articles) == trained.suggest_each(articles));

  loaded.save(scratch / "other");
  CHECK((folder_bytes(scratch / "one") == folder_bytes(scratch / "other")));
}

TEST_CASE_METHOD(Site, "copies are suggested once, and blanks never", "[commenter]") {
  Comments pool;
  while (pool.size() < 100) pool.push_back({std::to_string(pool.size() + 1), "a1 a2 a3"});
  pool.insert(pool.end(),
              {{"good", "a4 a5"}, {"empty", ""}, {"unknown", "zebra"}, {"spaced", " a1  a2 a3\n"}});
  const tc::Commenter commenter(model(), pool);
  CHECK(commenter.size() == 104);
  const std::vector<tc::Article> queries{{.title = "zebra the"}, articles[0]};
  const auto found = commenter.suggest_each(queries, {10, tc::Scorer::topic});
  CHECK(found[0] == tc::Suggestions{{}, true});
  std::multiset<std::string> ids;
  for (const auto& hit : found[1]) ids.insert(hit.id);
  CHECK(ids == std::multiset<std::string>{"1", "good"});

  const auto ranked = rank(commenter.model(), articles[1], Comments{{"blank", ""}, {"far", "a1"}});
  CHECK(ranked.hits[1].id == "blank");
  CHECK(std::isfinite(ranked.hits[1].score));
  CHECK(tc::Commenter(model(), {}).suggest(articles[0]) == tc::Suggestions{});
  CHECK_FAILS(tc::InputError, "'x' is used twice",
              tc::Commenter(model(), Comments{{"x", "a1"}, {"x", "a2"}}));
}

TEST_CASE_METHOD(Site, "a word that training never saw is matched, and explains its hit",
                 "[commenter]") {
  const tc::Commenter commenter(model(), Comments{{"word", "zebra"},
                                                  {"other", "okapi"},
                                                  {"topic", "a1 a2 a3 a4"},
                                                  {"both", "a5 a6 zebra"}});
  const auto ids = [&](const std::string& title, tc::Scorer scorer) {
    std::string found;
    for (const auto& hit : commenter.suggest({.title = title}, {.scorer = scorer}))
      found += hit.id + ' ';
    return found;
  };
  CHECK(ids("zebra", tc::Scorer::hybrid) == "word both ");
  CHECK(ids("zebra a7 a8", tc::Scorer::lexical) == "word both ");
  CHECK(ids("zebra a7 a8", tc::Scorer::hybrid) == "word both topic ");
  CHECK(commenter.suggest({.title = "giraffe the"}) == tc::Suggestions{{}, true});

  const auto hits = commenter.suggest({.title = "a6 a7 a8 zebra"}, {.explain = true}).hits;
  const auto why = [&](const std::string& id) {
    return std::ranges::find(hits, id, &tc::Suggestion::id)->why;
  };
  REQUIRE(hits.size() == 3);
  CHECK(why("word") == tc::Why{{"zebra"}, {}});
  CHECK(why("both").words == std::vector<std::string>{"zebra", "a6"});
  CHECK(why("topic").words.empty());
  CHECK_FALSE(why("topic").topics.empty());
}

TEST_CASE_METHOD(Site, "the hub penalty pushes down a comment that fits every article",
                 "[commenter]") {
  for (tc::Article& article : articles) article.title = "news";
  const Comments two{{"hub", "news"}, {"particular", "zebra and some filler words"}};
  const auto best = [&](double penalty) {
    tc::TrainOptions options = Planted::quick();
    options.hub_penalty = penalty;
    options.topic_weight = 0;
    return rank(train_model(Cpu(), articles, comments, options), {"news news", "zebra"}, two)
        .hits.at(0)
        .id;
  };
  CHECK(best(0) == "hub");
  CHECK(best(0.9) == "particular");
}

TEST_CASE_METHOD(Site, "many segments answer as one does, less their removals", "[commenter]") {
  using namespace tc::detail;
  const tc::Commenter whole(model(), comments);
  auto expected = whole.suggest(articles[0], {.count = 300});
  {
    IndexFolderWriter folder(scratch / "index", fingerprint(whole.model()));
    SegmentBuilder<Cpu> builder(whole.model(), folder.store(), {}, 5000);
    for (const tc::Comment& comment : comments) builder.add(comment);
    CHECK_FAILS(tc::InputError, "'3' is used twice", builder.add({"3", "in a closed segment"}));
    folder.contents = builder.take_contents();
    folder.contents.remove(std::array{"7"});
    folder.commit();
  }
  CHECK(folder_bytes(scratch / "index").size() > 5);
  REQUIRE(std::erase_if(expected.hits, [](const auto& hit) { return hit.id == "7"; }) == 1);
  const auto found =
      tc::Commenter::open(model(), scratch / "index").suggest(articles[0], {.count = 300});
  REQUIRE(found.hits.size() == 299);
  for (std::size_t i = 0; i < 299; ++i) CHECK(found.hits[i].id == expected.hits[i].id);
}

TEST_CASE_METHOD(Site, "a damaged or foreign index is a named error, never a wrong answer",
                 "[commenter]") {
  const fs::path folder = scratch / "index";
  train().save(folder);
  const auto use = [&] {
    const tc::Commenter commenter = tc::Commenter::load(folder);
    return std::pair(commenter.suggest(articles[0], {300}),
                     commenter.suggest(articles[0], {300, tc::Scorer::topic}));
  };
  const auto right = use();
  for (const auto& file : folder_bytes(folder)) {
    const std::string& bytes = file.second;
    if (file.first == "writer.lock") continue;
    for (std::size_t i = 0; i < bytes.size(); i += bytes.size() / 40) {
      CAPTURE(file.first, i);
      std::string flipped = bytes;
      flipped[i] ^= 4;
      write_bytes(folder / file.first, flipped);
      CHECK_FAILS(tc::FileError, file.first, use());
    }
    write_bytes(folder / file.first, bytes.substr(0, bytes.size() / 2));
    CHECK_FAILS(tc::FileError, file.first, use());
    write_bytes(folder / file.first, bytes);
  }
  CHECK(use() == right);
  CHECK_FAILS(tc::FileError, "another model", tc::Commenter::open(model(), folder));
  CHECK_FAILS(tc::FileError, "is not an index", tc::Commenter::load(scratch / "nowhere"));
}

TEST_CASE_METHOD(Site, "an index writer harms neither an old index nor other files",
                 "[commenter]") {
  const tc::Commenter commenter = train();
  commenter.save(scratch / "index");
  const auto before = folder_bytes(scratch / "index");
  {
    tc::IndexWriter abandoned(commenter.model(), scratch / "index");
    abandoned.add(comments[0]);
    CHECK_FAILS(tc::FileError, "another process", commenter.save(scratch / "index"));
    const tc::IndexWriter fresh(commenter.model(), scratch / "fresh");
  }
  CHECK((folder_bytes(scratch / "index") == before));
  CHECK_FALSE(fs::exists(scratch / "fresh"));

  fs::create_directory(scratch / "site");
  write_bytes(scratch / "site/manifest.json", R"({"name": "a web app"})");
  CHECK_FAILS(tc::FileError, "holds other files", commenter.save(scratch / "site"));
  CHECK(folder_bytes(scratch / "site").size() == 1);
}
