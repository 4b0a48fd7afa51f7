#include <set>

#include "support/scratch.hpp"
#include "support/test.hpp"
#include "topiccomment/all.hpp"

namespace {

const std::vector<std::pair<std::string, std::string>> tiny_turns{
    {"Which bread do you bake?", "I bake rye, and I don't rush it."},
    {"Where is the garden?", "Behind the house (near Paris)."},
    {"Name a song", "It is \"Blue Moon\" by far!"},
    {"Who won the match?", "The Otters won it. Their fans' team was quick."},
    {"你好吗", "我很好。"}};

tc::Corpus tiny_dialogue(std::size_t copies = 1) {
  tc::Corpus corpus;
  for (std::size_t i = 0; i < copies * tiny_turns.size(); ++i) {
    const auto& [prompt, response] = tiny_turns[i % tiny_turns.size()];
    corpus.articles.push_back({.body = prompt, .id = std::to_string(i)});
    corpus.comments.push_back({.text = response, .article_id = std::to_string(i)});
  }
  return corpus;
}

tc::TrainOptions tiny_options(tc::ModelKind kind, std::size_t epochs) {
  return {.model = kind,
          .topics = 6,
          .hidden = 24,
          .epochs = epochs,
          .learning_rate = 0.02,
          .dropout = 0,
          .reply = {.latent = 3, .kl_floor = 0, .stop_count = 10}};
}

tc::ReplyModel<tc::Cpu<float>> train_tiny(const tc::TrainOptions& options, std::size_t threads = 1,
                                          const tc::Callbacks& callbacks = {},
                                          const tc::Corpus& corpus = tiny_dialogue()) {
  return train_reply_model(tc::Cpu<float>(threads), corpus.articles, corpus.comments, options,
                           callbacks);
}

}  // namespace

TEST_CASE("each model memorises a tiny corpus, spelling and spacing too", "[replies]") {
  using Kind = tc::ModelKind;
  using Encoder = tc::EncoderKind;
  const auto system =
      GENERATE(std::pair(Kind::s2s, Encoder::lstm), std::pair(Kind::s2s, Encoder::attention),
               std::pair(Kind::s2s, Encoder::mlp), std::pair(Kind::nvtm_s2s, Encoder::mlp),
               std::pair(Kind::lv_s2s, Encoder::lstm), std::pair(Kind::ltcm, Encoder::lstm));
  CAPTURE(system.first, system.second);
  tc::TrainOptions options = tiny_options(system.first, 150);
  options.encoder = system.second;
  options.stop_words.emplace();
  const Scratch folder;
  const auto trained = train_tiny(options);
  save_model(trained, folder / "model");
  const auto model = tc::load_reply_model(tc::Cpu<float>(), folder / "model");
  for (const auto& [prompt, response] : tiny_turns) {
    const tc::Replies replies =
        model.reply({.body = prompt}, {.count = 1, .gate = tc::Gate::threshold});
    CHECK(replies.replies.at(0).text == response);
    CHECK((model.reply({.body = prompt}) == trained.reply({.body = prompt})));
    CHECK(rank(model, {.body = prompt}, tiny_dialogue().comments).hits.at(0).text == response);
  }
}

TEST_CASE("replies are distinct, and the same together, apart and on more threads", "[replies]") {
  const tc::TrainOptions options =
      tiny_options(GENERATE(tc::ModelKind::s2s, tc::ModelKind::ltcm), 15);
  const tc::ReplyOptions asked{.count = 4,
                               .decoding = GENERATE(tc::Decoding::sample, tc::Decoding::beam)};
  std::string long_prompt;
  for (int i = 0; i < 25; ++i) long_prompt += "the garden ";
  const std::vector<tc::Article> prompts{{.body = "bread"},
                                         {.body = long_prompt},
                                         {.body = long_prompt + "song"},
                                         {},
                                         {.body = "xylophone zebra"}};
  const auto model = train_tiny(options);
  const auto together = train_tiny(options, 3).reply_each(prompts, asked);
  for (std::size_t p = 0; p < prompts.size(); ++p) {
    CAPTURE(p, options.model, *asked.decoding);
    CHECK((model.reply(prompts[p], asked) == together[p]));
    CHECK(together[p].prompt_cut == (p == 2));
    CHECK(together[p].no_known_words == (p >= 3));
    std::set<std::string> texts;
    for (const tc::Reply& reply : together[p]) {
      CHECK(reply.text.find("<unk>") == std::string::npos);
      texts.insert(reply.text);
    }
    CHECK(texts.size() == (p >= 3 ? 0 : 4));
    CHECK(together[p].replies.size() == texts.size());
  }
}

