// Raw text to an index on disk; then its first answer, and updates. Run one size at a time.

#include <atomic>
#include <thread>
#include <utility>

#include "support.hpp"
#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/io/corpus_builder.hpp"

namespace {

using Model = tc::Model<tc::Cpu<float>>;

Model open_model(const Paths& paths) {
  return tc::load_model(tc::Cpu<float>(benchmark_threads), paths[0]);
}

/// Halves of two real comments, so that few texts repeat.
tc::Comment spliced_comment(const tc::Corpus& corpus, std::size_t number) {
  const auto half = [&](std::size_t side) {
    const std::string& text =
        corpus.comments[tc::Random(number).at(side).below(corpus.comments.size())].text;
    const std::size_t middle = std::min(text.find(' ', text.size() / 2), text.size());
    return side == 0 ? text.substr(0, middle) : text.substr(middle);
  };
  return {std::to_string(number), half(0) + half(1)};
}

/// The most heap and stack that the process holds during `work`, read every two milliseconds.
double peak_heap_bytes(const std::function<void()>& work) {
  double peak = 0;
  std::jthread watcher([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(2)))
      peak = std::max(peak, memory_bytes("RssAnon"));
  });
  work();
  watcher = {};
  return peak;
}

void time_indexing(benchmark::State& state, const Paths& paths, const tc::Corpus& corpus) {
  const Model model = open_model(paths);
  for ([[maybe_unused]] auto _ : state) {
    state.counters["heap_bytes"] = peak_heap_bytes([&] {
      tc::IndexWriter writer(model, paths[2]);
      for (std::size_t i = 0; i < static_cast<std::size_t>(state.range()); ++i)
        writer.add(spliced_comment(corpus, i));
      writer.finish({.force = true});
    });
  }
}

/// Until the change is on disk. With `reopen`, each time from opening the index, as `add` does.
void time_adding(benchmark::State& state, const Paths& paths, const tc::Corpus& corpus,
                 bool reopen) {
  auto commenter = tc::Commenter::open(open_model(paths), paths[2]);
  std::vector<tc::Comment> comments;
  std::vector<std::string> ids;
  for (std::size_t i = commenter.size(); comments.size() < 1000; ++i)
    ids.push_back(comments.emplace_back(spliced_comment(corpus, i)).id);
  commenter.remove(ids);  // as any earlier change would, this verifies the tables of ids
  for ([[maybe_unused]] auto _ : state) {
    if (reopen) {
      tc::IndexWriter writer(commenter.model(), paths[2], tc::IndexMode::add);
      for (const tc::Comment& comment : comments) writer.add(comment);
      writer.finish();
    } else {
      commenter.add(comments);
    }
  }
  commenter.remove(ids);
}

/// Until the text is gone from the disk, each time from opening the index, as `remove` does.
void time_removing(benchmark::State& state, const Paths& paths) {
  auto commenter = tc::Commenter::open(open_model(paths), paths[2]);
  std::vector<tc::Comment> removed;
  for (std::size_t i = 0; std::cmp_less(removed.size(), state.max_iterations); ++i) {
    const auto found = commenter.find(std::to_string(tc::Random(i).below(commenter.size())));
    if (found && std::ranges::count(removed, *found) == 0) removed.push_back(*found);
  }
  auto next = removed.begin();
  for ([[maybe_unused]] auto _ : state) tc::remove_comments(paths[2], std::array{(next++)->id});
  commenter.add(removed);
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {"MODEL", "CORPUS.jsonl", "INDEX"}, [](const Paths& paths) {
    const tc::Corpus corpus = tc::read_corpus(paths[1]);
    tc::detail::require(!corpus.comments.empty() && !corpus.articles.empty(),
                        "the corpus needs articles and comments");
    add("index", [&](benchmark::State& state) { time_indexing(state, paths, corpus); })
        ->Arg(100'000)
        ->Arg(4'500'000)
        ->Iterations(1);
    for (const auto& named : tc::scorer_names) {
      add("first_answer_" + std::string(named.first), [&](benchmark::State& state) {
        for ([[maybe_unused]] auto _ : state) {
          const auto commenter = tc::Commenter::open(open_model(paths), paths[2]);
          benchmark::DoNotOptimize(commenter.suggest(corpus.articles[0], {10, named.second}));
        }
      })->Iterations(1);
    }
    for (const bool reopen : {false, true}) {
      add(reopen ? "open_and_add_1000" : "add_1000", [&, reopen](benchmark::State& state) {
        time_adding(state, paths, corpus, reopen);
      })->Iterations(1);
    }
    add("open_and_remove_1", [&](benchmark::State& state) {
      time_removing(state, paths);
    })->Iterations(20);
    benchmark::RunSpecifiedBenchmarks();
  });
}
