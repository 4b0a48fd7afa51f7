// The default recipe for some epochs, with each softmax, on the bags of benchmark_prepare. It
// leaves the held-out texts' vectors in FOLDER, to be scored as the peer's are.

#include <string>
#include <vector>

#include "bags.hpp"
#include "support.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/models/topic/recipe.hpp"
#include "topiccomment/models/topic/sampled_objective.hpp"
#include "topiccomment/models/topic/topic_encoder.hpp"

namespace {

using Cpu = tc::Cpu<float>;

template <std::invocable<tc::TopicNetwork<Cpu>&> Train>
void time_training(const std::string& name, const std::string& folder,
                   const tc::NetworkSettings& settings, const Train& train) {
  const Cpu device(benchmark_threads);
  add(name, [=](benchmark::State& state) {
    tc::TopicNetwork network(device, settings);
    for ([[maybe_unused]] auto _ : state) train(network);
    tc::detail::TensorWriter writer(bags_format, {});
    std::vector<tc::Matrix<float>> kept;
    for (const std::string part : {"articles", "comments", "sample"}) {
      const tc::SparseMatrix<float> bags =
          load_bags(tc::detail::join(folder, '/', part, ".safetensors"));
      const auto batch = tc::detail::whole_batch(device, bags);
      tc::Tape tape(device, tc::Mode::inference);
      kept.push_back(tc::to_host(
          device, network.vectors(tape, batch.view(), tc::Representation::posterior_mean).value));
      writer.add(part, std::as_const(kept.back()).view());
    }
    tc::detail::write_file(folder + '/' + name + ".safetensors", writer.finish().bytes);
  })->Iterations(1);
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {"FOLDER", "EPOCHS"}, [](const Paths& paths) {
    const tc::SparseMatrix<float> inputs = load_bags(paths[0] + "/inputs.safetensors");
    const tc::SparseMatrix<float> targets = load_bags(paths[0] + "/targets.safetensors");
    auto recipe =
        tc::detail::choose_recipe({.epochs = std::stoul(paths[1])}, {inputs.rows(), inputs.cols()});
    const auto train = [&](tc::TopicNetwork<Cpu>& network, auto objective) {
      network.start_from_frequencies(targets);
      tc::Trainer(network.device(), objective, recipe.trainer).run();
    };
    time_training("full", paths[0], recipe.network, [&](tc::TopicNetwork<Cpu>& network) {
      train(network, tc::TopicObjective(network, inputs, targets, recipe.batch_size));
    });
    recipe.network.sampled_softmax = true;
    time_training("sampled", paths[0], recipe.network, [&](tc::TopicNetwork<Cpu>& network) {
      train(network, tc::detail::SampledObjective(network, inputs, targets, recipe.batch_size));
    });
    benchmark::RunSpecifiedBenchmarks();
  });
}
