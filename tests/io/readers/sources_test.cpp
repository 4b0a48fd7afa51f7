// Authors, urls, kept fields, vectors and links.

#include <limits>
#include <map>

#include "io/reading.hpp"
#include "support/repeated.hpp"

namespace {

using Kept = std::map<std::string, std::string>;
using Floats = std::vector<float>;

tc::Comment only_comment(const std::string& bytes, const std::string& name = "in.jsonl",
                         const tc::ReadOptions& options = {}) {
  const ReadBack read(bytes, name, options);
  REQUIRE(read.comments.size() == 1);
  return read.comments.front();
}

/// A comment in JSON with these further fields.
tc::Comment comment_with(const std::string& fields, const tc::ReadOptions& options = {}) {
  return only_comment(R"({"id": "c7", "text": "a", )" + fields + '}', "in.jsonl", options);
}

const std::string wordpress_with_sources = R"(<rss><channel><link>https://example.com</link><item>
  <title>Crust</title><link>https://example.com/crust/</link><guid>https://example.com/?p=7</guid>
  <wp:post_id>7</wp:post_id><wp:comment><wp:comment_id>1</wp:comment_id>
  <wp:comment_author><![CDATA[Salt &amp; Pepper]]></wp:comment_author>
  <wp:comment_author_email>a@example.com</wp:comment_author_email>
  <wp:comment_author_url>https://example.org</wp:comment_author_url>
  <wp:comment_content>a</wp:comment_content><wp:comment_parent>4</wp:comment_parent>
  <wp:comment_user_id>12</wp:comment_user_id></wp:comment></item></channel></rss>)";

const std::string disqus_with_sources = R"(<disqus><category><title>General</title></category>
  <thread id="7"><link>https://example.com/crust</link><title>Crust</title>
  <author><name>editor</name></author></thread>
  <post id="1"><message>a</message><author><email>a@example.com</email><name>A reader</name>
  <username>reader1</username></author><thread id="7"/></post></disqus>)";

}  // namespace

TEST_CASE("an author is read under the names that sites give it", "[records]") {
  for (const char* fields :
       {R"("Author": " reader ")", R"("by": "reader")", R"("author": 0, "author_name": "reader")",
        R"("author": {"email": "a@example.com", "name": "reader"})",
        R"("author": null, "user": {"login": "reader"})", R"("owner": {"display_name": "reader"})",
        R"("author": "reader", "user": "another", "by": "another")"}) {
    INFO(fields);
    CHECK(comment_with(fields).author == "reader");
  }
  CHECK(comment_with(R"("author": 17)").author == "17");
  CHECK(comment_with(R"("author": "x", "who": {"is": "y"})", {.fields = {{"author", "who.is"}}})
            .author == "y");
  CHECK(comment_with(R"("author": "x", "by": "y")", {.fields = {{"author", ""}}}).author.empty());
  CHECK(only_comment("text,user,Author,link,url\na,17,reader,x,y\n", "in.csv") ==
        tc::Comment{.text = "a", .author = "reader", .url = "y"});
}

TEST_CASE("an odd author, url or list of links makes no record bad", "[records]") {
  CHECK(comment_with(R"("author": [true], "url": {"a": 1}, "user": false, "by": "[deleted]")") ==
        tc::Comment{"c7", "a"});
  CHECK(ReadBack(R"({"title": "T", "url": 5, "linked": true})", "in").articles ==
        ArticleList{{"T"}});
  CHECK(ReadBack("Author,link\nwhat a pair\n", "in").texts.size() == 2);
}

TEST_CASE("an e-mail or IP address is no author unless its field is named", "[records]") {
  for (const std::string name :
       {"a@example.com", "A reader <a@example.com>", "203.0.113.9", "2001:db8::7334"}) {
    const std::string record = R"({"text": "a", "author": ")" + name + "\"}";
    const ReadBack read(record, "in");
    CHECK(read.comments == CommentList{{.text = "a"}});
    REQUIRE(read.warnings.size() == 1);
    CHECK(read.warnings[0].starts_with("authors left out"));
    CHECK(only_comment(record, "in", {.fields = {{"author", "author"}}}).author == name);
  }
  for (const std::string name : {"@reader", "example.com", "R2.D2"})
    CHECK(comment_with(R"("author": ")" + name + '"').author == name);
}

