#include "support/test.hpp"
#include "topiccomment/core/random.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/text/build_vocabulary.hpp"
#include "topiccomment/text/sparse_batch.hpp"
#include "topiccomment/text/weighting.hpp"

using Words = std::vector<std::string>;
using Texts = std::vector<std::string_view>;

namespace {

Words words_of(const tc::Vocabulary& vocabulary) {
  Words words;
  for (const tc::Term& term : vocabulary.terms()) words.push_back(term.word);
  return words;
}

}  // namespace

TEST_CASE("the Unicode tokenizer folds, segments and keeps every word", "[text]") {
  tc::Tokenizer tokenizer({});
  CHECK(tokenizer.words("好🙋iPhone手机") == Words{"好", "🙋", "iphone", "手机"});
  CHECK(tokenizer.words("我们喜欢足球比赛。") == Words{"我们", "喜欢", "足球", "比赛"});
  CHECK(tokenizer.words("Caf\u00e9 Cafe\u0301 ＣＡＦÉ") == Words(3, "café"));
  CHECK(tokenizer.words("Don\u2019t -- don't, 3.5%!") == Words{"don't", "don't", "3.5"});
  CHECK(tokenizer.words(" ... ").empty());
  CHECK(tokenizer.words("").empty());
}

TEST_CASE("the first rules' short cut gives ICU's words", "[text]") {
  Words bits{"Ab",   "c", "Z",      "42",     " ",      " ",      " ",
             "'",    ".", "é",      "\u0301", "\u2019", "\u200d", "\u00a0",
             "手机", "🙋", "\u0e31", "ภาษา",   "\xff",   "🇫",      "\uff9e"};
  const std::size_t common = bits.size();
  for (int byte = 0; byte < 128; ++byte) bits.emplace_back(1, static_cast<char>(byte));
  tc::detail::FirstRuleWords splitter;
  for (std::uint64_t seed = 0; seed < 20'000; ++seed) {
    std::string text;
    for (std::size_t i = 0; i < seed % 24; ++i) {
      const tc::Random random = tc::Random(seed).at(i);
      text += bits[random.below(
          std::array{std::size_t{9}, common, bits.size()}[random.at(0).below(3)])];
    }
    Words quick, slow;
    splitter.for_each(text, [&](std::string_view word) { quick.emplace_back(word); });
    splitter.for_each_by_icu(text, [&](std::string_view word) { slow.emplace_back(word); });
    CAPTURE(text);
    REQUIRE(quick == slow);
  }
}

