#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "support/allocations.hpp"
#include "support/test.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/operation_cases.hpp"
#include "topiccomment/models/reply/reply_objective.hpp"
#include "topiccomment/models/reply/reply_search.hpp"

using namespace tc::detail;
using Exact = tc::Cpu<double>;
using Cpu = tc::Cpu<float>;

namespace {

struct Spoken {
  explicit Spoken(const std::vector<std::vector<std::uint32_t>>& lists) {
    for (const auto& words : lists) texts.push_back({words});
    for (const Utterance& text : texts) all.push_back(&text);
  }

  std::vector<Utterance> texts;
  std::vector<const Utterance*> all;
};

const ReplySettings small_ltcm{.words = 9,
                               .hidden = 6,
                               .layers = 2,
                               .latent = 2,
                               .topics = 3,
                               .stop_words = 6,
                               .topic_scale = 3};

}  // namespace

TEST_CASE("LTCM's loss and gradients match PyTorch", "[reply_network]") {
  const auto expected =
      nlohmann::json::parse(std::ifstream(SOURCE_DIR "/tests/models/reply_reference.json"));
  const Exact device;
  ReplyNetwork<Exact> network(device, small_ltcm);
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
    CHECK(relative_error(gradient_numbers(device, *parameter),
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
    if (parameter->name() == "topics.beta") beta = gradient_numbers(device, *parameter);
  }
  CHECK((beta == Numbers(27)) == (word == 5));
}

TEST_CASE("longer neighbours in a batch change nothing", "[reply_network]") {
  ReplySettings settings = small_ltcm;
  settings.kind = GENERATE(tc::ModelKind::s2s, tc::ModelKind::lv_s2s, tc::ModelKind::ltcm);
  settings.encoder = GENERATE(tc::EncoderKind::lstm, tc::EncoderKind::attention);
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

TEST_CASE("a wide beam finds what exhaustive search finds", "[reply_network]") {
  ReplySettings settings = small_ltcm;
  settings.kind = tc::ModelKind::s2s;
  settings.encoder = GENERATE(tc::EncoderKind::lstm, tc::EncoderKind::attention);
  settings.words = 6;
  const ReplyNetwork<Cpu> network(Cpu(), settings, GENERATE(1U, 2U));
  const Spoken prompts({{4, 5, 0}});

  std::vector<std::vector<std::uint32_t>> replies{{}};
  for (std::size_t i = 0; replies[i].size() < 3; ++i) {
    for (std::uint32_t word = Special::number; word < settings.words; ++word) {
      auto longer = replies[i];
      longer.push_back(word);
      if (longer != std::vector(3, word)) replies.push_back(longer);
    }
  }
  std::vector<tc::Hit> best;
  for (std::size_t i = 1; i < replies.size(); ++i) {
    auto ended = replies[i];
    ended.push_back(Special::end);
    const auto words = word_likelihoods(network, {prompts.all, Spoken({ended}).all})[0];
    best.push_back({i, static_cast<float>(-total_loss(words))});
  }
  keep_best(best, 20);

  const std::array samples{ReplySample{prompts.all[0], {}}};
  const auto found =
      ReplySearch<Cpu>(network, samples, {{.decoding = tc::Decoding::beam}, 40, 20, 3}).run()[0];
  REQUIRE(found.size() == best.size());
  for (std::size_t i = 0; i < best.size(); ++i) {
    CHECK(found[i].words == replies[best[i].row]);
    CHECK(std::abs(found[i].score - best[i].score) < 1e-4);
  }
}

TEST_CASE("sampling follows temperature, top-k and top-p", "[reply_network]") {
  const std::array logits{std::log(0.2F), forbidden, std::log(0.5F), std::log(0.3F)};
  const auto check_shares = [&](const Sampling& options, const Numbers& expected) {
    Numbers shares(logits.size());
    for (std::uint64_t draw = 0; draw < 10'000; ++draw)
      shares[sampled_word(logits, options, tc::Random(draw))[0].row] += 1e-4;
    CHECK(relative_error(shares, expected) < 0.015);
  };
  check_shares({}, {0.2, 0, 0.5, 0.3});
  check_shares({.temperature = 0.5}, {4.0 / 38, 0, 25.0 / 38, 9.0 / 38});
  check_shares({.top_k = 2}, {0, 0, 0.625, 0.375});
  check_shares({.top_p = 0.6}, {0, 0, 0.625, 0.375});
  check_shares({.top_p = 0.4}, {0, 0, 1, 0});
}

TEST_CASE("a reply cannot loop", "[reply_network]") {
  const auto allowed = [](const std::vector<std::uint32_t>& so_far) {
    std::vector<float> logits(7);
    std::vector<std::uint32_t> bans;
    ban_words(so_far, bans);
    for (const std::uint32_t word : bans) logits[word] = forbidden;
    std::vector<std::size_t> words;
    for (const tc::Hit& word : likeliest_words(logits, 9)) words.push_back(word.row);
    return words;
  };
  using Rows = std::vector<std::size_t>;
  CHECK(allowed({}) == Rows{3, 4, 5, 6});
  CHECK(allowed({4, 4}) == Rows{0, 3, 5, 6});
  CHECK(allowed({4, 5, 6, 4, 5}) == Rows{0, 3, 4, 5});
}

TEST_CASE("buckets keep every example, and a warm step allocates nothing", "[reply_network]") {
  std::vector<std::vector<std::uint32_t>> lists;
  for (const std::uint32_t length : case_ids(70, 40)) lists.push_back(case_ids(length + 1, 9));
  const Spoken texts(lists);
  const Cpu device(2);
  ReplyNetwork<Cpu> network(device, small_ltcm);
  ReplyObjective<Cpu> objective(network, {texts.all, texts.all}, {}, 4, {});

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
