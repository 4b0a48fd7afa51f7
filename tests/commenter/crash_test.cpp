// Writers in other processes: killed at random moments, or racing each other.

#include <sys/wait.h>

#include <csignal>
#include <random>
#include <set>
#include <thread>

#include "support/disk_faults.hpp"
#include "support/formats.hpp"
#include "support/index_files.hpp"
#include "support/test.hpp"
#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/io/file_info.hpp"

namespace {

pid_t start_process(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child > 0) return child;
  try {
    work();
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

/// Comments `first` to 19, all of one edition.
std::vector<tc::Comment> edition(int number, int first = 0) {
  std::vector<tc::Comment> comments;
  for (int i = first; i < 20; ++i)
    comments.push_back(
        {std::to_string(i), tc::detail::join("a1 ", i), false, std::to_string(number)});
  return comments;
}

}  // namespace

TEST_CASE("after each of 200 kills, the old or the new file opens whole", "[crashes]") {
  const Scratch scratch;
  const auto index = scratch / "index";
  tc::Commenter(stored_model(), edition(0)).save(index);
  auto live = tc::Commenter::open(stored_model(), index);
  const tc::Checkpoint checkpoint = tc::load_checkpoint(stored_file("nvtm.checkpoint"));
  const auto save_files = [&] {
    save_model(live.model(), scratch / "model");
    save_checkpoint(checkpoint, scratch / "checkpoint");
  };
  save_files();

  const auto change = [&](int turn) {
    if (turn % 5 == 0) tc::Commenter(stored_model(), edition(turn)).save(index);
    if (turn % 5 == 1) live.add(edition(turn));
    if (turn % 5 == 2) live.remove(std::array<std::string, 3>{"0", "1", "2"});
    if (turn % 5 == 3) live.compact();
    if (turn % 5 == 4) save_files();
  };
  // Kills are spread over the time that a round of changes takes here.
  const auto start = std::chrono::steady_clock::now();
  for (int turn = 0; turn < 5; ++turn) change(turn);
  const auto round = std::chrono::steady_clock::now() - start;

  std::mt19937 random(7);
  std::set<std::string> editions;
  for (int kills = 0; kills < 200; ++kills) {
    CAPTURE(kills);
    const pid_t child = start_process([&] {
      for (int turn = 1001 * kills;; ++turn) change(turn);
    });
    std::this_thread::sleep_for(round * static_cast<int>(random() % 1000) / 1000);
    kill(child, SIGKILL);
    REQUIRE(WIFSIGNALED(status_of(child)));

    for (const char* name : {"model", "checkpoint", "index"})
      CHECK_NOTHROW(tc::file_info(scratch / name));
    const auto hits = tc::Commenter::load(index).suggest({.title = "a1"}, {.count = 99}).hits;
    REQUIRE((hits.size() == 20 || hits.size() == 17));
    CHECK(std::ranges::count(hits, hits[0].article_id, &tc::Comment::article_id) ==
          std::ssize(hits));
    editions.insert(hits[0].article_id);
  }
  CHECK(editions.size() > 10);
  live.compact();
  for (const auto& file : std::filesystem::directory_iterator(index))
    CHECK(file.path().string().find("partial") == std::string::npos);
}

TEST_CASE("two writers at once lose nothing, while a reader opens the index", "[crashes]") {
  const Scratch scratch;
  const auto index = scratch / "index";
  tc::Commenter(stored_model(), {}).save(index);
  const auto writer = [&](const std::string& name) {
    return start_process([&] {
      auto live = tc::Commenter::open(stored_model(), index);
      for (int i = 0; i < 40; ++i) {
        live.add(std::vector<tc::Comment>{{name + std::to_string(i), "a1"}});
        if (i % 4 == 3) live.remove(std::array{name + std::to_string(i - 2)});
        if (i % 10 == 9) live.compact();
      }
    });
  };
  const std::array writers{writer("first"), writer("second")};
  for (int i = 0; i < 300; ++i) CHECK_NOTHROW(tc::file_info(index));
  for (const pid_t child : writers) CHECK(status_of(child) == 0);
  CHECK(tc::Commenter::load(index).size() == 60);
}

namespace {

/// Runs `change` on a fresh copy of `original` and kills it, 100 times: at each of its calls to the
/// disk in turn, and then at random moments. Each must leave the old index or the new.
void check_100_kills(const std::filesystem::path& original,
                     const std::function<void(const std::filesystem::path&)>& change) {
  const Scratch scratch;
  const auto index = scratch / "index";
  const auto reset = [&] {
    std::filesystem::remove_all(index);
    std::filesystem::copy(original, index);
    write_bytes(index / "writer.lock", "");
  };
  reset();
  const auto before = folder_bytes(index);
  const auto start = std::chrono::steady_clock::now();
  change(index);
  const auto duration = std::chrono::steady_clock::now() - start;
  const auto after = folder_bytes(index);

  std::mt19937 random(7);
  std::set<bool> outcomes;
  bool at_calls = true;
  for (std::size_t kills = 0; kills < 100 || at_calls; ++kills) {
    CAPTURE(kills);
    reset();
    const pid_t child = start_process([&] {
      const DiskFault fault(DiskFault::kill_process, at_calls ? kills : SIZE_MAX);
      change(index);
      while (!at_calls) pause();
    });
    if (!at_calls) {
      std::this_thread::sleep_for(duration * static_cast<int>(random() % 1000) / 1000);
      kill(child, SIGKILL);
    }
    const int status = status_of(child);
    REQUIRE((WIFSIGNALED(status) || status == 0));
    at_calls = at_calls && status != 0;

    CHECK_NOTHROW(tc::file_info(index));
    tc::remove_comments(index, {});  // any writer clears what the killed one left
    const auto found = folder_bytes(index);
    CHECK((found == before || found == after));
    if (at_calls) outcomes.insert(found == after);
  }
  CHECK(outcomes.size() == 2);
}

}  // namespace

TEST_CASE("100 kills of a reindex leave the old index or the new", "[crashes]") {
  const Scratch scratch;
  tc::Commenter(stored_model(), marked_comments(50)).save(scratch / "index");
  const auto model = other_stored_model();
  check_100_kills(scratch / "index", [&](const auto& index) { tc::reindex(model, index); });
}

TEST_CASE("100 kills of an upgrade leave the old index or the new", "[crashes]") {
  check_100_kills(stored_file("index"), [](const auto& index) {
    tc::remove_comments(index, std::array<std::string, 1>{"5"});
  });
}

TEST_CASE("100 kills of automatic erasing leave the old index or the new", "[crashes]") {
  const Scratch scratch;
  tc::Commenter(stored_model(), marked_comments(50)).save(scratch / "index");
  // One comment leaves its file. Ten are a fifth, and so the segment is rewritten.
  const std::vector<tc::Comment> some = marked_comments(GENERATE(1U, 10U));
  std::vector<std::string> ids;
  for (const tc::Comment& comment : some) ids.push_back(comment.id);
  check_100_kills(scratch / "index", [&](const auto& index) { tc::remove_comments(index, ids); });
}

TEST_CASE("100 kills of an add leave the old index or the new, and nothing staged", "[crashes]") {
  const Scratch scratch;
  const auto model = stored_model();
  tc::Commenter(stored_model(), marked_comments(50)).save(scratch / "index");
  check_100_kills(scratch / "index", [&](const auto& index) {
    tc::IndexWriter writer(model, index, tc::IndexMode::add);
    writer.add({"id<1>", "a2"});
    writer.finish();
  });
}
