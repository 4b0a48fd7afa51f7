// Searches during updates. CI also runs these under ThreadSanitizer.

#include <atomic>
#include <future>

#include "support/formats.hpp"
#include "support/scratch.hpp"
#include "support/test.hpp"
#include "topiccomment/commenter/commenter.hpp"

TEST_CASE("a search sees all of an update or none, and never a removed comment", "[concurrency]") {
  const bool in_folder = GENERATE(false, true);
  const Scratch scratch;
  tc::Commenter(stored_model(), {}).save(scratch / "index");
  tc::Commenter commenter = in_folder ? tc::Commenter::open(stored_model(2), scratch / "index")
                                      : tc::Commenter(stored_model(2), {});
  constexpr int turns = 25;
  std::array<std::atomic<int>, 2> removed{};  // each writer's pairs below this are gone
  const auto pair = [](std::size_t writer, int turn) {
    const std::string id = std::to_string(writer) + std::to_string(turn);
    return std::vector<tc::Comment>{{id + " left", "a1 l" + id}, {id + " right", "a1 r" + id}};
  };
  const auto write = [&](std::size_t writer) {
    for (int turn = 0; turn < turns; ++turn) {
      commenter.add(pair(writer, turn));
      if (turn < 2) continue;
      const auto old = pair(writer, turn - 2);
      commenter.remove(std::array{old[0].id, old[1].id});
      removed[writer] = turn - 1;
      if (turn % 5 == 0) commenter.compact();
    }
  };
  const auto search = [&](tc::Scorer scorer) {
    int faults = 0;
    while (removed[0] < turns - 2 || removed[1] < turns - 2) {
      const std::array<int, 2> gone{removed[0], removed[1]};
      const auto found = commenter.suggest({.title = "a1"}, {.count = 99, .scorer = scorer});
      faults += found.hits.size() % 2 != 0;
      for (const auto& hit : found) faults += std::stoi(hit.id.substr(1)) < gone[hit.id[0] == '1'];
    }
    return faults;
  };

  auto by_topic = std::async(std::launch::async, search, tc::Scorer::topic);
  auto by_both = std::async(std::launch::async, search, tc::Scorer::hybrid);
  auto first = std::async(std::launch::async, write, 0);
  auto second = std::async(std::launch::async, write, 1);
  CHECK_NOTHROW(first.get());
  CHECK_NOTHROW(second.get());
  removed[0] = removed[1] = turns - 2;  // frees the searches even if a writer threw
  CHECK(by_topic.get() == 0);
  CHECK(by_both.get() == 0);
  CHECK(commenter.size() == 8);
}
