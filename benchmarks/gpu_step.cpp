// A training step on a GPU. It makes bags of words, and leaves them in FOLDER for PyTorch.

#include "bags.hpp"
#include "support.hpp"
#include "topiccomment/cuda/cuda.hpp"
#include "topiccomment/models/topic_objective.hpp"
#include "topiccomment/models/trainer.hpp"
#include "workbench/data/synthetic.hpp"

namespace {

/// An article for every 27 comments.
tc::SparseMatrix<float> synthetic_bags(bench::Threads& threads) {
  tc::SparseMatrix<float> bags(paper_words);
  for (const auto& [rows, tokens] : {std::pair{1150U, 450U}, {30'850U, 28U}}) {
    const auto counts = bench::zipf_counts(threads, {rows, paper_words}, tokens, tc::Random(rows));
    for (std::size_t r = 0; r < rows; ++r) {
      std::vector<tc::SparseMatrix<float>::Entry> row;
      for (std::size_t i = counts.offsets[r]; i < counts.offsets[r + 1]; ++i)
        row.push_back({counts.indices[i], counts.values[i]});
      bags.add_row(row);
    }
  }
  return bags;
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {"FOLDER"}, [](const Paths& paths) {
    const tc::Cuda gpu;
    const tc::SparseMatrix<float> bags = synthetic_bags(gpu.host_threads());
    save_bags(bags, 0, bags.rows(), paths[0] + "/documents");
    tc::TopicNetwork network(
        gpu, {.words = paper_words, .hidden = paper_hidden, .topics = paper_topics});
    tc::TopicObjective objective(network, bags, bags, paper_batch);
    tc::Trainer trainer(gpu, objective, {.learning_rate = tc::Ramp::constant(5e-5)});
    constexpr int steps = 32;  // which share one wait
    const auto train = [&] {
      for (int step = 0; step < steps; ++step) trainer.step();
      tc::detail::require(std::isfinite(trainer.epoch_so_far().loss), "the loss is not finite");
    };
    train();
    add("step", [&](benchmark::State& state) {
      while (state.KeepRunningBatch(steps)) train();
    });
    benchmark::RunSpecifiedBenchmarks();
  });
}