TEST_CASE("training stops early and keeps its best epoch", "[replies]") {
  tc::Corpus noise = tiny_dialogue(20);
  for (std::size_t i = 0; i < noise.comments.size(); ++i) {
    noise.articles[i].body = "prompt" + std::to_string(i);
    noise.comments[i].text = "word" + std::to_string(tc::Random(i).below(60));
  }
  tc::TrainOptions options = tiny_options(tc::ModelKind::s2s, 100);
  options.reply.validation_share = 0.4;
  std::vector<double> losses;
  const tc::Callbacks note{.on_epoch = [&](const tc::EpochReport& report) {
    losses.push_back(report.validation_loss.value());
  }};
  const auto stopped = train_tiny(options, 1, note, noise);
  REQUIRE(losses.size() < 20);
  CHECK(std::ranges::min_element(losses) == losses.end() - 3);

  options.reply.patience = 4;
  losses.clear();
  const auto later = train_tiny(options, 1, note, noise);
  CHECK(std::ranges::min_element(losses) == losses.end() - 5);
  CHECK((later.reply(noise.articles[0]) == stopped.reply(noise.articles[0])));
}

TEST_CASE("a collapse is warned of, and the KL floor prevents it", "[replies]") {
  tc::TrainOptions options = tiny_options(tc::ModelKind::lv_s2s, 100);
  std::string warnings;
  const tc::Callbacks note{.on_warning = [&](const std::string& line) { warnings += line; }};
  options.reply.kl_floor = 3;
  train_tiny(options, 1, note);
  CHECK(warnings.empty());
  options.reply.kl_floor = 0;
  train_tiny(options, 1, note);
  CHECK(warnings.find("kl_floor") != std::string::npos);
}

TEST_CASE("unusable pairs are counted, and wrong calls are named", "[replies]") {
  tc::TrainOptions options = tiny_options(tc::ModelKind::s2s, 1);
  options.reply.roman_only = true;
  tc::Corpus corpus = tiny_dialogue();
  corpus.comments[0].text = " ";
  std::string warnings;
  const auto model = train_tiny(
      options, 1, {.on_warning = [&](const std::string& line) { warnings += line; }}, corpus);
  CHECK(warnings.starts_with("skipped 2 pairs"));
  CHECK(model.reply({.body = "你好吗"}).no_known_words);
  CHECK_FAILS(tc::ArgumentError, "only to sampling", model.reply({.body = "song"}, {.top_k = 3}));
  CHECK_FAILS(tc::ArgumentError, "count must be", model.reply({.body = "song"}, {.count = 1001}));
  CHECK_FAILS(tc::InputError, "learns from pairs",
              train_tiny(options, 1, {}, {corpus.articles, {}}));
  CHECK_FAILS(tc::ArgumentError, "must be s2s", train_tiny({}));

  const Scratch folder;
  save_model(model, folder / "model");
  CHECK_FAILS(tc::FileError, "writes replies", tc::load_model(tc::Cpu<float>(), folder / "model"));
  std::string bytes = read_bytes(folder / "model");
  bytes[bytes.size() / 2] ^= 1;
  write_bytes(folder / "model", bytes);
  CHECK_FAILS(tc::FileError, "damaged", tc::load_reply_model(tc::Cpu<float>(), folder / "model"));
}

TEST_CASE("text splits into words, marks and placeholders", "[replies]") {
  const auto pieces = [](std::string_view text, const tc::detail::PieceSettings& settings) {
    tc::detail::PieceSplitter splitter(settings);
    std::string all;
    if (splitter.split(text,
                       [&](tc::detail::Piece piece) { all += splitter.folded(piece.text) + '|'; }))
      all += "cut";
    return all;
  };
  CHECK(pieces("Don’t stop.Now...\r\n3.5!", {}) == "don't|stop|.|now|.|.|.|3|.|5|!|");
  CHECK(pieces("1,000 in 4k (https://a.example/b?c=1).", {.number_placeholder = true}) ==
        "<number>|in|4k|(|<url>|)|.|");
  CHECK(pieces("awww. Cafe\u0301 Café", {}) == "awww|.|café|café|");
  CHECK(pieces("One, two www.a.example 3", {tc::TokenizerKind::whitespace, true}) ==
        "One,|two|<url>|<number>|");
  CHECK(pieces("a b c", {.longest = 2}) == "a|b|cut");
}

TEST_CASE("uniqueness and the Zipf coefficient follow their definitions", "[replies]") {
  std::vector<tc::Replies> all(2);
  for (std::size_t rank = 1; rank <= 3; ++rank) {
    const tc::Reply reply{"text" + std::to_string(rank), 0,
                          std::vector(36 / (rank * rank), tc::Reply::Word{std::to_string(rank)})};
    for (tc::Replies& replies : all) replies.replies.push_back(reply);
  }
  CHECK(tc::detail::uniqueness(all) == 0.5);
  CHECK(std::abs(tc::detail::zipf_coefficient(all) - 2) < 1e-12);
}
