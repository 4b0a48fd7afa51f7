// LTCM: training at each preset's size, and five replies to one prompt. It leaves each training job
// in FOLDER, so that the peer gets the same network and the same tokens.

#include "support.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/io/corpus_builder.hpp"
#include "topiccomment/io/reply_model_file.hpp"
#include "topiccomment/models/train_reply_model.hpp"

namespace {

using Cpu = tc::Cpu<float>;
using namespace tc::detail;

void write_job(const std::string& path, const ReplyNetwork<Cpu>& network, const Exchanges& pairs,
               const ReplyRecipe& recipe) {
  Json job = describe(network.settings(), PieceSettings{});
  job.update({{"words", network.settings().words},
              {"batch", recipe.batch_size},
              {"bag_weight", recipe.weights.bags}});
  for (const auto& parameter : network.parameters())
    job["shapes"][parameter->name()] = {parameter->value().rows, parameter->value().cols};
  for (const Utterance* prompt : pairs.prompts) job["prompts"].push_back(prompt->words);
  for (const Utterance* response : pairs.responses) job["responses"].push_back(response->words);
  std::ofstream(path) << job;
}

/// One iteration is a pass over `steps` batches of pairs from all over the corpus.
void time_training(const Cpu& device, const tc::Corpus& corpus, tc::Preset preset,
                   std::size_t steps, const std::string& folder) {
  const tc::TrainOptions options{
      .model = tc::ModelKind::ltcm, .preset = preset, .reply = {.validation_share = 0}};
  const PairedDocuments paired =
      choose_pairs({corpus.articles, corpus.comments, options}, options, {});
  const ReplyReader reader =
      learn_reply_words(device.host_threads(), paired, paired.documents, options, {});
  const ReplyCorpus read(device.host_threads(), reader, paired, options);
  ExchangeList all = read.training();
  std::vector<std::size_t> examples(all.size());
  std::iota(examples.begin(), examples.end(), std::size_t{0});
  std::size_t tokens = 0;
  for (const std::size_t example : examples) tokens += all.response_length(example);
  const ReplyRecipe recipe =
      choose_reply_recipe(options, {reply_vocabulary_size(options), 0, all.size(), tokens, 0});
  const auto [prompts, responses] =
      all.pick(evenly_spaced<std::size_t>(examples, steps * recipe.batch_size));

  const std::string name = name_of(tc::preset_names, preset);
  ReplyNetwork<Cpu> network(device, recipe.network);
  write_job(folder + '/' + name + ".json", network, {prompts, responses}, recipe);
  ReplyObjective<Cpu> objective(network, {prompts, responses}, {}, recipe.batch_size,
                                recipe.weights);
  tc::TrainerOptions schedule = recipe.trainer;
  schedule.epochs = 1000;
  tc::Trainer trainer(device, objective, schedule);
  const auto epoch = [&] {
    for (std::size_t step = 0; step < steps; ++step) trainer.step();
    return trainer.epoch_so_far().loss;
  };
  const double first_loss = epoch();
  add("train/" + name, [&](benchmark::State& state) {
    double loss = 0;
    for ([[maybe_unused]] auto _ : state) loss = epoch();
    if (!(loss < first_loss)) state.SkipWithError("the loss has not fallen");
    state.counters = {
        {"peak_bytes", peak_bytes()}, {"first_loss", first_loss}, {"last_loss", loss}};
  })->Iterations(1);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {"tuned|paper|reply", "PAIRS.jsonl", "FOLDER"}, [](const Paths& paths) {
    const Cpu device(benchmark_threads);
    const tc::Corpus corpus = tc::read_corpus(paths[1]);
    if (paths[0] != "reply") {
      const tc::Preset preset = tc::named(tc::preset_names, paths[0]);
      return time_training(device, corpus, preset, preset == tc::Preset::paper ? 3 : 96, paths[2]);
    }
    const auto model = tc::load_reply_model(device, paths[2] + "/ltcm.safetensors");
    const auto prompts =
        std::span(corpus.articles).first(std::min<std::size_t>(200, corpus.articles.size()));
    Json tokens;
    for (const Utterance& prompt :
         model.reader().prompts(device.host_threads(), passages_of(prompts)))
      tokens.push_back(prompt.words);
    std::ofstream(paths[2] + "/prompts.json") << tokens;
    add("reply", [&](benchmark::State& state) {
      for ([[maybe_unused]] auto _ : state) {
        for (const tc::Article& prompt : prompts)
          benchmark::DoNotOptimize(model.reply(prompt, {.keep_duplicates = true}));
      }
    });
    benchmark::RunSpecifiedBenchmarks();
  });
}