TEST_CASE("an article's author and url are not its comments'", "[records]") {
  const ReadBack read(R"({"id": 7, "title": "T", "author": "editor", "url": "/t", "comments": [)"
                      R"("a", {"text": "b", "by": "reader", "url": "/api", "html_url": "/t#b"}]})",
                      "in");
  CHECK(read.articles == ArticleList{{"T", "", "7", "/t"}});
  CHECK(read.comments ==
        CommentList{{.text = "a", .article_id = "7"},
                    {.text = "b", .article_id = "7", .author = "reader", .url = "/t#b"}});
}

TEST_CASE("each export gives its authors and urls", "[exports]") {
  const ReadBack wordpress(wordpress_with_sources, "in.xml");
  CHECK(wordpress.articles.at(0).url == "https://example.com/crust/");
  CHECK(wordpress.comments == CommentList{{.id = "1",
                                           .text = "a",
                                           .article_id = "7",
                                           .author = "Salt & Pepper",
                                           .url = "https://example.com/crust/#comment-1"}});
  const ReadBack disqus(disqus_with_sources, "in.xml");
  CHECK(disqus.articles.at(0).url == "https://example.com/crust");
  CHECK(disqus.comments ==
        CommentList{{.id = "1", .text = "a", .article_id = "7", .author = "A reader"}});
  CHECK(
      only_comment(R"(<comments><row Id="1" PostId="7" Text="a" UserDisplayName="r"/></comments>)",
                   "in.xml")
          .author == "r");

  const ReadBack reddit(
      R"({"id": "s", "title": "T", "selftext": "", "url": "https://example.org", "permalink": "/r/a/s/"}
         {"id": "c", "link_id": "t3_s", "body": "a", "author": "r", "name": "t1_c", "permalink": "/r/a/s/c/"})",
      "in");
  CHECK(reddit.articles.at(0).url == "https://www.reddit.com/r/a/s/");
  CHECK(reddit.comments.at(0).url == "https://www.reddit.com/r/a/s/c/");
  CHECK(reddit.comments.at(0).author == "r");

  const std::string staticman = "name: r\nurl: https://example.org\nmessage: a\n";
  CHECK(only_comment(staticman, "in.yml") == tc::Comment{.text = "a", .author = "r"});
  CHECK(only_comment(staticman, "in.yml", {.fields = {{"article_id", "url"}}}).article_id ==
        "https://example.org");
  CHECK(ReadBack("---\ntitle: T\npermalink: /t/\nlinked: [a, 7]\n---\nB", "in.md").articles ==
        ArticleList{{.title = "T", .body = "B", .url = "/t/", .linked = {"a", "7"}}});
  CHECK(only_comment("---\nwho: r\nlikes: 3\n---\na", "in.md",
                     {.fields = {{"author", "who"}}, .keep = {"likes"}}) ==
        tc::Comment{.text = "a", .author = "r", .fields = {{"likes", R"("3")"}}});
}

TEST_CASE("an XML export's own names can be kept, or read as the author or url", "[exports]") {
  const tc::Comment renamed =
      only_comment(wordpress_with_sources, "in.xml",
                   {.fields = {{"author", "comment_user_id"}, {"url", "guid"}},
                    .keep = {"parent=comment_parent"}});
  CHECK(renamed.author == "12");
  CHECK(renamed.url == "https://example.com/?p=7#comment-1");
  CHECK(renamed.fields == Kept{{"parent", R"("4")"}});
  for (const std::string& site : {wordpress_with_sources, disqus_with_sources}) {
    const ReadBack unread(site, "in.xml", {.fields = {{"author", ""}, {"url", ""}}});
    CHECK(unread.articles.at(0).url.empty());
    CHECK(unread.comments == CommentList{{.id = "1", .text = "a", .article_id = "7"}});
  }
  const tc::Comment disqus = only_comment(disqus_with_sources, "in.xml",
                                          {.fields = {{"author", "username"}}, .keep = {"name"}});
  CHECK(disqus.author == "reader1");
  CHECK(disqus.fields == Kept{{"name", R"("A reader")"}});
  const tc::Comment answer = only_comment(
      R"(<posts><row Id="1" PostTypeId="2" Body="a" Score="5" OwnerUserId="4"/></posts>)", "in.xml",
      {.fields = {{"author", "UserId"}}, .keep = {"votes=Score"}});
  CHECK(answer.author == "4");
  CHECK(answer.fields == Kept{{"votes", R"("5")"}});
}

