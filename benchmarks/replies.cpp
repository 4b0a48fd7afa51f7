// LTCM: training at each preset's size, and replying to one prompt at a time. It leaves each job in
// FOLDER, so that the peer gets the same network, tokens and random numbers.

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
              {"bag_weight", recipe.weights.bags},
              {"sampled", recipe.weights.sampled_softmax}});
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

using Samples = std::vector<ReplySample>;

/// A prompt's candidates, with the random numbers that led to them.
Json describe_candidates(const ReplySettings& settings, const Samples& samples,
                         std::span<const std::vector<Hypothesis>> found) {
  Json all{{"prompt", samples.front().prompt->words}};
  for (std::size_t s = 0; s < samples.size(); ++s) {
    const tc::Random random = samples[s].random;
    for (std::size_t c = 0; c < settings.latent; ++c)
      all["noise"][s].push_back(narrow_spread * random.at(0).at(c).normal());
    for (std::size_t step = 1; step <= SearchPlan().longest; ++step)
      all["uniforms"][s].push_back(random.at(step).at(0).uniform());
    all["replies"].push_back(found[s].front().words);
  }
  return all;
}

/// What the screen changes, beside decoding in float.
struct ScreenErrors {
  void add(const OutputLayer<Cpu>& output, const Samples& samples, SearchPlan plan) {
    const auto screened = search_replies(output, samples, plan);
    plan.screens = false;
    const auto exact = search_replies(output, samples, plan);
    for (std::size_t s = 0; s < samples.size(); ++s) {
      const Hypothesis& ours = screened[s].front();
      different += ours.words != exact[s].front().words;
      if (plan.as_paper)
        errors.push_back(std::abs(ours.score - exact[s].front().score) /
                         static_cast<double>(ours.words.size() + 1));
    }
  }

  double different = 0;
  std::vector<double> errors;  ///< Of a reply's log-probability, for each of its words.
};

void time_replies(const Cpu& device, const tc::Corpus& corpus, const std::string& folder) {
  const auto model = tc::load_reply_model(device, folder + "/ltcm.safetensors");
  const auto articles =
      std::span(corpus.articles).first(std::min<std::size_t>(200, corpus.articles.size()));
  const std::vector<Utterance> prompts =
      model.reader().prompts(device.host_threads(), passages_of(articles));
  const SearchPlan plan{.options = {.decoding = tc::Decoding::greedy},
                        .as_paper = false,
                        .latent_spread = narrow_spread};
  std::vector<Samples> jobs(prompts.size());
  Json cases;
  ScreenErrors screen;
  for (std::size_t p = 0; p < prompts.size(); ++p) {
    for (std::size_t s = 0; s < candidates_for({}, {}); ++s)
      jobs[p].push_back({&prompts[p], random_for(prompts[p], 0).at(s)});
    cases.push_back(describe_candidates(model.network().settings(), jobs[p],
                                        search_replies(model.output_layer(), jobs[p], plan)));
    screen.add(model.output_layer(), jobs[p], plan);
    screen.add(model.output_layer(), jobs[p], {plan.options});
  }
  std::ofstream(folder + "/candidates.json") << cases;

  add("reply", [&](benchmark::State& state) {
    for ([[maybe_unused]] auto _ : state) {
      for (const tc::Article& prompt : articles) benchmark::DoNotOptimize(model.reply(prompt));
    }
  });
  add("decode", [&](benchmark::State& state) {
    for ([[maybe_unused]] auto _ : state) {
      for (const Samples& samples : jobs)
        benchmark::DoNotOptimize(search_replies(model.output_layer(), samples, plan));
    }
    const auto& errors = screen.errors;
    state.counters = {{"different", screen.different},
                      {"mean_error", std::reduce(errors.begin(), errors.end()) /
                                         static_cast<double>(errors.size())},
                      {"worst_error", std::ranges::max(errors)}};
  });
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {"tuned|paper|reply", "PAIRS.jsonl", "FOLDER"}, [](const Paths& paths) {
    const Cpu device(benchmark_threads);
    const tc::Corpus corpus = tc::read_corpus(paths[1]);
    if (paths[0] == "reply") return time_replies(device, corpus, paths[2]);
    const tc::Preset preset = tc::named(tc::preset_names, paths[0]);
    time_training(device, corpus, preset, preset == tc::Preset::paper ? 3 : 96, paths[2]);
  });
}
