#include "support/scratch.hpp"
#include "support/test.hpp"
#include "topiccomment/all.hpp"

namespace {

const std::string dull_answer = "I do not know.";

std::string subject_name(std::size_t subject) { return "thing" + std::to_string(subject); }

/// Most answers are the dull one. The others name what was asked about.
tc::ReplyModel<tc::Cpu<float>> train_on_dull_talk(tc::ModelKind kind,
                                                  tc::Preset preset = tc::Preset::tuned) {
  tc::Corpus corpus;
  for (std::size_t i = 0; i < 900; ++i) {
    const std::string subject = subject_name(i % 9);
    corpus.articles.push_back(
        {.body = "So " + subject + " " + std::to_string(i % 7) + "?", .id = std::to_string(i)});
    corpus.comments.push_back({.text = i % 10 < 6 ? dull_answer : "Lovely " + subject + "!",
                               .article_id = std::to_string(i)});
  }
  return train_reply_model(
      tc::Cpu<float>(), corpus.articles, corpus.comments,
      {.model = kind,
       .preset = preset,
       .topics = 4,
       .hidden = 16,
       .epochs = 8,
       .learning_rate = 0.02,
       .dropout = 0,
       .reply = {.layers = 1, .latent = 3, .stop_count = 9, .validation_share = 0.3}});
}

}  // namespace

TEST_CASE("mutual information prefers an answer to what everyone says", "[replies]") {
  const Scratch folder;
  const auto trained = train_on_dull_talk(GENERATE(tc::ModelKind::s2s, tc::ModelKind::ltcm));
  save_model(trained, folder / "model");
  const auto model = tc::load_reply_model(tc::Cpu<float>(), folder / "model");
  CHECK(model.reply_choice().general_weight == trained.reply_choice().general_weight);
  CHECK(model.reply_choice().general_weight != 1);

  for (std::size_t subject = 0; subject < 9; ++subject) {
    CAPTURE(model.kind(), subject);
    const tc::Article prompt{.body = "So " + subject_name(subject) + " 7?"};
    const std::string answer = "Lovely " + subject_name(subject) + "!";
    const std::vector<tc::Comment> comments{
        {.text = dull_answer},
        {.text = "Lovely " + subject_name((subject + 1) % 9) + "!"},
        {.text = answer}};
    CHECK(rank(model, prompt, comments).hits[0].text == answer);
    CHECK(rank(model, prompt, comments, {.plain_likelihood = true}).hits[0].text == dull_answer);

    const tc::Replies replies = model.reply(prompt, {.count = 3});
    CHECK(replies.replies.at(0).text.find(subject_name(subject)) != std::string::npos);
    CHECK(std::ranges::is_sorted(replies, std::greater{}, &tc::Reply::score));
    const std::vector best{replies.replies[0].as_comment()};
    CHECK(std::abs(rank(model, prompt, best).hits[0].score - replies.replies[0].score) < 1e-4);
  }
}

TEST_CASE("a topic word gains only the first time, and loses every time", "[replies]") {
  const std::vector<std::uint32_t> words{9, 4, 9, 4, 9};
  const std::vector<float> given{-1, -2, -1, -2, -7};
  const std::vector<float> general{-10, -6, -10, -6, -10};
  CHECK(tc::detail::information(words, 8, given, general, 0.5) == 4 + 1 + 0 + 1 - 2);
}

TEST_CASE("the paper's preset decodes as the paper does, unless candidates are asked for",
          "[replies]") {
  const Scratch folder;
  save_model(train_on_dull_talk(tc::ModelKind::s2s, tc::Preset::paper), folder / "model");
  const auto model = tc::load_reply_model(tc::Cpu<float>(), folder / "model");
  const tc::Article prompt{.body = "So thing3 7?"};
  CHECK((model.reply(prompt) == model.reply(prompt, {.candidates = 0})));
  CHECK(model.reply(prompt).replies.at(0).text == dull_answer);
  CHECK((model.reply(prompt) != model.reply(prompt, {.candidates = 20})));
  CHECK_FAILS(tc::ArgumentError, "at least", model.reply(prompt, {.count = 5, .candidates = 4}));
  CHECK_FAILS(tc::ArgumentError, "has no", rank(model, prompt, {}, {.explain = true}));
}

TEST_CASE("a reply that stutters, or nearly repeats a better one, is a last resort", "[replies]") {
  std::vector<tc::detail::ReplyWord> words;
  for (std::size_t i = 0; i < 20; ++i) words.push_back({subject_name(i)});
  const tc::detail::ReplyVocabulary vocabulary({}, words);
  std::vector<tc::detail::ReplyDraft> drafts;
  for (const auto& ids : std::vector<std::vector<std::uint32_t>>{
           {10, 5, 10}, {5, 11, 5, 12, 13}, {5, 11, 5, 12, 13}, {5, 11, 12, 13, 14}, {5, 11, 15}})
    drafts.push_back({vocabulary.write(ids), {ids, {}, -static_cast<float>(drafts.size())}});
  const auto chosen = [&](std::size_t count) {
    std::vector<std::size_t> places;
    for (const tc::Hit& hit : best_candidates(drafts, count, vocabulary, 8))
      places.push_back(hit.row);
    return places;
  };
  using Places = std::vector<std::size_t>;
  CHECK(chosen(2) == Places{1, 4});
  CHECK(chosen(4) == Places{0, 1, 3, 4});
  CHECK(chosen(9) == Places{0, 1, 2, 3, 4});
}
