// What a writer refuses, the ids that it gives, and how it shares a folder.

#include "support/disk_faults.hpp"
#include "support/formats.hpp"
#include "support/index_files.hpp"
#include "support/test.hpp"
#include "topiccomment/commenter/commenter.hpp"

namespace {

struct WrittenIndex {
  tc::IndexSummary write(const std::vector<tc::Comment>& comments,
                         const tc::ReplaceOptions& options = {},
                         tc::IndexMode mode = tc::IndexMode::create) const {
    tc::IndexWriter writer(model, folder, mode);
    for (const tc::Comment& comment : comments) writer.add(comment);
    return writer.finish(options);
  }

  tc::IndexSummary add(const std::vector<tc::Comment>& comments) const {
    return write(comments, {}, tc::IndexMode::add);
  }

  tc::Model<tc::Cpu<float>> model = stored_model();
  Scratch scratch;
  std::filesystem::path folder = scratch / "index";
};

}  // namespace

TEST_CASE_METHOD(WrittenIndex, "a far smaller index replaces another only by force", "[updates]") {
  write(marked_comments(40));
  const auto before = folder_bytes(folder);
  CHECK_FAILS(tc::InputError, "holds 40 comments, and the new index would hold 19",
              write(marked_comments(19)));
  CHECK_FAILS(tc::InputError, "51 of 100 records skipped",
              write(marked_comments(49), {.records = 100, .skipped = 51}));
  CHECK_FAILS(tc::InputError, "ReplaceOptions::force",
              tc::Commenter(stored_model(), marked_comments(19)).save(folder));
  CHECK((folder_bytes(folder) == before));

  CHECK(write(marked_comments(20), {.records = 40, .skipped = 20}).comments == 20);
  CHECK(write(marked_comments(9), {.force = true}).comments == 9);
  CHECK(write(marked_comments(1)).comments == 1);
  CHECK_FAILS(tc::InputError, "would hold 0", write({}));
  CHECK(comments_of(folder).size() == 1);
}

TEST_CASE_METHOD(WrittenIndex, "removals do not stop a Commenter from saving", "[updates]") {
  tc::Commenter commenter(stored_model(), marked_comments(40));
  commenter.save(folder);
  for (const tc::Comment& comment : marked_comments(39)) commenter.remove(std::array{comment.id});
  commenter.save(folder);
  CHECK(comments_of(folder).size() == 1);
}

TEST_CASE_METHOD(WrittenIndex, "a comment with no id has one id, however it comes", "[updates]") {
  const std::vector<tc::Comment> comments{{.text = "a1", .article_id = "p", .tags = {"first"}},
                                          {.text = "a1", .article_id = "q"},
                                          {.text = "a1", .article_id = "p", .tags = {"second"}}};
  const tc::IndexSummary summary = write(comments);
  CHECK(summary.comments == 2);
  CHECK(summary.repeats == 1);
  const std::vector<tc::Comment> held = comments_of(folder);
  CHECK(held[0].id == "f9a38c6ea40fdbaa");  // as release 0.1.0 added it
  CHECK(held[0].tags == comments[0].tags);
  CHECK(tc::Commenter(stored_model(), comments).find(held[1].id) == held[1]);

  CHECK(add(comments).replaced == 2);
  CHECK(add({comments[1], held[1]}).repeats == 1);
  CHECK(add({{"1", "b1"}, {"2", "b2"}}).replaced == 0);
  CHECK(comments_of(folder).size() == 4);
  const tc::Date day(std::chrono::days(1));
  CHECK(
      add({{.text = "a1"}, {.text = "a1", .tags = {"x"}}, {.text = "a1", .date = day}}).comments ==
      3);
}

TEST_CASE("a comment may have 1,000 tags and no more", "[updates]") {
  tc::Comment comment{.id = "c", .tags = std::vector<std::string>(1000, "x")};
  CHECK(tc::Commenter(stored_model(), {&comment, 1}).find("c") == comment);
  comment.tags.emplace_back("y");
  CHECK_FAILS(tc::InputError, "'c' has 1001 tags, which is over the limit of 1000",
              tc::Commenter(stored_model(), {&comment, 1}));
}

TEST_CASE_METHOD(WrittenIndex, "an add that has paused holds up nobody, and loses nothing",
                 "[updates]") {
  write({{"gone", "b1"}, {"stays", "b2"}});
  const std::vector<tc::Comment> comments = marked_comments(2100, 1000);
  tc::IndexWriter paused(model, folder, tc::IndexMode::add);
  for (const tc::Comment& comment : comments) paused.add(comment);
  REQUIRE(is_on_disk(folder, comments[0].text));
  {
    tc::IndexWriter abandoned(model, folder, tc::IndexMode::add);
    for (std::size_t n = 0; n < 2100; ++n)
      abandoned.add({std::to_string(n), "never" + comments[n].text});
    REQUIRE(is_on_disk(folder, "never"));
  }
  CHECK_FALSE(is_on_disk(folder, "never"));

  tc::remove_comments(folder, std::array<std::string, 1>{"gone"});
  add({{comments[5].id, "b3"}});
  tc::compact_index(folder);
  CHECK(paused.finish().replaced == 1);
  std::vector<tc::Comment> expected{{"stays", "b2"}};
  expected.insert(expected.end(), comments.begin(), comments.end());
  CHECK((comments_of(folder) == expected));
  for (const auto& file : folder_bytes(folder))
    CHECK(file.first.find("staged") == std::string::npos);
}

TEST_CASE_METHOD(WrittenIndex, "writers take turns by a lock on a file", "[updates]") {
  write(marked_comments(2));
  const tc::detail::Descriptor file(folder / "writer.lock");
  REQUIRE(flock(file.get(), LOCK_EX | LOCK_NB) == 0);
  CHECK_FAILS(tc::FileError, "another process is writing", write(marked_comments(3)));
  flock(file.get(), LOCK_UN);
  const tc::IndexWriter writer(model, folder);
  CHECK(flock(file.get(), LOCK_EX | LOCK_NB) != 0);
}

TEST_CASE_METHOD(WrittenIndex, "when the disk fails, a change throws or is made whole",
                 "[crashes]") {
  const std::vector<tc::Comment> older = marked_comments(12);
  const std::vector<std::function<void()>> changes{
      [&] { write(marked_comments(13)); },
      [&] {
        add({{older[1].id, "b1"}});
      },
      [&] { tc::remove_comments(folder, std::array{older[1].id}); },
      [&] { tc::reindex(other_stored_model(), folder); },
      [&] { save_model(other_stored_model(), folder / "kept beside"); }};
  const auto& change = changes.at(GENERATE(0U, 1U, 2U, 3U, 4U));
  const auto kind = GENERATE(DiskFault::fail_once, DiskFault::fail_from_then_on);
  const auto reset = [&] {
    std::filesystem::remove_all(folder);
    write(older);
    save_model(model, folder / "kept beside");
  };
  reset();
  const auto before = folder_bytes(folder);
  change();
  const auto after = folder_bytes(folder);

  std::size_t failures = 0;
  for (std::size_t calls = 0, struck = 1; struck != 0; ++calls) {
    CAPTURE(calls);
    reset();
    bool failed = false;
    {
      const DiskFault fault(kind, calls);
      failed = message_of<tc::FileError>(change) != message_of<tc::FileError>([] {});
      struck = fault.has_struck();
    }
    CHECK((folder_bytes(folder) == (failed ? before : after)));
    failures += failed;
  }
  CHECK(failures >= 5);  // a write, two syncs, a close and a rename at the least
}
