// The default recipe on the bags of benchmark_prepare. It leaves its word vectors in FOLDER, to be
// scored as the peer's are: every few of its first steps, and with seed 0 at the end of the run.

#include <deque>
#include <string>
#include <vector>

#include "bags.hpp"
#include "support.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/models/topic/contrast_objective.hpp"
#include "topiccomment/models/topic/recipe.hpp"
#include "topiccomment/models/topic/sampled_objective.hpp"

namespace {

using Cpu = tc::Cpu<float>;
using namespace tc::detail;

constexpr std::size_t steps_a_look = 5;
constexpr std::size_t first_steps = 100;

struct Bags {
  tc::SparseMatrix<float> inputs, targets, idf;
};

/// Writes a tensor for each look, named by its step and the seconds of training until then.
template <tc::Objective<Cpu> Base>
void train(const Bags& bags, std::uint64_t seed, const std::string& path) {
  const Recipe recipe = choose_recipe({.seed = seed}, {bags.inputs.rows(), bags.inputs.cols()});
  const Cpu device(benchmark_threads);
  tc::TopicNetwork network(device, recipe.network, seed);
  network.start_from_frequencies(bags.targets);
  std::vector<float> idf(bags.idf.cols());
  for (const auto& entry : bags.idf.entries()) idf[entry.column] = entry.value;
  const SpreadRows<float> targets(bags.targets);
  ContrastObjective objective(
      Base(network, SpreadRows<float>(bags.inputs), targets, recipe.batch_size), network, targets,
      idf, recipe.contrast_weight);
  tc::Trainer trainer(device, objective, recipe.trainer);
  const auto& words =
      *std::ranges::find(network.parameters(), "decoder.weight", &tc::Parameter<Cpu>::name);

  const std::size_t epoch = ceil_div(bags.inputs.rows(), recipe.batch_size);
  const std::size_t steps = seed == 0 ? epoch * recipe.trainer.epochs : first_steps;
  std::deque<tc::Matrix<float>> looks;
  TensorWriter writer(bags_format, {});
  double seconds = 0;
  for (std::size_t step = 1; step <= steps; ++step) {
    const Stopwatch watch;
    trainer.step();
    seconds += watch.seconds();
    if (step == steps || (step <= first_steps && step % steps_a_look == 0))
      writer.add(join(step, ' ', seconds),
                 std::as_const(looks.emplace_back(tc::to_host(device, words->value()))).view());
  }
  write_file(path, writer.finish().bytes);
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {"FOLDER", "sampled|full", "SEED"}, [](const Paths& paths) {
    const auto file = [&](const std::string& name) {
      return paths[0] + '/' + name + ".safetensors";
    };
    const Bags bags{load_bags(file("inputs")), load_bags(file("targets")), load_bags(file("idf"))};
    const std::uint64_t seed = std::stoull(paths[2]);
    paths[1] == "full" ? train<tc::TopicObjective<Cpu>>(bags, seed, file("full"))
                       : train<SampledObjective<Cpu>>(bags, seed, file("sampled"));
  });
}
