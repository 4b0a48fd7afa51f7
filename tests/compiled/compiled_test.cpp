// compiled.hpp beside the templates, in one file, and on the emulated GPU.

#include "topiccomment/compiled.hpp"
// After it, since that is the order in which their names could clash.
#include "emulator.hpp"
#include "support/planted.hpp"
#include "support/scratch.hpp"
#include "support/test.hpp"
#include "topiccomment/all.hpp"

namespace {

namespace compiled = tc::compiled;

const tc::Corpus site = Planted::paired(24, 3);
const tc::Article query{.body = "a1 a2 a3 a4"};

TEST_CASE("it writes the bytes and finds the hits of the templates", "[compiled]") {
  const Scratch folder;
  const auto theirs = tc::Commenter::train(site.articles, site.comments, Planted::quick());
  const auto ours =
      compiled::Commenter::train(site.articles, site.comments, Planted::quick(), {.threads = 2});
  ours.model().stop_threads();
  theirs.save(folder / "theirs");
  ours.save(folder / "ours");
  for (const auto& file : std::filesystem::directory_iterator(folder / "theirs"))
    CHECK(read_bytes(file) == read_bytes(folder / "ours" / file.path().filename()));

  const tc::SuggestOptions options{.count = 7, .explain = true};
  const tc::Suggestions expected = theirs.suggest(query, options);
  CHECK(expected.hits.size() == 7);
  CHECK(ours.suggest(query, options) == expected);
  CHECK(compiled::Commenter::load(folder / "theirs").suggest_each({&query, 1}, options)[0] ==
        expected);
  CHECK(ours.model().embed("a1 b2") == theirs.model().embed("a1 b2"));
  CHECK(ours.model().topic_words(1) == theirs.model().topic_words(1));
  CHECK(rank(ours.model(), query, site.comments) == rank(theirs.model(), query, site.comments));
  CHECK(evaluate(ours.model(), site).size() ==
        tc::evaluate_all<tc::Cpu<float>>({theirs.model()}, {}, site).size());
}

TEST_CASE("it keeps a live site", "[compiled]") {
  const Scratch folder;
  const auto model = compiled::train_model({}, site.articles, site.comments, Planted::quick());
  compiled::Commenter(model, site.articles, site.comments).save(folder / "index");
  save_model(model, folder / "model");
  auto live =
      compiled::Commenter::open(compiled::load_model({}, folder / "model"), folder / "index");

  live.add({.id = "new", .text = query.body});
  CHECK(live.suggest(query, {.source_weight = 0}).hits.at(0).id == "new");
  write_bytes(folder / "today.jsonl", R"({"id": "new", "text": "a1", "status": "spam"})"
                                      "\n"
                                      R"({"id": "newer", "text": "a2"})");
  CHECK(live.add(compiled::read_update(folder / "today.jsonl")).removed == 1);
  CHECK_FALSE(live.find("new"));
  CHECK(live.remove("newer") == 1);
  CHECK(live.add({{.id = "x", .text = "a1"}, {.id = "y", .text = "a2"}}).comments == 2);
  auto copy = tc::Commenter::load(folder / "index");
  CHECK(copy.add({{.id = "x", .text = "b1"}, {.id = "z", .text = "b2"}}).replaced == 1);
  CHECK(copy.add({.id = "one", .text = "b3"}).comments == 1);
  CHECK(copy.remove("one") + copy.remove(std::string("z")) == 2);
  live.compact();

  std::stringstream exported;
  compiled::export_index(folder / "index", exported);
  CHECK(compiled::read_records(exported, "export", [](const tc::Record&) {}).records ==
        site.articles.size() + live.size());
  const auto newer = compiled::train_model({}, {}, site.comments, Planted::quick(1));
  CHECK(reindex(newer, folder / "index").comments == live.size());
  CHECK(live.is_superseded());
  CHECK_FAILS(tc::FileError, "another model", compiled::Commenter::open(model, folder / "index"));
}

TEST_CASE("it writes replies", "[compiled]") {
  const Scratch folder;
  tc::TrainOptions options = Planted::quick(1);
  options.model = tc::ModelKind::s2s;
  save_model(compiled::train_reply_model({}, site.articles, site.comments, options),
             folder / "model");
  CHECK(compiled::model_kind(folder / "model") == tc::ModelKind::s2s);
  const tc::Replies written = compiled::load_reply_model({}, folder / "model").reply(query);
  CHECK_FALSE(written.replies.empty());
  CHECK(written == tc::load_reply_model(tc::Cpu(1), folder / "model").reply(query));
}

TEST_CASE("the device is chosen at run time", "[compiled]") {
  const Scratch folder;
  const tc::DeviceOptions gpu{.device = tc::DeviceKind::cuda};
  const auto on_cpu = compiled::Commenter::train({}, site.comments, Planted::quick());
  on_cpu.save(folder / "index");
  const std::size_t launches = emulator::counts.launches;
  const auto on_gpu = compiled::Commenter::load(folder / "index", gpu);
  CHECK(on_gpu.suggest(query).hits.at(0).id == on_cpu.suggest(query).hits.at(0).id);
  CHECK(emulator::counts.launches > launches);

  const std::vector<float> pool{1, 0, 0, 1, 2, 2};
  for (const tc::DeviceOptions& device : {gpu, tc::DeviceOptions{}}) {
    const compiled::VectorIndex index(device, {pool.data(), 3, 2});
    CHECK(index.search({pool.data(), 1, 2}, {.k = 2})[0] == std::vector<tc::Hit>{{2, 2}, {0, 1}});
  }
  CHECK_FAILS(tc::ArgumentError, "threads",
              compiled::Commenter::load(folder / "index", {.threads = 0}));
}

}  // namespace
