// Ways out of an index and on to a new model.

#include <future>
#include <sstream>

#include "support/formats.hpp"
#include "support/index_files.hpp"
#include "support/test.hpp"
#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/io/read_records.hpp"

namespace {

struct MovingIndex {
  MovingIndex() {
    tc::Commenter(stored_model(), marked_comments(30)).save(folder);
    auto commenter = tc::Commenter::open(stored_model(), folder);
    commenter.add(std::vector<tc::Comment>{{.id = "7", .text = "a2 b1", .numeric_id = true},
                                           {.text = "a1 \"b2\"\n\\", .generated = true},
                                           {.id = "id<3>", .text = "a3"}});
    commenter.remove(std::array<std::string, 1>{"id<4>"});
  }

  static tc::Suggestions answer(const tc::Commenter& commenter) {
    return commenter.suggest({"a1 a2", "b1"}, {.count = 99});
  }

  Scratch scratch;
  std::filesystem::path folder = scratch / "index";
};

}  // namespace

TEST_CASE_METHOD(MovingIndex, "an export is read back to the same answers", "[updates]") {
  std::stringstream lines;
  tc::export_index(folder, lines);
  std::vector<tc::Comment> read;
  tc::read_records(lines, "export.jsonl",
                   [&](const tc::Record& record) { read.push_back(record.comments.at(0)); });
  REQUIRE(read.size() == 31);
  CHECK((read == comments_of(folder)));
  CHECK((answer({stored_model(), read}) == answer(tc::Commenter::load(folder))));

  lines.setstate(std::ios::badbit);
  CHECK_FAILS(tc::FileError, "cannot write", tc::export_index(folder, lines));
}

TEST_CASE("an id is exported as a number only if it is read back the same", "[updates]") {
  const auto line = [](const char* id) { return tc::comment_json({id, "<b>", true}); };
  CHECK(line("-5") == R"({"id":-5,"text":"<b>","verbatim":true})");
  CHECK(line("18446744073709551615").starts_with(R"({"id":18446744073709551615,)"));
  for (const char* id : {"007", "1.5", "-0", "18446744073709551616", "x"})
    CHECK(line(id).starts_with(R"({"id":")"));
}

TEST_CASE_METHOD(MovingIndex, "a reindexed folder answers as a new index would", "[updates]") {
  if (GENERATE(false, true)) {
    std::filesystem::remove_all(folder);
    std::filesystem::copy(stored_file("index"), folder);
    save_model(stored_model(),
               folder / tc::detail::model_name(tc::detail::fingerprint(stored_model())));
  }
  const std::vector<tc::Comment> comments = comments_of(folder);
  CHECK_FAILS(tc::FileError, "with reindex", tc::Commenter::open(other_stored_model(), folder));
  CHECK(tc::reindex(other_stored_model(), folder).comments == comments.size());
  tc::Commenter(other_stored_model(), comments).save(scratch / "fresh");
  CHECK((folder_bytes(folder) == folder_bytes(scratch / "fresh")));
}

TEST_CASE_METHOD(MovingIndex, "a reindex that is cancelled changes nothing", "[updates]") {
  const auto before = folder_bytes(folder);
  CHECK_FAILS(tc::Cancelled, "cancelled",
              tc::reindex(other_stored_model(), folder, {[](auto) { return false; }}));
  CHECK((folder_bytes(folder) == before));
}

TEST_CASE_METHOD(MovingIndex, "the older model goes on answering, less what is removed",
                 "[updates]") {
  const auto model = stored_model();
  auto old = tc::Commenter::open(stored_model(), folder);
  tc::IndexWriter begun(model, folder, tc::IndexMode::add);
  begun.add({"late", "a1"});
  tc::Suggestions expected = answer(old);
  CHECK_FALSE(old.is_superseded());
  tc::reindex(other_stored_model(), folder);
  CHECK(old.is_superseded());
  CHECK((answer(old) == expected));

  CHECK_FAILS(tc::FileError, "another model", begun.finish());
  CHECK_FAILS(tc::FileError, "another model", old.add(marked_comments(1)));
  CHECK_FAILS(tc::FileError, "another model", old.save(folder));

  auto newer = tc::Commenter::open(other_stored_model(), folder);
  newer.remove(std::array{expected.hits[0].id});
  newer.add(std::vector<tc::Comment>{{expected.hits[1].id, "a1 a2 b1 edited"}});
  CHECK_FALSE(old.find(expected.hits[0].id));
  expected.hits.erase(expected.hits.begin(), expected.hits.begin() + 2);
  CHECK((answer(old) == expected));
  CHECK(old.size() == 30);
}

TEST_CASE_METHOD(MovingIndex, "a removal that waits for a reindex is made after it", "[updates]") {
  const auto reader = tc::Commenter::open(stored_model(), folder);
  const tc::Suggestions expected = answer(reader);
  std::future<std::size_t> removed;
  const auto meanwhile = [&](const tc::Progress&) {
    removed = std::async(std::launch::async, [&] {
      return tc::remove_comments(folder, std::array<std::string, 1>{"7"});
    });
    CHECK(removed.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
    CHECK((answer(reader) == expected));
    return true;
  };
  tc::reindex(other_stored_model(), folder, {meanwhile});
  CHECK(removed.get() == 1);
  CHECK_FALSE(tc::Commenter::open(other_stored_model(), folder).find("7"));
}
