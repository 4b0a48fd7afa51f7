// A model keeps its words: through its file, further training, checkpoints and other libraries.

#include "support/scratch.hpp"
#include "support/test.hpp"
#include "topiccomment/all.hpp"

namespace {

struct Bakery {
  Bakery() {
    for (int i = 0; i < 12; ++i) {
      const std::string id = std::to_string(i);
      corpus.articles.push_back({"", "Crèmes and ovens.Loaf" + id + " 面包 好吃", id});
      corpus.comments.push_back(
          {"", "C++ bakers: bob@example.com 203.0.113.7 crust" + id, false, id});
    }
  }

  tc::Model<tc::Cpu<float>> train(const tc::Callbacks& callbacks = {}) const {
    return train_model(cpu, corpus.articles, corpus.comments, options, callbacks);
  }

  tc::Checkpoint last_checkpoint() const {
    tc::Checkpoint last;
    train({.on_checkpoint = [&](tc::Checkpoint state) { last = std::move(state); }});
    return last;
  }

  /// Changes a model's file as another library would have written it, and mends its checksums.
  void alter_last(const std::string& from, const std::string& to) const {
    using namespace tc::detail;
    std::string bytes = read_bytes(path);
    const std::size_t blocks = open_model_file(path).matrix<std::uint8_t>("checksums").rows;
    bytes.replace(bytes.rfind(from), from.size(), to);
    bytes.resize(bytes.size() - blocks * sizeof(std::uint64_t));
    std::string sums;
    for (std::size_t start = 0; start < bytes.size(); start += checksum_block) {
      const std::string block = bytes.substr(start, checksum_block);
      const std::uint64_t sum = checksum(std::as_bytes(std::span(block)));
      sums.append(reinterpret_cast<const char*>(&sum), sizeof sum);
    }
    write_bytes(path, bytes + sums);
  }

  tc::Cpu<float> cpu;
  tc::Corpus corpus;
  tc::TrainOptions options{.topics = 2, .hidden = 4, .epochs = 2};
  Scratch scratch;
  std::filesystem::path path = scratch / "model";
  /// Of format version 1, with the unicode tokenizer and the English stemmer.
  std::filesystem::path released = SOURCE_DIR "/tests/text/first_rules.model";
};

}  // namespace

TEST_CASE_METHOD(Bakery, "a released model keeps its words and its fingerprint", "[files]") {
  const auto model = tc::load_model(cpu, released);
  save_model(model, path);
  const auto saved = tc::load_model(cpu, path);
  const auto further = train_further(model, corpus.articles, corpus.comments);
  CHECK(tc::detail::fingerprint(model) == "2542187a7e4337a4");
  CHECK(tc::detail::fingerprint(saved) == "2542187a7e4337a4");
  for (const auto* each : {&model, &saved, &further}) {
    CHECK(each->vocabulary().term_id("Node.JS"));
    CHECK(each->vocabulary().term_id("Example.com"));
    CHECK_FALSE(each->vocabulary().term_id("creme"));
  }
}

TEST_CASE_METHOD(Bakery, "a new model has the new words, in a file of version 2", "[files]") {
  save_model(train(), path);
  const auto model = tc::load_model(cpu, path);
  CHECK(tc::detail::open_model_file(path).version() == 2);
  for (const char* word : {"CREME", "Ovens", "C++"}) CHECK(model.vocabulary().term_id(word));
  for (const char* word : {"bob", "example", "com", "c", "203"})
    CHECK_FALSE(model.vocabulary().term_id(word));
}

TEST_CASE_METHOD(Bakery, "the word rules alone tell two models apart", "[files]") {
  corpus = {.comments = {{.text = "plain bread"}}};
  options = {.model = tc::ModelKind::tfidf};
  const auto second = train();
  options.word_rules = tc::WordRules::first;
  REQUIRE(train().vocabulary().terms() == second.vocabulary().terms());
  CHECK(tc::detail::fingerprint(train()) != tc::detail::fingerprint(second));
}

TEST_CASE_METHOD(Bakery, "a model is refused if a library now makes other terms", "[files]") {
  save_model(train(), path);
  SECTION("another number of ICU's alone is no cause") {
    alter_last(tc::detail::icu_version() + "\\\"",
               std::string(tc::detail::icu_version().size(), '1') + "\\\"");
    CHECK(tc::load_model(cpu, path).topics() == 2);
  }
  SECTION("a stem of a word that training never saw") {
    alter_last(" hop ", " hip ");
    CHECK_FAILS(tc::FileError,
                "Snowball stemmer gives 'hop' where the one that trained the model gave 'hip'",
                tc::load_model(cpu, path));
  }
  SECTION("a word break") {
    alter_last("hopefulness electricity adjustable dying name",
               "hopefulness-electricity adjustable dying name");
    CHECK_FAILS(tc::FileError, "this program's ICU", tc::load_model(cpu, path));
  }
  SECTION("a stem in a released model") {
    write_bytes(path, read_bytes(released));
    alter_last("bakers", "bakery");
    CHECK_FAILS(tc::FileError, "Snowball stemmer gives 'bakeri'", tc::load_model(cpu, path));
  }
}

TEST_CASE_METHOD(Bakery, "a reply model learns no address, and checks ICU too", "[replies]") {
  options = {.model = tc::ModelKind::s2s, .hidden = 4, .epochs = 1};
  options.word_rules = GENERATE(tc::WordRules::first, tc::WordRules::second);
  save_model(train_reply_model(cpu, corpus.articles, corpus.comments, options), path);
  const auto model = tc::load_reply_model(cpu, path);
  const tc::detail::ReplyVocabulary& words = model.reader().words;
  CHECK(words.settings().rules == options.word_rules);
  for (const char* piece : {"com", "203"})
    CHECK((words.id(piece) == tc::detail::Special::unknown) ==
          (options.word_rules == tc::WordRules::second));
  alter_last(" 好吃 ", " 好 吃");
  CHECK_FAILS(tc::FileError, "this program's ICU", tc::load_reply_model(cpu, path));
}

TEST_CASE_METHOD(Bakery, "a checkpoint goes on with the words that it began with",
                 "[checkpoints]") {
  options.word_rules = GENERATE(tc::WordRules::first, tc::WordRules::second);
  const std::string unbroken = tc::detail::fingerprint(train());
  tc::Checkpoint state = last_checkpoint();
  options.word_rules = tc::WordRules::second;
  options.checkpoints.resume = &state;
  CHECK(tc::detail::fingerprint(train()) == unbroken);
  state.numbers.at("words") += 1;
  CHECK_FAILS(tc::InputError, "Snowball or ICU has changed", train());
  state.numbers.erase("words");  // as release 0.1.0 wrote it
  CHECK(tc::detail::fingerprint(train()) == unbroken);
}
