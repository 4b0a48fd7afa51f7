// The rules of docs/data.md.

#include "support/repeated.hpp"
#include "support/test.hpp"
#include "topiccomment/core/random.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/text/block_list.hpp"
#include "topiccomment/text/build_vocabulary.hpp"
#include "topiccomment/text/pieces.hpp"
#include "topiccomment/text/stop_words.hpp"

namespace {

using TextPairs = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string words_in(std::string_view text, const tc::TokenizerSettings& settings = {}) {
  std::string all;
  for (const std::string& word : tc::Tokenizer(settings).words(text))
    all += (all.empty() ? "" : " ") + word;
  return all;
}

void check_words(TextPairs cases, const tc::TokenizerSettings& settings = {}) {
  for (const auto& [text, words] : cases) CHECK(words_in(text, settings) == words);
}

bool share_a_term(std::string_view a, std::string_view b, const std::string& stemmer = "english") {
  tc::detail::ThreadPool threads(1);
  const tc::Vocabulary vocabulary({.stemmer = stemmer}, {}, {}, 1);
  const std::vector<tc::detail::Passage> texts{{.body = a}, {.body = b}};
  const auto read = vocabulary.tokenize(threads, texts);
  constexpr auto key = &tc::detail::Token::key;
  return std::ranges::find_first_of(read[0].tokens, read[1].tokens, {}, key, key) !=
         read[0].tokens.end();
}

void check_sharing(bool expected, TextPairs cases, const std::string& stemmer = "english") {
  for (const auto& pair : cases) {
    CAPTURE(pair.first, pair.second, stemmer);
    CHECK(share_a_term(pair.first, pair.second, stemmer) == expected);
  }
}

void check_blocking(bool expected, TextPairs cases,
                    const tc::TokenizerSettings& settings = {.stemmer = "english"}) {
  for (const auto& pair : cases) {
    CAPTURE(pair.first, pair.second);
    const std::vector<std::string> entries{std::string(pair.first)};
    CHECK(tc::detail::BlockList(settings, entries).blocks(pair.second) == expected);
  }
}

std::string pieces_in(std::string_view text, const tc::detail::PieceSettings& settings = {}) {
  std::string all;
  tc::detail::PieceSplitter splitter(settings);
  splitter.split(text, [&](tc::detail::Piece piece) { all += splitter.folded(piece.text) + '|'; });
  return all;
}

}  // namespace

TEST_CASE("signs belong to the names that have them", "[text]") {
  check_words(
      {{"C, C++ and C#; F#/g++.", "c c++ and c# f# g++"},
       {"C++17 (C++'s) a++b ptr++ #tag", "c++ 17 c++ a b ptr tag"},
       {"“C++” Ｃ＋＋ C♯ 用C#写", "c++ c++ c# 用 c# 写"},
       {".NET (.net) ASP.NET asp.net Asp.Net", ".net .net asp .net asp .net asp .net"},
       {"a net...net it sank.Net profit .netrc", "a net net it sank net profit netrc"},
       {"Node.js 3.14 1,000 v1.2.3 e.g. U.S.Army", "node js 3.14 1,000 v1.2.3 e.g u.s army"}});
  check_sharing(false, {{"C++", "C"}, {"C++", "C#"}, {"C#", "C"}, {"F#", "F"}, {".NET", "nets"}});
}

TEST_CASE("marks part words that have no space between them", "[text]") {
  check_words({{"It rose.Sourdough is,well:slow.in 2020.Then",
                "it rose sourdough is well slow in 2020 then"},
               {"Привет.Как été.Été a：b", "привет как été été a b"},
               {"@baker __bold__ _two words_ snake_case", "baker bold two words snake_case"},
               {"@José __été__ Java™", "josé été java"},
               {"bread\u200bdough sour\u00addough wo\u200drd", "bread dough sourdough word"},
               {"col·legi a·b צה\"ל", "col·legi a b צה״ל"}});
}

