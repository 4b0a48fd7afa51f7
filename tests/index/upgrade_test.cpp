// An index of format 1, as the release wrote it: 7 comments, of which "3" is removed.

#include <filesystem>
#include <functional>

#include "support/formats.hpp"
#include "support/scratch.hpp"
#include "support/test.hpp"
#include "topiccomment/commenter/commenter.hpp"

namespace {

struct OldIndex {
  OldIndex() { std::filesystem::copy(stored_file("index"), folder); }

  tc::Commenter open() const { return tc::Commenter::open(stored_model(), folder); }

  static std::vector<tc::Suggestions> answers(const tc::Commenter& commenter) {
    std::vector<tc::Suggestions> all;
    for (const tc::Scorer scorer : commenter.model().scorers())
      all.push_back(commenter.suggest({"a1 a2", "a3 b1"}, {.count = 9, .scorer = scorer}));
    return all;
  }

  static bool is_upgraded(const std::filesystem::path& index) {
    const tc::detail::StoredIndex stored(index);
    const bool upgraded = stored.version == 2;
    for (const auto& part : stored.contents.parts) CHECK(part.segment->is_outdated() != upgraded);
    return upgraded;
  }

  Scratch scratch;
  std::filesystem::path folder = scratch / "index";
};

}  // namespace

TEST_CASE_METHOD(OldIndex, "an old index answers as a new one would, and is left as it is",
                 "[index]") {
  const tc::Commenter old = open();
  std::vector<tc::Comment> comments;
  for (const char* id : {"0", "1", "2", "4", "5", "6"}) comments.push_back(old.find(id).value());
  CHECK(comments[1].tags == std::vector<std::string>{"x"});
  const auto found = answers(old);
  const auto expected = answers(tc::Commenter(stored_model(), comments));
  for (std::size_t s = 0; s < found.size(); ++s) {
    REQUIRE(found[s].hits.size() == expected[s].hits.size());
    REQUIRE_FALSE(found[s].hits.empty());
    for (std::size_t i = 0; i < found[s].hits.size(); ++i) {
      CHECK(found[s].hits[i].id == expected[s].hits[i].id);
      CHECK(std::abs(found[s].hits[i].score - expected[s].hits[i].score) < 1e-4F);
    }
  }
  CHECK_FALSE(is_upgraded(folder));
}

TEST_CASE_METHOD(OldIndex, "every kind of write upgrades an old index, and changes no score",
                 "[index]") {
  tc::Commenter commenter = open();
  const auto before = answers(commenter);
  const std::vector<tc::Comment> blank{{"new", ""}};
  const std::vector<std::function<void()>> writes{
      [&] { tc::compact_index(folder); }, [&] { commenter.compact(); },
      [&] { commenter.add(blank); }, [&] { commenter.remove(std::array<std::string, 1>{"none"}); },
      [&] { commenter.save(folder); }};
  writes.at(GENERATE(0U, 1U, 2U, 3U, 4U))();
  CHECK(is_upgraded(folder));
  CHECK(answers(commenter) == before);
  CHECK(answers(open()) == before);
  CHECK_FALSE(commenter.find("3"));
  for (const auto& file : std::filesystem::directory_iterator(stored_file("index"))) {
    if (file.path().filename() != "manifest.json")
      CHECK_FALSE(std::filesystem::exists(folder / file.path().filename()));
  }
}

TEST_CASE_METHOD(OldIndex, "a write that does not finish leaves an old index whole", "[index]") {
  const auto before = answers(open());
  {
    tc::detail::IndexFolderWriter writer{tc::detail::StoredIndex(folder)};
    writer.contents.erase_removed(writer.store());
    CHECK(answers(open()) == before);  // as after a crash
  }
  CHECK_FALSE(is_upgraded(folder));
  CHECK(answers(open()) == before);
  CHECK(std::distance(std::filesystem::directory_iterator(folder), {}) == 3);  // with the lock
}

TEST_CASE("an inverted index that would read out of bounds is noticed", "[index]") {
  tc::detail::TermIndex index;
  for (std::uint64_t row = 0; row < 50; ++row) index.add({{row % 7, 0.5F}});
  index.finish();
  tc::detail::TermIndexView view = index.view();
  CHECK(view.is_consistent());
  view.rows = 20;
  CHECK_FALSE(view.is_consistent());
  view = index.view();
  view.postings = view.postings.subspan(1);
  CHECK_FALSE(view.is_consistent());
  view = index.view();
  view.keys = view.keys.subspan(1);
  CHECK_FALSE(view.is_consistent());
}
