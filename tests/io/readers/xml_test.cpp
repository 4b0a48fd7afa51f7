#include "io/reading.hpp"
#include "support/repeated.hpp"

namespace {

std::string wordpress_comment(int id, const std::string& text, const std::string& approved = "1",
                              const std::string& type = "") {
  return tc::detail::join(
      "<wp:comment><wp:comment_id>", id, "</wp:comment_id>",
      "<wp:comment_author_email>a@example.com</wp:comment_author_email>",
      "<wp:comment_author_IP>203.0.113.1</wp:comment_author_IP>",
      "<wp:comment_date>2024-03-25 02:00:00</wp:comment_date>",
      "<wp:comment_date_gmt>2024-03-25 00:00:00</wp:comment_date_gmt><wp:comment_content><![CDATA[",
      text, "]]></wp:comment_content><wp:comment_approved>", approved,
      "</wp:comment_approved><wp:comment_type>", type, "</wp:comment_type></wp:comment>\n");
}

std::string wordpress_post(int id, const std::string& status, const std::string& rest,
                           const std::string& type = "post") {
  return tc::detail::join(
      "<item><title>Crust &amp;amp; crumb</title><content:encoded><![CDATA[<!-- wp:paragraph -->",
      "<p>On crust.</p>]]></content:encoded><excerpt:encoded>Short.</excerpt:encoded><wp:post_id>",
      id, "</wp:post_id><wp:status>", status, "</wp:status><wp:post_type>", type,
      "</wp:post_type><category domain=\"post_tag\">Bread</category>",
      "<category domain=\"author\">a@example.com</category>&#x1B;\uFFFF", '\0', "\n", rest,
      "</item>");
}

std::string wordpress_site(const std::string& posts) {
  return "<?xml version=\"1.0\"?>\n<rss><channel><wp:wxr_version>1.2</wp:wxr_version>" + posts +
         "</channel></rss>";
}

}  // namespace

TEST_CASE("a WordPress export gives its public posts and their approved comments", "[exports]") {
  const std::string site = wordpress_site(
      wordpress_post(7, "publish",
                     wordpress_comment(1, "<p>Steam &amp; <b>wait</b>.\x0b</p>") +
                         wordpress_comment(2, "x", "spam") + wordpress_comment(3, "x", "spam") +
                         wordpress_comment(4, "x", "0") + wordpress_comment(5, "x", "trash") +
                         wordpress_comment(6, "x", "1", "pingback")) +
      wordpress_post(8, "private", wordpress_comment(7, "x")) +
      wordpress_post(9, "publish", "<wp:post_password>p</wp:post_password>") +
      wordpress_post(11, "inherit",
                     "<wp:post_parent>8</wp:post_parent>" + wordpress_comment(8, "x"),
                     "attachment") +
      wordpress_post(10, "publish", "", "feedback"));
  for (const std::string& form : {site, "\xef\xbb\xbf\r\n  " + site + "\n"}) {
    const ReadBack read(form, "standard input", {.fields = {{"text", "message"}}});
    CHECK(read.articles == ArticleList{{"Crust & crumb", "On crust.", "7"}});
    CHECK(read.comments ==
          CommentList{{"1", "Steam & wait.", false, "7", false, {"Bread"}, lady_day}});
  }
  const ReadBack read(site, "in.xml");
  CHECK(read.withheld == Lines{"2", "3", "4", "5", "6", "7", "8"});
  CHECK(read.warnings == Lines{"skipped as spam: 2, the first at in.xml:4",
                               "skipped as unapproved or private: 5, the first at in.xml:6",
                               "skipped as deleted: 1, at in.xml:7",
                               "skipped as a pingback or a site's own note: 1, at in.xml:8"});
}

TEST_CASE("a comment that went to the trash with its post is skipped", "[exports]") {
  const std::string post = wordpress_post(7, "publish", wordpress_comment(1, "x", "post-trashed"));
  CHECK(ReadBack(wordpress_site(post), "in.xml").withheld == Lines{"1"});
}

TEST_CASE("a very long WordPress thread comes in parts that make one article", "[exports]") {
  std::string thread;
  for (int id = 0; id < 12; ++id) thread += wordpress_comment(id, std::string(1 << 20, 'a'));
  const ReadBack read(wordpress_site(wordpress_post(7, "publish", thread)), "in.xml");
  REQUIRE(read.articles.size() == 2);
  CHECK(read.articles[0] == read.articles[1]);
  CHECK(read.comments.size() == 12);
}