TEST_CASE("an elision goes, and other apostrophes stay", "[text]") {
  check_words({{"L'économie l’Oréal dell'arte jusqu'ici l'FBI", "économie oréal arte ici fbi"},
               {"don't don´t O'Brien c'mon all's I'll 'quoted'",
                "don't don't o'brien c'mon all's i'll quoted"}});
  check_sharing(true, {{"istanbul", "İstanbul'da"},
                       {"AB", "AB'ye"},
                       {"2024", "2024'te"},
                       {"O'Brien", "O'Brien's"}});
  check_sharing(false,
                {{"don", "don't"}, {"Brien", "O'Brien"}, {"Xi", "Xi'an"}, {"комп", "комп'ютер"}});
}

TEST_CASE("a word is found without its accents and vowel marks", "[text]") {
  for (const char* stemmer : {"", "english", "french", "spanish", "turkish", "arabic", "russian"}) {
    check_sharing(true,
                  {{"creme", "Crème"},
                   {"brulee", "bru\u0302le\u0301e"},
                   {"informacion", "información"},
                   {"lodz", "Łódź"},
                   {"oeuvre", "œuvre"},
                   {"viet", "Việt"},
                   {"ΟΔΟΣ", "οδός"},
                   {"istanbul", "İSTANBUL"},
                   {"KIZLARI", "kızları"},
                   {"كتب", "كَتَبَ"},
                   {"كتاب", "كتـــاب"},
                   {"احمد", "أحمد"},
                   {"שלום", "שָׁלוֹם"},
                   {"елка", "ёлка"},
                   {"молоко", "молоко\u0301"}},
                  stemmer);
  }
  CHECK(words_in("Crème İzmir") == "crème izmir");  // as a topic shows them
}

TEST_CASE("marks that make other letters stay", "[text]") {
  check_sharing(false,
                {{"мой", "мои"}, {"がき", "かき"}, {"パン", "ハン"}, {"कुल", "कल"}, {"ข้าว", "ขาว"}});
}

TEST_CASE("stemmers still see the accents of endings", "[text]") {
  check_sharing(true, {{"mangée", "manger"}, {"première", "premier"}}, "french");
  check_sharing(true, {{"información", "informaciones"}}, "spanish");
  check_sharing(true, {{"kylässä", "kylä"}}, "finnish");

  const std::vector<std::string_view> texts{"información", "informaciones"};
  const auto vocabulary = build_vocabulary(tc::Cpu<float>(), texts, {{.stemmer = "spanish"}});
  CHECK(vocabulary.terms() == std::vector<tc::Term>{{"inform", "informaciones", 2}});
}

TEST_CASE("Thai and Korean words are found in a sentence", "[text]") {
  check_words({{"ฉันทำงานทุกวัน", "ฉัน ทำงาน ทุก วัน"}, {"ดื่มน้ำเย็น", "ดื่ม น้ำ เย็น"}});
  check_sharing(true, {{"학교", "학교에서는 공부한다"},
                       {"빵", "빵을 굽는다"},
                       {"고양이", "고양이가 잔다"},
                       {"서울", "서울로"},
                       {"책", "책의 제목"},
                       {"사과", "사과를"},
                       {"iphone", "iPhone을"}});
  check_sharing(false, {{"국", "국가"}, {"사", "사이"}, {"학교", "학생이"}});
}

TEST_CASE("a stop word's possessive or contraction is a stop word", "[text]") {
  const std::vector<std::string_view> texts{
      "Someone’s oven: who'd, that'll, mightn't, shouldn't've, ain't", "the baker's"};
  const tc::Cpu<float> device;
  const auto vocabulary = build_vocabulary(
      device, texts, {.tokenizer = {.stemmer = "english"}, .stop_words = tc::default_stop_words()});
  CHECK(vocabulary.terms() == std::vector<tc::Term>{{"baker", "baker's", 1}, {"oven", "oven", 1}});
  const auto read = vocabulary.tokenize(device.host_threads(), tc::detail::passages_of(texts));
  CHECK(read[0].tokens.size() == 1);
}

