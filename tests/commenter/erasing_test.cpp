// What a removal or a replacement leaves in the files.

#include <set>

#include "support/formats.hpp"
#include "support/index_files.hpp"
#include "support/test.hpp"
#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/io/file_info.hpp"

namespace {

/// Its comments fill several files.
struct LongComments {
  LongComments() { tc::Commenter(stored_model(), comments).save(folder); }

  bool has_trace_of(const tc::Comment& comment) const {
    const std::int64_t seconds = comment.date.value_or(tc::Date()).time_since_epoch().count();
    const std::string date(tc::detail::as_text(std::as_bytes(std::span(&seconds, 1))));
    return std::ranges::any_of(std::array{comment.text, comment.article_id, comment.tags[0], date},
                               [&](const std::string& field) { return is_on_disk(folder, field); });
  }

  /// Whether the key of its own word is in a segment.
  bool has_terms_of(std::size_t number) const {
    const std::uint64_t key = tc::detail::term_key("text<" + std::to_string(number) + '>');
    return is_on_disk(folder, std::string(tc::detail::as_text(std::as_bytes(std::span(&key, 1)))));
  }

  std::vector<tc::Comment> comments = marked_comments(100, 40'000);
  Scratch scratch;
  std::filesystem::path folder = scratch / "index";
};

}  // namespace

TEST_CASE_METHOD(LongComments, "a removed or replaced comment leaves the files at once",
                 "[updates]") {
  auto commenter = tc::Commenter::open(stored_model(), folder);
  for (const std::size_t n : {0U, 30U, 31U, 60U, 99U}) REQUIRE(has_trace_of(comments[n]));

  CHECK(tc::remove_comments(folder, std::array{comments[0].id, comments[99].id}) == 2);
  CHECK(commenter.remove(std::array{comments[30].id}) == 1);
  commenter.add(std::vector<tc::Comment>{{comments[31].id, "a1 mended"}});
  const auto model = stored_model();
  tc::IndexWriter writer(model, folder, tc::IndexMode::add);
  writer.add({comments[60].id, "a2 mended"});
  writer.finish();

  for (const std::size_t n : {0U, 30U, 31U, 60U, 99U}) CHECK_FALSE(has_trace_of(comments[n]));
  for (const std::size_t n : {0U, 30U, 99U}) CHECK_FALSE(is_on_disk(folder, comments[n].id));
  for (const std::size_t n : {1U, 29U, 32U, 98U})
    CHECK(commenter.find(comments[n].id) == comments[n]);
  CHECK_FALSE(commenter.find(""));
}

TEST_CASE_METHOD(LongComments, "a removal writes one small file and the manifest", "[updates]") {
  const auto before = folder_bytes(folder);
  tc::remove_comments(folder, std::array{comments[50].id});
  auto written = folder_bytes(folder);
  CHECK(written.size() == before.size());
  std::erase_if(written, [&](const auto& file) { return before.contains(file.first); });
  REQUIRE(written.size() == 1);
  CHECK(written.begin()->second.size() < 1'100'000);
}

TEST_CASE_METHOD(LongComments, "terms go when a fifth of the segment is removed", "[updates]") {
  auto commenter = tc::Commenter::open(stored_model(), folder);
  for (std::size_t n = 0; n < 19; ++n) commenter.remove(std::array{comments[5 * n].id});
  REQUIRE(has_terms_of(0));
  auto expected = commenter.suggest({"a1 b2"}, {.count = 100});
  std::erase_if(expected.hits, [&](const auto& hit) { return hit.id == comments[1].id; });
  commenter.remove(std::array{comments[1].id});
  CHECK_FALSE(has_terms_of(0));
  CHECK_FALSE(has_terms_of(1));
  CHECK(has_terms_of(2));
  CHECK((commenter.suggest({"a1 b2"}, {.count = 100}) == expected));
}

TEST_CASE_METHOD(LongComments, "a reader keeps the comments of its moment", "[updates]") {
  const tc::Commenter copy = tc::Commenter::load(folder);
  std::vector<tc::Comment> exported;
  tc::for_each_comment(folder, [&](const tc::Comment& comment) {
    if (exported.empty()) tc::remove_comments(folder, std::array{comments[90].id});
    exported.push_back(comment);
  });
  CHECK_FALSE(has_trace_of(comments[90]));
  CHECK((exported == comments));
  CHECK((copy.find(comments[90].id) == comments[90]));
}

TEST_CASE_METHOD(LongComments, "what was removed in memory is not saved", "[updates]") {
  tc::Commenter copy = tc::Commenter::load(folder);
  copy.remove(std::array{comments[7].id});
  copy.save(folder);
  CHECK_FALSE(has_trace_of(comments[7]));
  CHECK(has_trace_of(comments[8]));
}

TEST_CASE_METHOD(LongComments, "even a removal of nothing deletes what a dead writer left",
                 "[updates]") {
  const auto before = folder_bytes(folder);
  const std::string name = tc::detail::comments_name("0123456789abcdef");
  for (const char* ending : {"", ".partial-7-0", ".staged-3", ".staged-0.partial-7-0"})
    write_bytes(folder / (name + ending), "secret");
  write_bytes(folder / "writer.lock.staged-0", "");
  std::vector<std::string> missing;
  CHECK(tc::remove_comments(folder, std::array<std::string, 3>{"y", "x", "y"},
                            [&](const std::string& id) { missing.push_back(id); }) == 0);
  CHECK(missing == std::vector<std::string>{"y", "x"});
  CHECK((folder_bytes(folder) == before));
}

TEST_CASE_METHOD(LongComments, "a file cut short is named when the index opens", "[updates]") {
  for (const auto& [name, bytes] : folder_bytes(folder)) {
    if (!name.starts_with("segment") && !name.starts_with("comments")) continue;
    write_bytes(folder / name, bytes.substr(0, bytes.size() - 1));
    CHECK_FAILS(tc::FileError, name + ": the file is damaged: it is cut short",
                tc::Commenter::open(stored_model(), folder));
    write_bytes(folder / name, bytes);
  }
}

TEST_CASE("a filter follows a comment whose tags alone are replaced", "[updates]") {
  const Scratch scratch;
  tc::Commenter(stored_model(), {}).save(scratch / "index");
  auto commenter = tc::Commenter::open(stored_model(), scratch / "index");
  for (const std::string tag : {"old", "new"}) {
    commenter.add(std::vector<tc::Comment>{{.id = "1", .text = "a1", .tags = {tag}}});
    CHECK(commenter.suggest({"a1"}, {.filter = {.tags = {"new"}}}).hits.empty() == (tag == "old"));
  }
}
