// Writers in other processes: killed at random moments, or racing each other.

#include <sys/wait.h>

#include <csignal>
#include <random>
#include <thread>

#include "support/formats.hpp"
#include "support/scratch.hpp"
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
