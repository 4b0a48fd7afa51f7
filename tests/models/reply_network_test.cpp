#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "support/allocations.hpp"
#include "support/reply_networks.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/operation_cases.hpp"
#include "topiccomment/models/reply/reply_objective.hpp"

using namespace tc::detail;
using Exact = tc::Cpu<double>;
using Cpu = tc::Cpu<float>;

TEST_CASE("LTCM's loss and gradients match PyTorch", "[reply_network]") {
  ReplySettings settings = small_ltcm;
  settings.prompt_bag = GENERATE(false, true);
  if (settings.prompt_bag) settings.encoder = tc::EncoderKind::attention;
  const auto expected = nlohmann::json::parse(std::ifstream(
      SOURCE_DIR "/tests/models/reply_reference.json"))[settings.prompt_bag ? "default" : "paper"];
  const Exact device;
  ReplyNetwork<Exact> network(device, settings);
  for (const auto& parameter : network.parameters()) {
    const Numbers values = expected["weights"].at(parameter->name());
    REQUIRE(values.size() == parameter->value().size());
    device.upload(parameter->value().data, std::span(values));
  }
  const Spoken prompts(expected["prompts"]);
  const Spoken responses(expected["responses"]);
  ReplyObjective<Exact> objective(network, {prompts.all, responses.all}, {}, 3, {0.25, 0.5, 0.75});
  objective.load(std::vector<std::size_t>{0, 1, 2}, {});
  tc::Tape tape(device);
  tape.set_step(0, 0);
  const auto terms = objective.loss(tape);
  tape.backward(add(tape, terms.reconstruction, terms.kl));

  constexpr double tolerance = 1e-5;  // the noise is drawn in float
  CHECK(relative_error({terms.reconstruction.value[0], terms.kl.value[0]},
                       expected["loss"].get<Numbers>()) < tolerance);
  for (const auto& parameter : network.parameters()) {
    CAPTURE(parameter->name());
    CHECK(relative_error(full_gradient(device, *parameter),
                         expected["gradients"].at(parameter->name()).get<Numbers>()) < tolerance);
  }
}

TEST_CASE("a stop word sends no gradient to beta", "[reply_network]") {
  const std::uint32_t word = GENERATE(5U, 6U);
  const Exact device;
  ReplyNetwork<Exact> network(device, small_ltcm);
  const Spoken prompts({{7, 8, 0}});
  const Spoken responses({{4, word, 0}});
  tc::Tape tape(device);
  tape.backward(mean(tape, network.bound(tape, {prompts.all, responses.all}).words));
  Numbers beta;
  for (const auto& parameter : network.parameters()) {
    if (parameter->name() == "topics.beta") beta = full_gradient(device, *parameter);
  }
  CHECK((beta == Numbers(27)) == (word == 5));
}

TEST_CASE("longer neighbours in a batch change nothing", "[reply_network]") {
  ReplySettings settings = small_ltcm;
  settings.kind = GENERATE(tc::ModelKind::s2s, tc::ModelKind::lv_s2s, tc::ModelKind::ltcm);
  settings.encoder = GENERATE(tc::EncoderKind::lstm, tc::EncoderKind::attention);
  settings.prompt_bag = true;
  const ReplyNetwork<Exact> network(Exact(), settings);
  const Spoken prompts({{4, 5, 6, 7, 8, 0}, {7, 0}, {0}});
  const Spoken responses({{0}, {8, 4, 0}, {6, 6, 5, 4, 7, 0}});
  const auto together = word_likelihoods(network, {prompts.all, responses.all});
  for (std::size_t i = 0; i < 3; ++i) {
    const auto alone = word_likelihoods(network, {{&prompts.all[i], 1}, {&responses.all[i], 1}});
    CHECK(together[i].size() == responses.texts[i].words.size());
    CHECK(std::abs(total_loss(alone[0]) - total_loss(together[i])) < 1e-12);
  }
}

TEST_CASE("with the gate summed out, the next word's chances add up to 1", "[reply_network]") {
  const ReplyNetwork<Exact> network(Exact(), small_ltcm);
  const Spoken prompts({{7, 0}});
  double total = 0;
  for (std::uint32_t word = 0; word < small_ltcm.words; ++word)
    total +=
        std::exp(-word_likelihoods(network, {prompts.all, Spoken({{4, word}}).all})[0][1].loss);
  CHECK(std::abs(total - 1) < 1e-12);
}

TEST_CASE("a sampled softmax has the batch's words, and estimates the whole sum",
          "[reply_network]") {
  constexpr std::size_t words = 4000;
  const Spoken prompts({{3999, 0}});
  const Spoken responses({{2500, 7, 0}});
  const Exact device;
  double mean_count = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CompetingWords competing;
    competing.sample(words, {prompts.all, responses.all}, BatchSplit(), tc::Random(seed));
    tc::Tape tape(device);
    const auto logits = competing.corrected(tape, tape.zeros({1, words})).value;
    REQUIRE(logits.cols < words / 3);
    CHECK(competing.column(3999) == logits.cols - 1);
    CHECK(logits[competing.column(2500)] == 0);
    for (const double logit : logits.elements()) mean_count += std::exp(logit) / 20;
  }
  CHECK(std::abs(mean_count / words - 1) < 0.03);
}

TEST_CASE("buckets keep every example, and a warm step allocates nothing", "[reply_network]") {
  std::vector<std::vector<std::uint32_t>> lists;
  for (const std::uint32_t length : case_ids(70, 40)) lists.push_back(case_ids(length + 1, 9));
  const Spoken texts(lists);
  const Cpu device(2);
  ReplySettings settings = small_ltcm;
  settings.prompt_bag = true;
  ReplyNetwork<Cpu> network(device, settings);
  ReplyObjective<Cpu> objective(network, {texts.all, texts.all}, {}, 4,
                                {.prompt_dropout = 0.1, .sampled_softmax = true});

  std::vector<std::size_t> order(70);
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto steps = [&] {
    std::size_t total = 0;
    for (std::size_t first = 0; first < 64; first += 4)
      total += lists[std::ranges::max(std::span(order).subspan(first, 4), {}, [&](std::size_t i) {
                 return lists[i].size();
               })].size();
    return total;
  };
  const std::size_t unsorted = steps();
  objective.arrange(order, tc::Random(1));
  CHECK(steps() < unsorted * 9 / 10);
  CHECK(std::set(order.begin(), order.end()).size() == 70);

  tc::Trainer trainer(device, objective, {.epochs = 9, .adam = {.clip_norm = 1}});
  for (int step = 0; step < 36; ++step) trainer.step();
  const std::size_t warm = allocations();
  for (int step = 0; step < 17; ++step) trainer.step();
  CHECK(allocations() == warm);
}
