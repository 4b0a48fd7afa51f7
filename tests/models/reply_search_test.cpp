#include "topiccomment/models/reply/reply_search.hpp"

#include "support/instruction_sets.hpp"
#include "support/reply_networks.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/operation_cases.hpp"
#include "topiccomment/models/reply/reply_likelihood.hpp"
#include "topiccomment/models/reply/word_probabilities.hpp"

using namespace tc::detail;
using Cpu = tc::Cpu<float>;

namespace {

/// Notes what the screen makes of each row, with one word forbidden.
struct NoteScreen {
  struct Note {
    std::optional<std::uint32_t> likeliest;
    float log_sum = 0;
  };

  const WordRow* wanted;
  std::uint32_t banned;
  Note* notes;

  WordRow ask(std::size_t row) const { return wanted[row]; }
  void answer(std::size_t row, const auto& logits, OneLane lanes) const {
    notes[row].log_sum = logits.log_sum(lanes);
    logits.values[banned] = forbidden;
    notes[row].likeliest = logits.likeliest();
  }
};

tc::Matrix<float> normal_matrix(tc::Shape shape, float spread, std::uint64_t seed) {
  tc::Matrix<float> matrix(shape.rows, shape.cols);
  for (std::size_t i = 0; i < matrix.view().size(); ++i)
    matrix.view()[i] = spread * tc::Random(seed).at(i).normal();
  return matrix;
}

}  // namespace

TEST_CASE("a wide beam finds what exhaustive search finds", "[reply_search]") {
  ReplySettings settings = small_ltcm;
  settings.kind = tc::ModelKind::s2s;
  settings.encoder = GENERATE(tc::EncoderKind::lstm, tc::EncoderKind::attention);
  settings.words = 6;
  settings.stop_words = 4;
  settings.prompt_bag = GENERATE(false, true);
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
  const auto found = search_replies(OutputLayer<Cpu>(network), samples,
                                    {{.decoding = tc::Decoding::beam}, 40, 20, 3})[0];
  REQUIRE(found.size() == best.size());
  for (std::size_t i = 0; i < best.size(); ++i) {
    CHECK(found[i].words == replies[best[i].row]);
    CHECK(std::abs(found[i].score - best[i].score) < 1e-4);
  }
}