TEST_CASE("no part of an address is a word", "[text]") {
  for (const std::string address : {"https://example.com/a_(b)?utm_source=x&y=1#top",
                                    "HTTP://EXAMPLE.IT",
                                    "ftp://host/file",
                                    "www.example.it/a",
                                    "example.com",
                                    "Example.COM:8080/a",
                                    "news.example.co.uk",
                                    "bit.ly/abc",
                                    "https://ru.example.org/wiki/Хлеб",
                                    "https://example.org/wiki/第1次",
                                    "mailto:bob",
                                    "bob@example.it",
                                    "jan.de+x@mail.example.it",
                                    "o'brien@example.ie",
                                    "иван@почта.рф",
                                    "root@10.0.0.1",
                                    "203.0.113.7",
                                    "10.0.0.0/8",
                                    "203.0.113.7:8080",
                                    "2001:db8::1",
                                    "::1",
                                    "fe80::1%eth0",
                                    "[2001:db8::1]:443",
                                    "2001:0db8:85a3:0:0:8a2e:370:7334",
                                    "::ffff:10.0.0.1",
                                    "/shop/bread?utm_source=feed"}) {
    CAPTURE(address);
    CHECK(words_in("see " + address + ". Next") == "see next");
    CHECK(words_in("(" + address + ")next") == "next");
    CHECK(words_in("see:" + address + "，好") == "see 好");
    CHECK(words_in("a " + address + " b", {tc::TokenizerKind::whitespace}) == "a b");
    CHECK(pieces_in("At " + address + ", ok") == "at|<url>|,|ok|");
    CHECK(pieces_in("At " + address + " ok", {tc::TokenizerKind::whitespace}) == "At|<url>|ok|");
  }
  check_words({{"[Nice](../posts/crust.html \"Crust\") ![x](loaf)y", "nice crust x y"},
               {"[one]: /posts/crust\n[http://a.it](http://a.it)b", "one b"},
               {"请看http://t.cn/abc手机bob@example.com手机", "请看 手机 手机"},
               {"at example.com.Then 1.2.3.4.Next", "at then next"}});
}

TEST_CASE("what only looks like an address is kept", "[text]") {
  check_words(
      {{"Switch to HTTPS: it rose.It fell.so.Com", "switch to https it rose it fell so com"},
       {"main.py Node.js/Deno awww.cute", "main py node js deno awww cute"},
       {"v1.2.3.4 1.2.3.4.5 1.2.3.400 12:30:45", "v1.2.3.4 1.2.3.4.5 1.2.3.400 12 30 45"},
       {"Face::add std::f32 react@18.2 root@host", "face add std f32 react 18.2 root host"},
       {"[哈哈](手机) why?Because", "哈哈 手机 why because"}});
}

TEST_CASE("the first rules stay as they were released", "[text]") {
  const tc::TokenizerSettings first{.stemmer = "english", .rules = tc::WordRules::first};
  check_words(
      {{"C++ .NET rose.Next __a__ L'été", "c net rose.next __a__ l'été"},
       {"https://example.com/a bread\u200bdough İ", "https example.com a breaddough i\u0307"}},
      first);
  tc::Tokenizer tokenizer(first);
  CHECK(tokenizer.stem("cafés") == "café");
  CHECK(tokenizer.uncontracted("who'd") == "who'd");
  CHECK(words_in("a@b.com", {tc::TokenizerKind::whitespace, "", tc::WordRules::first}) ==
        "a@b.com");
  CHECK(pieces_in("10.0.0.1 (www.a.it)", {.rules = tc::WordRules::first}) ==
        "10|.|0|.|0|.|1|(|<url>|)|");
}

TEST_CASE("the short cut for ASCII gives the words that folding would", "[text]") {
  const std::vector<std::string> bits{"ab", "c", "4",  " ", "'",    ".",
                                      "_",  ",", "++", "#", ".net", "l'a"};
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    std::string text = "x";
    for (std::size_t i = 0; i < 8; ++i) text += bits[tc::Random(seed).at(i).below(bits.size())];
    CAPTURE(text);
    REQUIRE(words_in("«" + text + "»") == words_in("(" + text + ")"));
  }
}

