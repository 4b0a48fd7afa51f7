#include "topiccomment/io/records.hpp"

#include <sstream>

#include "support/test.hpp"
#include "topiccomment/io/corpus_builder.hpp"

using namespace std::string_literals;
using Records = std::vector<tc::Record>;

namespace {

Records read(const std::string& bytes, const std::string& name = "in",
             tc::ReadOptions options = {}) {
  options.fill_ids = true;
  std::istringstream stream(bytes);
  tc::RecordReader reader(stream, name, options);
  Records records;
  while (auto record = reader.next()) records.push_back(*record);
  return records;
}

}  // namespace

TEST_CASE("each form of record is read", "[records]") {
  const std::string turn = tc::detail::join("prompt-", tc::detail::term_key("p"));
  CHECK(read(R"({"id": "a", "title": "T", "body": "B", "comments": [{"id": "x", "text": "1"}, "2"]}
                {"id": 9007199254740993, "text": "c", "article_id": "a"}
                {"prompt": "p", "response": "r"}
                {"title": 1984, "text": "a body", "comments": null})") ==
        Records{{"a",
                 false,
                 tc::Article{"T", "B", "a"},
                 {{"x", "1", false, "a"}, {"a#2", "2", false, "a"}},
                 true},
                {"9007199254740993", true, {}, {{"9007199254740993", "c", true, "a"}}},
                {"3", false, tc::Article{"", "p", turn}, {{"3", "r", false, turn}}},
                {"4", false, tc::Article{"1984", "a body"}, {}}});
  CHECK(
      read("[citation needed]\n\n{sic}") ==
      Records{{"1", false, {}, {{"1", "[citation needed]"}}}, {"2", false, {}, {{"2", "{sic}"}}}});
  CHECK(read(R"({"text": "a"})", "in", {.format = tc::InputFormat::text})[0].comments[0].text ==
        R"({"text": "a"})");
}

TEST_CASE("a comment with a null title and a thread of replies loses nothing", "[records]") {
  CHECK(
      read(
          R"({"id": "c", "title": null, "text": "1", "replies": [{"text": "2", "replies": ["3"]}]})")
          [0]
              .comments == std::vector<tc::Comment>{{"c", "1"}, {"c#2", "2"}, {"c#3", "3"}});
}

TEST_CASE("a corpus pairs comments by place or by id, and never by chance", "[records]") {
  tc::CorpusBuilder builder;
  for (const tc::Record& record : read(R"({"title": "no id", "comments": ["0"]}
      {"article_id": 1, "title": "another key"}
      {"id": "twice", "title": "first", "comments": ["2"]}
      {"id": "twice", "title": "second"}
      {"prompt": "p", "response": "4"}
      {"prompt": "p", "response": "4"}
      {"text": "1", "article_id": 1}
      {"text": "unpaired", "article_id": "twice"}
      {"text": "unpaired", "article_id": 2})"))
    builder.add(record);
  const tc::Corpus corpus = std::move(builder).finish();
  REQUIRE(corpus.articles.size() == 5);
  REQUIRE(corpus.comments.size() == 7);
  for (const tc::Comment& comment : corpus.comments) {
    const auto owner = std::ranges::find(corpus.articles, comment.article_id, &tc::Article::id);
    CHECK(comment.text == (owner == corpus.articles.end()
                               ? "unpaired"
                               : std::to_string(owner - corpus.articles.begin())));
  }
}

TEST_CASE("a file as people save it reads like the clean one", "[records]") {
  const std::string first = R"({"id": "a", "text": "café"})";
  const std::string second = R"({"text": "two"})";
  const Records clean = read(first + "\n" + second + "\n");
  REQUIRE(clean.size() == 2);
  CHECK(read("\xef\xbb\xbf" + first + "\r\n" + second + "\r\n") == clean);
  CHECK(read(first + "\r" + second) == clean);
  CHECK(read("\n  \n" + first + "\n\n\t\n  " + second + "\n\n") == clean);
  CHECK(read(R"({"likes": [1], "Text": "caf\u00e9", "ID": "a"})"
             "\n" +
             second) == clean);
  CHECK(read("{\"id\": \"a\", \"text\": \"caf\xe9\"}\n" + second, "in",
             {.encoding = "WINDOWS-1252"}) == clean);
  CHECK(read("\xff\xfe\x7d\x59\r\0\n\0"s, "in", {.encoding = "UTF-16"}) == read("好"));
  CHECK(read("\xba\xc3\n", "in", {.encoding = "GBK"}) == read("好"));
}

TEST_CASE("characters and line ends may straddle the reader's chunks", "[records]") {
  for (std::size_t length = 65'530; length < 65'540; ++length) {
    const std::string line = std::string(length, 'x') + "好";
    CHECK((read(line + "\r\nb") ==
           Records{{"1", false, {}, {{"1", line}}}, {"2", false, {}, {{"2", "b"}}}}));
    CHECK_FAILS(tc::InputError, "in:2:", read(line + "\r\n\xff"));
  }
}

TEST_CASE("bad input is refused with its line and its cause", "[records]") {
  const std::string good = "{\"text\": \"a\"}\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"fine\ncaf\xe9 au lait\n",
       "in:2: this is not UTF-8 text; name the file's encoding with ReadOptions::encoding"},
      {"fine\n\ncut \xe5\xa5", "in:3: this is not UTF-8"},
      {"\xff\xfe"
       "a\0"s,
       "in:1: this is not UTF-8"},
      {"a\0b\0"s, "in:1: this is not UTF-8"},
      {good + "{\"text\": \"cut", "in:2: this line is not one whole JSON object"},
      {"My comments\n" + good, "in:2: this line is JSON but the first was not"},
      {good + "3", "in:2: expected a JSON object"},
      {good + R"({"content": "a"})", "in:2: the record has no"},
      {R"({"text": ["a"]})", "\"text\" must be text, not array"},
      {R"({"id": 1e30, "text": "a"})", "put it in quotes"},
      {R"({"title": "a", "comments": "b"})", "must be a list"},
      {R"({"title": "a", "comments": [{"id": "b"}]})", "comment 1 has no"},
      {"{\"a\": " + std::string(100'000, '['), "limit of 100"},
      {std::string((std::size_t{64} << 20) + 1, 'a'), "in:1: the record is longer than the limit"}};
  for (const auto& test : cases) CHECK_FAILS(tc::InputError, test.second, read(test.first));
  CHECK_FAILS(tc::InputError, "in.jsonl:1:", read("My comments\n" + good, "in.jsonl"));

  CHECK_FAILS(tc::ArgumentError, "unknown encoding", read("", "in", {.encoding = "nonesuch"}));
  CHECK(read("{\"text\": \"\\\"" + std::string(500, '[') + "\"}").size() == 1);
}