TEST_CASE("a long text has the same tokens alone as in a batch", "[text]") {
  const Words bits{"Ab",   "c",    "42", " ", " ",  " ", "'",   ".",    "é",  "\u0301",
                   "手机", "ภาษา", "🇫",  "@", "](", ")", "://", ".com", "++", "\""};
  tc::detail::ThreadPool threads(2);
  for (const tc::TokenizerSettings& settings : std::vector<tc::TokenizerSettings>{
           {}, {.rules = tc::WordRules::first}, {tc::TokenizerKind::whitespace}}) {
    const tc::Vocabulary vocabulary(settings, {"c"}, {{"ab", "ab", 1}}, 1);
    std::string body;
    for (std::size_t i = 0; i < 100'000; ++i) body += bits[tc::Random(i).below(bits.size())];
    const std::vector<tc::detail::Passage> twice(2, {"A title", body});
    REQUIRE(tc::detail::cut_between_words(twice[0]).size() > 20);
    const auto alone = vocabulary.tokenize(threads, std::span(twice).first(1));
    const auto batch = vocabulary.tokenize(threads, twice);
    REQUIRE(alone.size() == 1);
    CHECK(alone[0].title_tokens == 2);
    constexpr auto key = &tc::detail::Token::key;
    CHECK(std::ranges::equal(alone[0].tokens, batch[0].tokens, {}, key, key));
  }
}

TEST_CASE("the whitespace tokenizer changes no word", "[text]") {
  CHECK(tc::Tokenizer({tc::TokenizerKind::whitespace}).words("  Foo,\t手机\r\nbar") ==
        Words{"Foo,", "手机", "bar"});
  CHECK_FAILS(tc::ArgumentError, "klingon", tc::Tokenizer({.stemmer = "klingon"}));
}

TEST_CASE("a vocabulary joins stems, drops stop words and prunes", "[text]") {
  const Texts texts{"The dogs run", "the dog and dogs swim", "the cat runs", "DOGS bark"};
  const tc::Cpu<float> device;
  tc::VocabularyOptions options{.tokenizer = {.stemmer = "english"}, .stop_words = {"The", "and"}};
  const tc::Vocabulary all = build_vocabulary(device, texts, options);
  CHECK(words_of(all) == Words{"dogs", "run", "bark", "cat", "swim"});
  CHECK(all.terms()[0] == tc::Term{"dog", "dogs", 3});
  CHECK(all.term_id("cat") == 3U);
  CHECK(all.term_id("Running") == 1U);
  for (const char* none : {"the", "The", "unknown", "cat dogs", ""}) CHECK(!all.term_id(none));

  const auto counts = all.count(device, Texts{"Dog running, the dogs", "the unknown"});
  REQUIRE(counts.row(0).size() == 2);
  CHECK(counts.row(0)[0].value == 2);
  CHECK(counts.row(1).empty());
  const auto weights = weigh(counts, tc::Weighting::tf_idf, all);
  const double dog = (1 + std::log(2.0)) * std::log(1 + 4.0 / 3);
  CHECK(std::abs(weights.row(0)[0].value - dog / std::hypot(dog, std::log(3.0))) < 1e-6);

  options.max_terms = 3;
  CHECK(words_of(build_vocabulary(device, texts, options)) == Words{"dogs", "run", "bark"});
  options.min_documents = 2;
  options.max_document_share = 0.5;
  CHECK(words_of(build_vocabulary(device, texts, options)) == Words{"run"});
}

TEST_CASE("a million short comments take room by their words, not by the vocabulary", "[text]") {
  std::vector<tc::Term> terms;
  for (std::size_t w = 0; w < 100'000; ++w)
    terms.push_back({std::to_string(w), std::to_string(w), 1});
  const tc::Vocabulary vocabulary({tc::TokenizerKind::whitespace}, {}, terms, 1);
  const std::vector<std::string_view> texts(1'000'000, "1 20 300 4000 99999");
  const auto counts = vocabulary.count(tc::Cpu<float>(), texts);  // dense, it would be 400 GB
  CHECK(counts.rows() == texts.size());
  CHECK(counts.entries().size() == 5 * texts.size());
}

TEST_CASE("a batch lists its words and their documents", "[text]") {
  using Row = std::vector<tc::SparseMatrix<float>::Entry>;
  using Ids = std::vector<std::uint32_t>;
  tc::SparseMatrix<float> corpus(1'000'000);
  corpus.add_row(Row{{2, 1}, {999'999, 2}});
  corpus.add_row(Row{{7, 9}});
  corpus.add_row(Row{{2, 3}});
  tc::SparseBatch batch(tc::Cpu<float>(), corpus, 2);
  batch.load(std::vector<std::size_t>{2, 0});
  const auto view = batch.view();
  CHECK(view.touched.capacity == 3);  // it follows the words present, not the vocabulary
  CHECK(Ids(view.touched.ids, view.touched.ids + *view.touched.count) == Ids{2, 999'999});
  CHECK(Ids(view.by_word.offsets, view.by_word.offsets + 3) == Ids{0, 2, 3});
  CHECK(Ids(view.by_word.indices, view.by_word.indices + 3) == Ids{0, 1, 1});
  CHECK(std::vector(view.by_word.values, view.by_word.values + 3) == std::vector<float>{3, 1, 2});
  CHECK_FAILS(tc::ArgumentError, "repeated", batch.load(std::vector<std::size_t>{0, 0}));
}
