#include <zlib.h>
#include <zstd.h>

#include "io/reading.hpp"
#include "support/repeated.hpp"
#include "support/scratch.hpp"

namespace {

std::string gzip_member(const Scratch& scratch, const std::string& text) {
  gzFile file = gzopen((scratch / ".member").c_str(), "wb");
  gzputs(file, text.c_str());
  gzclose(file);
  return read_bytes(scratch / ".member");
}

std::string zstd_frame(const std::string& text) {
  std::string frame(ZSTD_compressBound(text.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), text.data(), text.size(), 1));
  return frame;
}

}  // namespace

TEST_CASE("packed files are read whole, or not at all", "[exports]") {
  const Scratch scratch;
  const std::string first = "id,text\n" + repeated("x,first\n", 20'000);
  for (const std::string name : {"in.CSV.gz", "in.csv.zst"}) {
    const auto pack = [&](const std::string& text) {
      return name.ends_with("gz") ? gzip_member(scratch, text) : zstd_frame(text);
    };
    const auto read = [&](const std::string& bytes) {
      write_bytes(scratch / name, bytes);
      return ReadBack(scratch / name).texts;
    };
    const std::string both = pack(first) + pack("y,second\n");
    CHECK(read(both).size() == 20'001);
    CHECK(read(both).back() == "second");
    for (const std::string& bytes : {both.substr(0, both.size() - 3), both + "junk", first,
                                     pack(first) + "junk" + pack("y,second\n"), std::string()})
      CHECK_FAILS(tc::FileError, "file is damaged or cut short", read(bytes));
    CHECK_FAILS(tc::InputError, "ends in .gz or .zst", ReadBack(both, "standard input"));
  }
}

TEST_CASE("a folder gives each file once, whatever links it holds", "[exports]") {
  namespace fs = std::filesystem;
  const Scratch scratch;
  fs::create_directories(scratch / "all/deep");
  write_bytes(scratch / "all/deep/note.txt", "\xef\xbb\xbfOne\r\n\r\ntext\r\n");
  write_bytes(scratch / "all/Comments.xml",
              R"(<comments><row Id="1" PostId="2" Text="c"/></comments>)");
  write_bytes(scratch / "all/Users.xml", "<users/>");
  write_bytes(scratch / "all/photo.JPG", "\xff");
  write_bytes(scratch / "all/.DS_Store", "\xff");
  for (const char* name : {"all/a", "all/b", "all/deep/c"}) fs::create_symlink(".", scratch / name);
  fs::create_symlink("deep", scratch / "all/alias");
  const ReadBack read(scratch / "all");
  CHECK(read.comments ==
        CommentList{
            {"1", "c", false, "2"},
            {"all/deep/note.txt#" + tc::detail::hexadecimal(tc::detail::checksum("One\n\ntext")),
             "One\n\ntext"}});
  REQUIRE(read.warnings.size() == 1);
  CHECK(read.warnings[0].starts_with("files passed over as holding no article or comment: 2,"));

  write_bytes(scratch / "all/old.txt", "COMMENT:\nEMAIL: a@example.com");
  CHECK_FAILS(tc::InputError, "a personal field", ReadBack(scratch / "all"));
  fs::remove(scratch / "all/Comments.xml");
  CHECK_FAILS(tc::InputError, "with the root <users>", ReadBack(scratch / "all"));
}

TEST_CASE("a folder of YAML comments needs no names, and warns once", "[exports]") {
  const Scratch scratch;
  std::filesystem::create_directories(scratch / "all/crust");
  write_bytes(scratch / "all/crust/1.yml",
              "_id: 007\r\nemail: a@example.com\r\nmessage: >-\r\n  Steam\r\n  it.\r\ndate: "
              "1711324800\r\n");
  write_bytes(scratch / "all/crust/2.yml",
              "---\npost_uid: 1\ntitle: Re\ncomment: no\n---\nmessage: ~\n");
  write_bytes(scratch / "all/list.yaml",
              "- {post_uid: 1, body: b, slug: s}\n- {text: x, spam: yes}\n");
  const ReadBack read(scratch / "all");
  CHECK(read.comments == CommentList{{"007", "Steam it.", false, "crust", false, {}, lady_day},
                                     {"", "no", false, "crust"},
                                     {"", "b", false, "s"}});
  REQUIRE(read.warnings.size() == 3);
  CHECK(read.warnings[0].starts_with("comments with no \"id\": 2, the first at"));
  CHECK(ReadBack("message: a\nnote: b", "in.yml", {.fields = {{"text", "note"}}}).texts ==
        Lines{"b"});
  CHECK_FAILS(tc::InputError, "in.yml:3: this is not YAML",
              ReadBack("\ntext: a\nb: c: d", "in.yml"));
  CHECK_FAILS(tc::InputError, "alias", ReadBack("a: &a [1]\ntext: *a", "in.yml"));
  CHECK_FAILS(tc::InputError, "limit of 100", ReadBack(std::string(100'000, '['), "in.yml"));
}

TEST_CASE("a Markdown or HTML file is one article", "[exports]") {
  const std::string body =
      "Heat *the* [oven](/x?a=b)\nnow &amp; List<int>.\n\n```\n<p>\n  a\n```\n";
  const std::vector<std::pair<std::string, std::string>> forms{
      {"---\nlayout: post\ntitle: 'Crust'\ncomments: true\ndate: soon\n---\n\n" + body, "in.md"},
      {"\xef\xbb\xbf+++\r\ntitle = \"Crust\"\r\n+++\r\n# Crust\r\n" + body, "in.MD"},
      {"---\ntitle: Crust\na: &a 1\nb: *a\n...\n" + body, "in.md"},
      {"{\n  \"title\": \"Crust\"\n}\n" + body, "in.md"},
      {"Title: Crust\nEmail: a@example.com\n\n" + body, "in.md"},
      {"# Crust\n<style>p {}</style>\n\n" + body + "\n<!-- note -->", "in.markdown"},
      {"<!doctype html><meta charset=latin1><title>Crust</title><style>.a {}</style><nav>Home</nav>"
       "<script>if (a<b) c('</p>')</script>\n<my-box title=\"&quot;>\">\n<p>Heat <i>the</i> oven\n"
       "now &amp; List&lt;int>.<pre>&lt;p>\n  a</pre></my-box>",
       "standard input"}};
  for (const auto& [bytes, name] : forms) {
    const ReadBack read(bytes, name);
    CHECK(read.articles == ArticleList{{"Crust", "Heat the oven now & List<int>.\n\n<p>\n  a"}});
    CHECK(read.comments.empty());
  }
  CHECK(ReadBack("---\n_id: c\nemail: a@example.com\n---\n# No\n*title*, a <script> or Vec<U>",
                 "in.md")
            .comments == CommentList{{"c", "No\n\ntitle, a <script> or Vec<U>"}});
  CHECK(ReadBack("---\nA rule\n\n---\nAnd more", "in.md").texts == Lines{"A rule\n\nAnd more"});
  CHECK_FAILS(tc::InputError, "in.md:1: the HTML nests",
              ReadBack(repeated("> ", 2000) + "a", "in.md"));
  CHECK_FAILS(tc::InputError, "limit of 8 MiB", ReadBack(std::string(9 << 20, '*'), "in.md"));
}

TEST_CASE("a format that no reader knows is refused by name, and never read as lines",
          "[exports]") {
  using namespace std::string_literals;
  const std::vector<std::array<std::string, 3>> cases{
      {"-- dump", "in.sql.gz", "SQL dump"},
      {"-- MySQL dump 10.13", "in", "SQL dump"},
      {"BEGIN;\nINSERT INTO c VALUES (1,'a@example.com');", "in.txt",
       "in.txt:2: this looks like an SQL"},
      {"SQLite format 3\0"s, "in", "a database"},
      {"PAR1\x15\x04\xff", "in", "Parquet"},
      {"PK\3\4", "in.xlsx", "a workbook; save"},
      {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "in.csv", "a workbook; save"},
      {"%PDF-1.7", "in", "pdftotext"},
      {"COMMENT:\nEMAIL: a@example.com\nIP: 203.0.113.1", "in.txt", "a personal field"},
      {"- text: a\n  author_email: a@example.com", "in", "a personal field"},
      {"From: A <a@example.com>\n\nHello", "Inbox", "a mail box"},
      {"From a@example.com Mon Mar 25 14:00:00 2024", "in", "a mail box"},
      {"1\tA\ta@example.com\tHello", "in", "a table with no header"},
      {"+---+\n| 1 | 203.0.113.1   | Hello |", "in", "a personal field"},
      {"<!-- made -->\n<user email=\"a@example.com\"/>", "in", "a personal field"},
      {"203.0.113.1 - - [25/Mar/2024] GET", "access.log", "a log"},
      {"ID,Author Name,Author Email,Comment", "in.csv.1", "header of a table"},
      {"name,email,message", "in", "header of a table"}};
  const tc::ReadOptions skip{.on_bad_record = [](const tc::InputError&) {}};
  for (const auto& test : cases)
    CHECK_FAILS(tc::InputError, test[2], ReadBack(test[0], test[1], skip));
  for (const std::string text :
       {"<3 it", "<sarcasm>Fine</sarcasm>", "Insert into the oven.", "Email: ask me later.",
        "<grin>", "[\"Fine\"] he said", "IP: 2.0", "Thanks, a@example.com, for that",
        "Send me an email: a@example.com"})
    CHECK(ReadBack(text, "in").texts == Lines{text});
  CHECK(ReadBack(repeated("Fine.\n", 60) + "Email: a@example.com", "in").texts.size() == 61);
  CHECK(ReadBack("Email: a@example.com", "in", {.keep_every_record = true}).texts.size() == 1);
  CHECK(ReadBack("<?php a();", "in", {.format = tc::InputFormat::text}).texts.size() == 1);
}

TEST_CASE("the last character is never dropped in silence", "[exports]") {
  using namespace std::string_literals;
  CHECK(ReadBack("\xf9\xec", "in", {.encoding = "WINDOWS-1255"}).texts == Lines{"של"});
  CHECK_FAILS(tc::InputError, "in:2: this is not GBK",
              ReadBack("a\n\xba", "in", {.encoding = "GBK"}));
  CHECK_FAILS(tc::InputError, "not UTF-16LE",
              ReadBack("a\0\x3d\xd8"s, "in", {.encoding = "UTF-16LE"}));
}
