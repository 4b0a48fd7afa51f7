#include "io/reading.hpp"
#include "support/repeated.hpp"

TEST_CASE("a JSON array reads like JSON Lines, in any layout", "[exports]") {
  const std::string first = R"({"id": 1, "text": "a \"]}, \\"})";
  const std::string second = R"({"id": "b", "text": "two"})";
  const CommentList clean{{"1", "a \"]}, \\", true}, {"b", "two"}};
  using tc::detail::join;
  for (const std::string& form :
       {join('[', first, ',', second, ']'),
        join("\xef\xbb\xbf[\r\n ", first, ",\r\n ", second, "\r\n]\r\n"),
        join('[', first, "][][", second, ']'), join("{\n", first.substr(1), '\n', second),
        join(first, '\n', second)}) {
    for (const char* name : {"in.json", "in.jsonl", "standard input"})
      CHECK(ReadBack(form, name).comments == clean);
  }
  CHECK(ReadBack(R"(["a", null, "b"])", "in.json").texts == Lines{"a", "b"});
  for (std::size_t length = 65'520; length < 65'530; ++length) {  // across the reader's chunks
    const std::string text(length, 'x');
    CHECK((ReadBack(R"([{"text":")" + text + R"(\""}])", "in").texts == Lines{text + '"'}));
  }
}

TEST_CASE("a JSON array that is cut or damaged is refused for good", "[exports]") {
  const tc::ReadOptions skip{.on_bad_record = [](const tc::InputError&) {}};
  const std::string start = "[\n{\"text\": \"a\"},\n";
  CHECK_FAILS(tc::InputError, "in:3: the JSON is cut short", ReadBack(start, "in", skip));
  CHECK_FAILS(tc::InputError, "cut short", ReadBack(start + "{\"text\": \"b", "in", skip));
  CHECK_FAILS(tc::InputError, "in:3: the record that starts here is not JSON",
              ReadBack(start + "{text}]", "in", skip));
  CHECK_FAILS(tc::InputError, "expected a JSON array", ReadBack(start + "] Timeout", "in", skip));
  CHECK(ReadBack(start + "{\"id\": 2}, 3, \"b\"]", "in", skip).texts == Lines{"a", "b"});
}

TEST_CASE("a nested field is read by its path", "[exports]") {
  const tc::ReadOptions nested{.fields = {{"text", "content.rendered"}, {"id", "ids.0.$oid"}}};
  const ReadBack read(R"({"ids": [{"$oid": "x"}], "content": {"Rendered": "<p>a</p>\n"}}
                         {"content": null}
                         {"content.rendered": "b"})",
                      "in", nested);
  CHECK(read.comments == CommentList{{"x", "a"}, {"", "b"}});
  CHECK(read.warnings == Lines{"skipped for having no text: 1, at in:2"});
  CHECK_FAILS(tc::InputError, "reads a nested field", ReadBack(R"({"text": {"a": "b"}})", "in"));
}

TEST_CASE("what Python and JavaScript write is read as they meant it", "[exports]") {
  CHECK(
      ReadBack(
          R"({"id": 17.0, "text": "NaN \ud83d \ude00 \ud83d\ude00 \\ud83d", "article_id": NaN, "x": -Infinity, "tags": "['a', \"b's, c\"]"})",
          "in")
          .comments ==
      CommentList{{"17", "NaN \ufffd \ufffd 😀 \\ud83d", true, "", false, {"a", "b's, c"}}});
  for (const std::string id : {"1.5", "9007199254740993.0"})
    CHECK_FAILS(tc::InputError, "put it in quotes",
                ReadBack(R"({"text": "a", "id": )" + id + '}', "in"));
}

TEST_CASE("a Reddit dump needs no names", "[exports]") {
  const ReadBack read(
      R"({"id": "a", "title": "Q &amp; A", "selftext": "[removed]", "url": "a b c d e f g h"}
         {"id": "k", "link_id": "t3_a", "body": "&gt; `a &lt; b` <b>x</b>", "created_utc": "1711324800", "subreddit": "Bread", "replies": "", "approved": false}
         {"id": "l", "link_id": "t3_a", "body": "[deleted]"})",
      "RC_2024-03");
  CHECK(read.articles == ArticleList{{"Q & A", "", "a", "a b c d e f g h"}});
  CHECK(read.comments ==
        CommentList{{"k", "> `a < b` <b>x</b>", false, "a", false, {"Bread"}, lady_day}});
  CHECK(read.warnings == Lines{"skipped as deleted: 1, at RC_2024-03:3"});
  CHECK(ReadBack(R"({"link_id": "t3_a", "body": "b"})", "in", {.fields = {{"text", "body"}}})
            .comments == CommentList{{"", "b", false, "a"}});
}