// ICU would take minutes over each of these, and so would an address finder that looked twice.
TEST_CASE("marks past the limit are dropped, and long runs are read once", "[text]") {
  const std::string marks = "x" + repeated("\u0316\u0301", 200'000);
  const std::string kept = "x" + repeated("\u0316", 50) + repeated("\u0301", 50);
  for (const tc::WordRules rules : {tc::WordRules::first, tc::WordRules::second}) {
    CHECK(words_in("oven " + marks + " door", {.rules = rules}) == "oven " + kept + " door");
    CHECK(pieces_in(marks, {.rules = rules}).starts_with(kept + '|'));
  }
  check_blocking(true, {{"x", marks}});
  for (const char* part : {"a.", "a@", "1.", "a:", "](", "?a", "a.b-"}) {
    CAPTURE(part);
    CHECK(tc::detail::AddressFinder::find(repeated(part, 50'000)).empty());
  }
}

TEST_CASE("an address is known as Markdown and Chinese keyboards write it", "[text]") {
  CHECK(words_in("to jane\\_doe@example.com, mary＠example.org or janes.blog") == "to or");
}

TEST_CASE("text with no spaces is cut into windows between its words", "[text]") {
  for (const tc::WordRules rules : {tc::WordRules::first, tc::WordRules::second}) {
    CHECK(words_in(repeated("我们喜欢足球。", 10'000), {.rules = rules}) + ' ' ==
          repeated("我们 喜欢 足球 ", 10'000));
  }
}

TEST_CASE("a block list finds a word however it is set in the text", "[text]") {
  const tc::TokenizerSettings released{tc::TokenizerKind::whitespace, "", tc::WordRules::first};
  for (const tc::TokenizerSettings& settings :
       {tc::TokenizerSettings{.stemmer = "english"}, released}) {
    check_blocking(true,
                   {{"idiot", "@idiot"},
                    {"idiot", "l’idiot!"},
                    {"idiot", "the idiot's"},
                    {"idiot", "__IDIOT__"},
                    {"idiot", "ídïot"},
                    {"crétin", "CRETIN"},
                    {"idiot", "id\u200biot"},
                    {"idiot", "you\u200bidiot"},
                    {"idiot", "id\u200diot"},
                    {"idiot", "&#105;diot"},
                    {"idiot", "id<b>io</b>t"},
                    {"idiot", "idiot99@example.com"},
                    {"idiot", "id**io**t"},
                    {"idiot", "[x](/you%20idiot)"},
                    {"spam.com", "bob@spam.com"},
                    {"spam.com", "<a href=\"https://www.SPAM.com/a\">x</a>"},
                    {"spam.net", "SPAM.NET"},
                    {"дурак!", "ДУРАК!"},
                    {"a$$", "Ａ＄＄"},
                    {"salak", "SALAK'a"},
                    {"ışık", "IŞIK"},
                    {"كلب", "كَلْب"},
                    {"바보", "바보야"},
                    {"🖕", "a🖕🏽"},
                    {"傻瓜", "傻 瓜"},
                    {"笨蛋，傻瓜，", "你是傻瓜"},
                    {"笨蛋、傻瓜", "笨蛋"},
                    {"a$$； fool", "a fool"}},
                   settings);
  }
  check_blocking(false, {{"spam.com", "antispam.com"},
                         {"don", "don't"},
                         {"hell", "he'll"},
                         {"ano", "año"},
                         {"cặc", "các"},
                         {"đụ", "du lịch"},
                         {"sik", "sık"},
                         {"мой", "мои"},
                         {"a$$", "a"}});
}

TEST_CASE("a block list takes inflections, and not other words with the same stem", "[text]") {
  check_blocking(true, {{"idiot", "idiots"},
                        {"idiots", "idiot"},
                        {"spam", "spamming"},
                        {"hate", "hated"},
                        {"bully", "bullies"},
                        {"lie", "lying"},
                        {"ass", "asses"},
                        {"dvd", "DVDs"},
                        {"bus", "buses"},
                        {"big idiot", "big idiots"}});
  check_blocking(false, {{"wellness", "well"},
                         {"well", "wellness"},
                         {"universe", "university"},
                         {"organ", "organization"},
                         {"evening", "even"},
                         {"new", "news"},
                         {"hat", "hated"}});
  check_blocking(true, {{"дурак", "дураками"}}, {.stemmer = "russian"});
}