TEST_CASE("a Disqus export gives its threads and the posts that readers can see", "[exports]") {
  const ReadBack read(R"(<disqus xmlns:dsq="http://disqus.com/disqus-internals">
    <category dsq:id="1"><title>General</title></category>
    <thread dsq:id="7"><title>Crust</title><message/><isDeleted>false</isDeleted></thread>
    <thread dsq:id="8"><title>Gone</title><isDeleted>True</isDeleted></thread>
    <post dsq:id="1"><id>wp_id=5</id><message>
      <![CDATA[<p>Steam it.</p>]]></message><createdAt>2024-03-25T00:00:00Z</createdAt>
      <isSpam>false</isSpam><author><email>a@example.com</email></author>
      <thread dsq:id="7"/><parent dsq:id="9"/></post>
    <post dsq:id="2"><message>x</message><isSpam>true</isSpam><thread dsq:id="7"/></post>
    <post dsq:id="3"><message>x</message><isDeleted>true</isDeleted><thread dsq:id="7"/></post>
    <post dsq:id="4"><message>x</message><thread dsq:id="8"/></post></disqus>)",
                      "in.xml");
  CHECK(read.articles == ArticleList{{"Crust", "", "7"}});
  CHECK(read.comments == CommentList{{"1", "Steam it.", false, "7", false, {}, lady_day}});
  CHECK(read.withheld == Lines{"2", "3", "4"});
}

TEST_CASE("a Stack Exchange dump gives questions, answers and comments", "[exports]") {
  const ReadBack posts(R"(<posts>
    <row Id="7" PostTypeId="1" Title="Why?" Body="&lt;p&gt;Flat.&lt;/p&gt;&#xA;" Tags="|a|"/>
    <row Id="1" PostTypeId="2" ParentId="7" Body="&lt;p&gt;Yeast.&lt;/p&gt;"/>
    <row Id="2" PostTypeId="2" ParentId="7" Body="x" DeletionDate="2024-03-25T00:00:00"/>
    <row Id="3" PostTypeId="5" Body="A tag's page"/></posts>)",
                       "Posts.xml");
  CHECK(posts.articles == ArticleList{{"Why?", "Flat.", "7"}});
  CHECK(posts.comments == CommentList{{"answer-1", "Yeast.", false, "7"}});
  CHECK(ReadBack(R"(<comments><row Id="1" PostId="7" Text="Try &lt;b>x&lt;/b>" UserId="4"
                    CreationDate="2024-03-25T00:00:00.123"/></comments>)",
                 "Comments.xml")
            .comments == CommentList{{"1", "Try <b>x</b>", false, "7", false, {}, lady_day}});
}

TEST_CASE("other XML, damaged XML and XML past a limit are refused for good", "[exports]") {
  const std::string whole = wordpress_site(wordpress_post(7, "publish", wordpress_comment(1, "a")));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<?xml version=\"1.0\"?>\n<users/>", "in:2: this XML, with the root <users>"},
      {"<users>\n<mail>a@example.com</mail></users>", "convert it to JSON Lines"},
      {"<comments><comment>a</comment></comments>", "with the root <comments>"},
      {"<rss><channel><item><title>A feed</title></item></channel></rss>", "with the root <rss>"},
      {whole.substr(0, whole.size() - 30), "the XML is cut short"},
      {"\n<disqus>\n<post></thread>", "in:3: the XML is damaged"},
      {"<disqus><post>caf\xe9</post></disqus>", "this is not UTF-8"},
      {"Warning: out of memory\n" + whole, "in:2: this line starts XML"},
      {"<!DOCTYPE a [<!ENTITY e SYSTEM \"other.txt\">]><disqus>&e;</disqus>", "outside the file"},
      {"<!DOCTYPE a SYSTEM \"other.dtd\"><disqus>&e;</disqus>", "outside the file"},
      {"<!DOCTYPE a [<!ENTITY e \"x\"><!ENTITY f \"&e;&e;\">]><disqus/>", "holds another"},
      {"<disqus>" + repeated("<a>", 200), "nests deeper than the limit of 100"},
      {"<posts><row Body=\"" + std::string(13 << 20, 'a'), "longer than the limit of 8 MiB"},
      {"<disqus><post><author>" + std::string(65 << 20, 'a'), "longer than the limit of 64 MiB"}};
  const tc::ReadOptions skip{.on_bad_record = [](const tc::InputError&) {}};
  for (const auto& test : cases)
    CHECK_FAILS(tc::InputError, test.second, ReadBack(test.first, "in", skip));
  CHECK(ReadBack("<!DOCTYPE a [<!ENTITY e "
                 "\"&#233;\">]><disqus><post><message>&e;</message></post></disqus>",
                 "in")
            .texts == Lines{"é"});
}