TEST_CASE("kept fields come back as JSON of their own types", "[records]") {
  const tc::ReadOptions options{.fields = {{"id", "key"}},
                                .keep = {"likes", "ratio", "pinned", "meta", "meta.n",
                                         "votes=score", "gone", "key", "absent"}};
  const ReadBack read(
      R"({"key": "c", "text": "a", "Likes": 12, "ratio": 0.123456789012, )"
      R"("pinned": true, "meta": {"n": ["x"]}, "score": -3, "gone": null, "other": 1})",
      "in", options);
  CHECK(read.comments.at(0).fields == Kept{{"likes", "12"},
                                           {"ratio", "0.123456789012"},
                                           {"pinned", "true"},
                                           {"meta", R"({"n":["x"]})"},
                                           {"meta.n", R"(["x"])"},
                                           {"votes", "-3"},
                                           {"key", R"("c")"}});
  CHECK(read.warnings == Lines{R"(no comment has "absent", which was to be kept)"});

  const ReadBack thread(R"({"title": "T", "n": 9, "comments": ["a", {"text": "b", "n": 1}]})", "in",
                        {.keep = {"n"}});
  CHECK(thread.comments.at(0).fields.empty());
  CHECK(thread.comments.at(1).fields == Kept{{"n", "1"}});
  CHECK(only_comment("text,user.n\na,007\n", "in.csv", {.keep = {"user.n"}}).fields ==
        Kept{{"user.n", R"("007")"}});
  CHECK(only_comment(R"({"id": 1, "link_id": "t3_s", "body": "a", "subreddit": "r"})", "in",
                     {.keep = {"subreddit"}})
            .fields == Kept{{"subreddit", R"("r")"}});
  CHECK(comment_with(R"("fields": {"n": 1})").fields.empty());
  CHECK(comment_with(R"("fields": {"n": 1}, "verbatim": true)").fields == Kept{{"n", "1"}});
}

TEST_CASE("a name that cannot be kept is refused", "[records]") {
  CHECK_FAILS(tc::ArgumentError, "my_score=score", tc::Reading({.keep = {"score"}}));
  CHECK_FAILS(tc::ArgumentError, "\"vector\"", tc::Reading({.keep = {"vector=v"}}));
  CHECK_FAILS(tc::ArgumentError, "needs a name", tc::Reading({.keep = {"a="}}));
  CHECK_FAILS(tc::ArgumentError, "two fields", tc::Reading({.keep = {"a=b", "a=c"}}));
  CHECK_FAILS(tc::InputError, "alias",
              ReadBack("text: &t a\nn: [*t]\n", "in.yml", {.keep = {"n"}}));
}

TEST_CASE("any record may have a vector", "[records]") {
  const Floats expected{1, -0.5F, 2e-3F};
  CHECK(comment_with(R"("vector": [1, -0.5, 2e-3])").vector == expected);
  CHECK(comment_with(R"("e": "[1,-0.5,2e-3]")", {.fields = {{"vector", "e"}}}).vector == expected);
  CHECK(only_comment("text,vector\na,\"[1, -0.5, 2e-3]\"\n", "in.csv").vector == expected);
  CHECK(only_comment("text: a\nvector: [1, -0.5, 2e-3]\n", "in.yml").vector == expected);
  CHECK(comment_with(R"("vector": null)").vector.empty());
  CHECK(comment_with(R"("vector": [3.4028235e38])").vector ==
        Floats{std::numeric_limits<float>::max()});

  const ReadBack read(
      R"({"title": "T", "vector": [1], "comments": [{"text": "a", "vector": [2]}, "b"]}
                         {"prompt": "p", "response": "r", "vector": [3]})",
      "in");
  CHECK(read.articles.at(0).vector == Floats{1});
  CHECK(read.comments.at(0).vector == Floats{2});
  CHECK(read.comments.at(1).vector.empty());
  CHECK(read.articles.at(1).vector == Floats{3});
  CHECK(read.comments.at(2).vector.empty());
  CHECK(tc::Record{.comments = {{.text = "a", .vector = {4}}}}.as_article().vector == Floats{4});
}