TEST_CASE("sampling follows temperature, top-k and top-p", "[reply_search]") {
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

TEST_CASE("a reply cannot loop", "[reply_search]") {
  using WordIds = std::vector<std::uint32_t>;
  const auto banned = [](const WordIds& so_far) {
    std::vector<Link> trail(1);
    for (const std::uint32_t word : so_far) trail.push_back({true, word});
    const std::uint32_t slot = 0;
    WordIds words;
    ban_words(
        {{trail.data(), trail.size(), 1}, {}, 1, &slot, static_cast<std::uint32_t>(so_far.size())},
        0, [&](std::uint32_t word) { words.push_back(word); });
    return words;
  };
  CHECK(banned({}) == WordIds{1, 2, 0});
  CHECK(banned({4, 4}) == WordIds{1, 2, 4});
  CHECK(banned({4, 5, 6, 4, 5}) == WordIds{1, 2, 6});
  CHECK(banned({4, 5, 6, 5, 4}) == WordIds{1, 2});
}

TEST_CASE("the screen finds float's word, however close the next one is", "[reply_search]") {
  const std::size_t units = GENERATE(1U, 7U, 128U, 501U);
  const std::size_t words = GENERATE(3U, 64U, 333U);
  constexpr std::size_t rows = 17;
  // Every word has a twin that 8 bits cannot tell from it.
  tc::Matrix<float> weights =
      normal_matrix({units, words}, 2 / std::sqrt(static_cast<float>(units)), 1);
  for (std::size_t u = 0; u < units; ++u) {
    for (std::size_t w = 1; w < words; w += 2)
      weights(u, w) = weights(u, w - 1) + weights(u, w) / 500;
  }
  tc::Matrix<float> hidden = normal_matrix({rows, units}, 1, 2);
  std::fill_n(&hidden(3, 0), units, 1.0F);  // the largest sum that a row can have
  for (std::size_t u = 0; u < units; ++u) weights(u, 2) = 8 / static_cast<float>(units);
  const tc::Matrix<float> bias = normal_matrix({1, words}, 1e-3F, 3);
  const tc::Matrix<float> added = normal_matrix({1, words}, 1, 4);
  std::vector<WordRow> wanted;
  for (std::size_t r = 0; r < rows; ++r)
    wanted.push_back(
        {r % 3 == 1 ? 1 + words / 2 : words, r % 2 == 0 ? added.view().data : nullptr});

  for (const auto set : instruction_sets()) {
    const auto screen = Cpu(1, set).word_screen(weights.view(), bias.view().data);
    tc::Matrix<float> scratch(screen.scratch().rows, screen.scratch().cols);
    std::vector<NoteScreen::Note> notes(rows);
    screen.run(hidden.view(), scratch.view(), NoteScreen{wanted.data(), 0, notes.data()});
    for (std::size_t r = 0; r < rows; ++r) {
      CAPTURE(units, words, set, r);
      Numbers logits(wanted[r].words);
      double sum = 0;
      for (std::size_t w = 0; w < logits.size(); ++w) {
        logits[w] = bias(0, w) + (wanted[r].added != nullptr ? added(0, w) : 0);
        for (std::size_t u = 0; u < units; ++u) logits[w] += double{hidden(r, u)} * weights(u, w);
        sum += std::exp(logits[w]);
      }
      const std::uint32_t chosen = notes[r].likeliest.value();
      CHECK(chosen != 0);
      CHECK(logits.at(chosen) > *std::max_element(logits.begin() + 1, logits.end()) - 1e-5);
      CHECK(std::abs(notes[r].log_sum - std::log(sum)) < 0.15);
    }
  }
}

TEST_CASE("greedy replies are the same with the screen and without", "[reply_search]") {
  ReplySettings settings = small_ltcm;
  settings.words = 700;
  settings.stop_words = 30;
  settings.prompt_bag = true;
  const ReplyNetwork<Cpu> network(Cpu(2), settings);
  const OutputLayer<Cpu> output(network);
  const Spoken prompts({{40, 5, 0}, {699, 0}});
  std::vector<ReplySample> samples;
  for (std::size_t s = 0; s < 26; ++s) samples.push_back({prompts.all[s / 13], tc::Random(s)});
  SearchPlan plan{{.decoding = tc::Decoding::greedy}, 1, 1, 12, GENERATE(false, true)};
  const auto screened = search_replies(output, samples, plan);
  plan.screens = false;
  const auto exact = search_replies(output, samples, plan);
  for (std::size_t s = 0; s < samples.size(); ++s) {
    CHECK(screened[s].at(0).words == exact[s].at(0).words);
    CHECK(std::abs(screened[s][0].score - exact[s][0].score) < 0.02);
  }
}

TEST_CASE("freezing a network changes none of its answers", "[reply_search]") {
  ReplyNetwork<Cpu> network(Cpu(), small_ltcm);
  const Spoken texts({{4, 5, 6, 0}, {7, 0}});
  const auto answers = [&] {
    const OutputLayer<Cpu> output(network);
    const std::array samples{ReplySample{texts.all[0], tc::Random(1)}};
    const Hypothesis reply =
        search_replies(output, samples, {{.decoding = tc::Decoding::beam}, 3})[0].at(0);
    return std::tuple(reply.words, reply.score, log_probabilities(output, {texts.all, texts.all}));
  };
  const auto before = answers();
  network.freeze();
  CHECK(network.word_vectors().cols == 4 * small_ltcm.hidden);
  CHECK((answers() == before));
}

TEST_CASE("the quick log-probabilities are the exact ones", "[reply_search]") {
  ReplySettings settings = small_ltcm;
  settings.kind = tc::ModelKind::s2s;
  settings.encoder = GENERATE(tc::EncoderKind::lstm, tc::EncoderKind::attention);
  settings.prompt_bag = true;
  const ReplyNetwork<Cpu> network(Cpu(2), settings);
  const Spoken texts({{4, 5, 6, 7, 8, 0}, {7, 0}, {0}});
  std::vector<const Utterance*> prompts;
  std::vector<const Utterance*> responses;
  for (std::size_t i = 0; i < 40; ++i) {
    prompts.push_back(texts.all[i / 7 % 3]);
    responses.push_back(texts.all[i % 3]);
  }
  const auto quick = log_probabilities(OutputLayer<Cpu>(network), {prompts, responses});
  const auto exact = word_likelihoods(network, {prompts, responses});
  for (std::size_t i = 0; i < exact.size(); ++i)
    CHECK(std::abs(std::reduce(quick[i].begin(), quick[i].end()) + total_loss(exact[i])) < 0.02);
}