TEST_CASE("what a site does not show is skipped and counted", "[exports]") {
  const std::string records = R"({"id": 1, "text": "x", "isSpam": true}
      {"id": 2, "text": "x", "status": "Pending", "date": "never"}
      {"id": 3, "text": "x", "approved": 0}
      {"id": 4, "text": "x", "deleted_at": "2024-03-25"}
      {"id": 5, "text": "x", "comment_type": "trackback"}
      {"id": 6, "text": null}
      {"id": 7, "deleted": true, "replies": [{"text": "a", "spam": 0.02, "deleted_at": null}]}
      {"id": "p", "comments": [{"id": 8, "dead": true}, "[removed]", {"text": "b", "status": "open"}]}
      {"id": "q", "title": "x", "deleted": true, "comments": [{"id": 9, "text": "x"}]})";
  const ReadBack read(records, "in");
  CHECK(read.texts == Lines{"a", "b"});
  CHECK(read.withheld == Lines{"1", "2", "3", "4", "5", "7", "8", "9"});
  CHECK(read.warnings.size() == 5);
  CHECK(read.warnings.at(2) == "skipped as deleted: 6, the first at in:4");

  for (const std::string mark :
       {R"("visibility": "direct")", R"("is_hidden": 1)", R"("state": "awaiting_moderation")",
        R"("deletedAt": {"$date": 1711324800})", R"("comment_type": "order_note")"})
    CHECK(ReadBack(R"({"id": 1, "text": "x", )" + mark + '}', "in").withheld == Lines{"1"});

  const std::string query = R"({"text": "A draft", "status": "pending"})";
  CHECK(ReadBack(query, "in", {.keep_every_record = true}).texts == Lines{"A draft"});
  CHECK(ReadBack(query, "in", {.fields = {{"status", ""}}}).texts == Lines{"A draft"});
}

TEST_CASE("a thread keeps its replies at any depth, and its good comments", "[exports]") {
  const std::string thread =
      R"({"children": [{"text": "a", "children": [{"link_id": "t3_p", "body": "b"}]},
                                 {"text": "x", "date": "never", "replies": ["c"]}]})";
  CHECK_FAILS(tc::InputError, R"(fields["comments"] = "children")", ReadBack(thread, "in.json"));
  tc::ReadOptions options{.fields = {{"comments", "children"}}};
  CHECK_FAILS(tc::InputError, "'never'", ReadBack(thread, "in.json", options));
  options.on_bad_record = [](const tc::InputError&) {};
  const ReadBack read(thread, "in.json", options);
  CHECK(read.texts == Lines{"a", "b", "c"});
  CHECK(read.warnings.at(0).starts_with("bad comments skipped inside a record: 1, at in.json:1"));
}

TEST_CASE("a verbatim record is taken as it stands", "[exports]") {
  CHECK(ReadBack(R"({"text": "<b>&amp;</b>", "tags": [" a"], "verbatim": true}
                    {"text": "[deleted]", "verbatim": true})",
                 "in")
            .comments ==
        CommentList{{"", "<b>&amp;</b>", false, "", false, {" a"}}, {"", "[deleted]"}});
}

TEST_CASE("a record past a limit is refused before it is built", "[exports]") {
  const auto thread = [](std::size_t tags, std::size_t comments) {
    return ReadBack(R"({"tags": ")" + repeated("t,", tags) + R"(", "comments": [)" +
                        repeated("\"c\",", comments) + "\"c\"]}",
                    "in");
  };
  CHECK(thread(1000, 10).comments.back().tags.size() == 1000);
  CHECK_FAILS(tc::InputError, "more tags than the limit of 1000", thread(10'000, 10'000));
  CHECK_FAILS(tc::InputError, "once for each of its comments", thread(1000, 10'000));
  CHECK_FAILS(tc::InputError, "more values than the limit", thread(0, 2'000'000));
  CHECK_FAILS(tc::InputError, "limit of 100",
              ReadBack(std::string(200, '[') + std::string(200, ']'), "in.json"));
}