TEST_CASE("a bad vector is refused by its record's id", "[records]") {
  const std::string many = repeated("0.5, ", 20);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[1, NaN]", "has a NaN, an infinity or a null at position 2"},
      {'[' + many + "-Infinity]", "has a NaN, an infinity or a null at position 21"},
      {"[null]", "has a NaN"},
      {R"([1, "2"])", "has something other than a number at position 2"},
      {"[[1, 2]]", "has something other than a number"},
      {"[true]", "has something other than a number"},
      {'[' + many + "-1e39]", "has a number too large for a 32-bit float at position 21"},
      {'[' + repeated("0.5,", 4096) + "0.5]", "has 4097 numbers"},
      {"[]", "must be a list"},
      {R"("[0.1 0.2]")", "must be a list"}};
  for (const auto& [vector, cause] : cases) {
    const std::string field = R"("vector": )" + vector;
    CHECK_FAILS(tc::InputError, "in.jsonl:1: the vector of 'c7' " + cause, comment_with(field));
    CHECK_FAILS(tc::InputError, "the vector of 'a' " + cause,
                ReadBack(R"({"id": "a", "title": "T", )" + field + '}', "in"));
    CHECK_FAILS(tc::InputError, "the vector of 'a#2' " + cause,
                ReadBack(R"({"id": "a", "comments": ["x", {"text": "y", )" + field + "}]}", "in"));
  }
  CHECK(comment_with(R"("vector": [)" + repeated("0.5,", 4095) + "0.5]").vector.size() == 4096);
}

TEST_CASE("a bad vector costs a thread no other comment", "[records]") {
  const ReadBack read(
      R"({"id": "a", "title": "T", "vector": [NaN], "comments": [{"text": "x", "vector": [NaN]}, "y"]})",
      "in", {.on_bad_record = [](const tc::InputError&) { FAIL("the whole record is skipped"); }});
  CHECK(read.articles == ArticleList{{"T", "", "a"}});
  CHECK(read.texts == Lines{"y"});
  CHECK(read.warnings.size() == 2);
}

TEST_CASE("the short cut for long lists of numbers reads what the parser would", "[records]") {
  std::istringstream nothing;
  const tc::detail::LineReader lines(nothing, "in");
  const std::string many = repeated("-0.0,\n1.5E+3 , 7.038531e-26, ", 6);
  const std::string nested =
      "{\"z\": [" + many + "1.0], \"a\": [[" + many + "2.0], {\"b\": [ " + many + "3.0 ]}]}";
  for (const std::string& text : {nested, '[' + many + "9007199254740993]", '[' + many + "1e-999]",
                                  "[\"[" + repeated("0.5, ", 20) + "1.0]\"]"}) {
    CHECK(tc::detail::TolerantJson(text, lines).parse().dump() ==
          tc::detail::Json::parse(std::string_view(text)).dump());
  }
  CHECK(tc::detail::leading_number_list('[' + many + "1.0], 2").numbers.size() == 19);
  for (const char* ending : {"]", "1.0", "1.0 1.0]", "1.0x]", "inf]"})
    CHECK(tc::detail::json_in_text('[' + many + ending, lines).is_string());
}

TEST_CASE("an article that comes twice has the links, url and vector of both", "[records]") {
  std::istringstream stream(R"({"id": "b", "title": "Other"}
      {"id": "a", "title": "T", "url": "/a", "linked": ["b", 7.0]}
      {"id": "a", "title": "T", "url": "/later", "vector": [1], "linked": "7, c"})");
  tc::CorpusBuilder builder;
  tc::read_records(stream, "in", [&](const tc::Record& record) { builder.add(record); });
  const tc::Corpus corpus = std::move(builder).finish();
  CHECK(corpus.articles ==
        ArticleList{{"Other", "", "b"}, {"T", "", "a", "/a", {1}, {"b", "7", "c"}}});
}

TEST_CASE("an article with comments but no id can be given one", "[records]") {
  tc::ReadOptions options{.name_article = [](const tc::Article& one) { return "of " + one.title; }};
  const ReadBack read(R"({"title": "T", "comments": ["a"]}
                         {"title": "U"}
                         {"comments": ["b"]})",
                      "in", options);
  CHECK(read.articles == ArticleList{{"T", "", "of T"}, {"U"}, {}});
  CHECK(read.comments == CommentList{{.text = "a", .article_id = "of T"}, {.text = "b"}});
}
