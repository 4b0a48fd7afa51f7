// Raw text to topic vectors: all of a corpus's comments.

#include <string_view>
#include <vector>

#include "support.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/io/corpus_builder.hpp"
#include "topiccomment/io/model_file.hpp"

int main(int argc, char** argv) {
  return run(argc, argv, {"MODEL", "CORPUS.jsonl"}, [](const Paths& paths) {
    const auto model = tc::load_model(tc::Cpu<float>(benchmark_threads), paths[0]);
    const tc::Corpus corpus = tc::read_corpus(paths[1]);
    std::vector<std::string_view> texts;
    for (const tc::Comment& comment : corpus.comments) texts.push_back(comment.text);
    add("embed", [&](benchmark::State& state) {
      for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(model.embed(texts));
    });
    benchmark::RunSpecifiedBenchmarks();
  });
}
