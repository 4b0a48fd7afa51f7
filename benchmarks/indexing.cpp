// Raw text to an index on disk. Run one size at a time: the peak memory is the process's.

#include "corpus.hpp"
#include "support.hpp"
#include "topiccomment/commenter/index_writer.hpp"
#include "topiccomment/cpu/cpu.hpp"

int main(int argc, char** argv) {
  return run(argc, argv, {"MODEL", "CORPUS.jsonl", "INDEX"}, [](const Paths& paths) {
    const auto model = tc::load_model(tc::Cpu<float>(benchmark_threads), paths[0]);
    const tc::Corpus corpus = read_corpus(paths[1]);
    tc::detail::require(!corpus.comments.empty(), "the corpus has no comments");
    add("index",
        [&](benchmark::State& state) {
          for ([[maybe_unused]] auto _ : state) {
            tc::IndexWriter writer(model, paths[2]);
            for (std::size_t i = 0; i < static_cast<std::size_t>(state.range()); ++i) {
              const std::string id = std::to_string(i);  // also keeps each text from being a repeat
              writer.add({id, corpus.comments[i % corpus.comments.size()].text + " #" + id});
            }
            writer.finish();
          }
          state.counters["peak_bytes"] = peak_bytes();
        })
        ->Arg(100'000)
        ->Arg(1'000'000)
        ->Iterations(1);
    benchmark::RunSpecifiedBenchmarks();
  });
}
