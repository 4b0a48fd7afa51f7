#include "io/reading.hpp"

namespace {

std::vector<tc::Comment> table_comments(const std::string& bytes,
                                        const std::string& name = "in.csv",
                                        const tc::ReadOptions& options = {}) {
  std::istringstream stream(bytes);
  std::vector<tc::Comment> all;
  tc::read_records(
      stream, name, [&](const tc::Record& record) { all.push_back(record.comments.at(0)); },
      options);
  return all;
}

}  // namespace

TEST_CASE("a table as people save it reads like the clean one", "[tables]") {
  const std::vector<tc::Comment> clean{
      {"007", "=1+1, \"so\"\n\ncafé", false, "a", false, {"x", "y"}, lady_day}, {"8", "two"}};
  const std::string text = "\"=1+1, \"\"so\"\"\n\n<b>café</b>\"";
  // NOLINTBEGIN(bugprone-suspicious-missing-comma)
  const std::vector<std::string> forms{
      "id,text,article_id,tags,date\n007," + text + ",a,\"x,y\",2024-03-25\n8,two,,,\n",
      "\xef\xbb\xbf\"ID\",\"Text\",\"Article ID\",\"Tag\",\"DATE\"\r\n\r\n\"007\",\"=1+1, "
      "\"\"so\"\"\r\n\r\n"
      "<b>café</b>\",\"a\",\"x; y\",\"25 March 2024\"\r\n,,,,\r\n\"8\",\"two\",\"\",\"\",\"\"",
      "date;likes;articleId;tags;text;id;\n2024/03/25;3;a;x|y;" + text + ";007;\n;;;;two;8;\n",
      "id\ttext\tarticle_id\ttags\tdate\r007\t" + text +
          "\ta\t\"[\"\"x\"\", \"\"y\"\"]\"\t1711324800\r8\ttwo\t\t\t\r",
      "id, text, article_id, tags, date\n007, " + text +
          ", a, x;y, 2024-03-25T02:00:00+02:00\n"
          "id, text, article_id, tags, date\n8, two, , ,\n"};
  // NOLINTEND(bugprone-suspicious-missing-comma)
  for (const std::string& form : forms) CHECK(table_comments(form) == clean);
  const ReadBack titled("Comments, March\n\nsep=;\n" + forms[2], "in.csv");
  CHECK(titled.comments == clean);
  CHECK(titled.warnings == Lines{"lines passed over above a header: 2, the first at in.csv:1"});
  CHECK(table_comments("key,body\n8,two", "in.tsv",
                       {.fields = {{"id", "key"}, {"text", "body"}}})[0] == clean[1]);
  CHECK(table_comments("id\ttext\n1\t\"Hi\" he said", "in.tsv", {.quotes = false})[0].text ==
        "\"Hi\" he said");
  CHECK(table_comments("text\nd\xe9j\xe0", "in.csv", {.encoding = "WINDOWS-1252"})[0].text ==
        "déjà");
}

TEST_CASE("tables from pandas and from databases read like the clean one", "[tables]") {
  const CommentList clean{{"1", "A 24\" oven", false, "17", false, {"bread", "gas hob"}},
                          {"", "None"}};
  for (const std::string rows :
       {"0,1.0,A 24\" oven,17.0,\"['bread', 'gas hob']\",NaT\n1,NaN,None,nan,[],\n",
        "0,1,\"A 24\"\" oven\",17,\"{bread,\"\"gas hob\"\"}\",NULL\n1,,None,\\N,{},0000-00-00 "
        "00:00:00\n"
        "2,3,NULL,17,NULL,NULL\n"})
    CHECK(table_comments(",id,text,article_id,tags,date\n" + rows) == clean);
  CHECK(ReadBack("text,is_spam,deleted,removed\na,f,0,\nb,t,0,\nc,f,0,1", "in.csv").texts ==
        Lines{"a"});
}

TEST_CASE("a table that is unclear is refused with its line and its cause", "[tables]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"id,message\n1,text\n2,b", "in.csv:1: the table must start with a header"},
      {"id,message\n1,a", R"(ReadOptions::fields["text"] = "NAME")"},
      {"id,text,Text\n1,a,b", "two columns for \"text\""},
      {"id,text\n1,\"a\nb\"\n2,a, b", "in.csv:4: the row has 3 fields and the header 2"},
      {"id,text\n1,a\nb", "in.csv:3: the row has 1 fields"},
      {"id,text,author\n1,a, b,", "the row has 4 fields and the header 3"},
      {"id,text,\n1,a, b", "the row has 3 fields and the header 2"},
      {"id,text\n1,\"Hi\" he said", "in.csv:2: a quote is out of place"},
      {"1,a\n2,b", "must start with a header"},
      {"id,text\n9007199254740992.0,a", "rounded by a spreadsheet or by pandas"},
      {"id,text\n" + std::string(100'000, ','),
       "in.csv:2: the row has more columns than the limit"},
      {"id,text\n1,\"open\n2,b\n", "in.csv:2: a quote opens in this row"},
      {"id,text\n1,\"open\n2,\"b\"\n", "in.csv:2: a quote opens in this row"},
      {"id,text\n9.0072E+15,a", "rounded by a spreadsheet"},
      {"text,date\na,03/04/2024", "in.csv:2: the date '03/04/2024' is ambiguous"},
      {"text,generated\na,perhaps", "must be true or false"},
      {"id,text\n1,caf\xe9", "in.csv:2: this is not UTF-8"},
      {"PK\3\4" + std::string(3, '\0'), "workbook"}};
  for (const auto& test : cases)
    CHECK_FAILS(tc::InputError, test.second, table_comments(test.first));
  CHECK_FAILS(tc::InputError, "ReadOptions::format = csv",
              table_comments("id,text\n1,a", "standard input"));
  CHECK_FAILS(tc::ArgumentError, "no field 'txt'",
              table_comments("", "in", {.fields = {{"txt", "a"}}}));
}

TEST_CASE("dates are read in every spelling that has one meaning", "[tables]") {
  for (const char* text :
       {"2024-03-25", "2024-3-25", "2024/03/25", "20240325", "25 Mar 2024", "25-Mar-2024",
        "March 25, 2024", "2024年3月25日", "1711324800", "1711324800.0", "1711324800000"})
    CHECK(tc::parse_date(text) == lady_day);
  for (const char* text :
       {"2024-03-25T14:30:00Z", "2024-03-25 14:30", "2024-03-25T14:30:00.123456Z",
        "2024-03-25T16:30:00+0200", "2024-03-25 09:30:00-05:00", "2024-03-25 14:30:00 UTC",
        "Mar 25, 2024 2:30 PM", "Mon, 25 Mar 2024 14:30:00 GMT", "Mon Mar 25 14:30:00 +0000 2024",
        "Mon, 25 Mar 2024 06:30:00 PST", "Mon, 25 Mar 2024 08:30:00 CST",
        "Mon, 25 Mar 2024 07:30:00 -0700 (PDT)", "Mon Mar 25 2024 15:30:00 GMT+0100 (CET)",
        "Mon Mar 25 14:30:00 UTC 2024", "March 25, 2024 at 2:30 pm"})
    CHECK(tc::parse_date(text) == lady_day + std::chrono::minutes(870));
  CHECK(tc::parse_date("25/03/2024 0:00", "%d/%m/%Y") == lady_day);
  for (const char* text :
       {"03/04/2024", "03/04/24", "24-03-25", "25-Mar-24", "2024-02-30", "45376", "2024", "2024-03",
        "202403251430", "2024-03-25 14:30 CST", "2024-03-25 14:30 IST", "2024032514",
        "2024-03-25T14:00:00+99:00", "today", ""})
    CHECK_FAILS(tc::InputError, "is ambiguous or not a date", tc::parse_date(text));
}

TEST_CASE("bad records are skipped and counted when asked, unless the rest is in doubt",
          "[tables]") {
  std::string places;
  const tc::ReadOptions skip{.on_bad_record = [&](const tc::InputError& error) {
    places += std::string(error.what()).substr(6, 2);
  }};
  const auto table =
      table_comments("text,date\na,\nb,never\n\"c\"c,\n\"d\xff\n\",\ne,\n", "in.csv", skip);
  CHECK(table == std::vector<tc::Comment>{{"", "a"}, {"", "e"}});
  CHECK(places == ":3:4:5");
  CHECK(table_comments("{\"text\": \"a\"}\n{\"te\n\xfe\n{\"text\": \"b\"}", "in.jsonl", skip)
            .size() == 2);
  CHECK_FAILS(tc::InputError, "not closed", table_comments("text\n\"a\nb\n", "in.csv", skip));
  CHECK_FAILS(tc::InputError, "not closed",
              table_comments("id,text\n1,\"a \"b\" c\nd, e\n", "in.csv", skip));
  CHECK_FAILS(tc::InputError, "JSON array",
              table_comments("[\n{\"text\": \"a\"}\n]", "in", {.format = tc::InputFormat::jsonl}));
}

TEST_CASE("what may be a slip gets a warning", "[tables]") {
  std::string warned;
  const tc::ReadOptions warn{.on_warning = [&](const std::string& warning) { warned = warning; }};
  table_comments("id\ttext\n1\t\"Best ever\n2\tmine is 24\"\n", "in.tsv", warn);
  CHECK(warned.find("ReadOptions::quotes") != std::string::npos);
  table_comments("comment_id,text\n17,a\n", "in.csv", warn);
  CHECK(warned.find(R"(ReadOptions::fields["id"] = "comment_id")") != std::string::npos);
  CHECK_FAILS(tc::InputError, "byte order mark",
              table_comments("\xef\xbb\xbfid,text\n1,a", "in.csv", {.encoding = "WINDOWS-1252"}));
  CHECK(table_comments("Call, text, or write", "in").size() == 1);
}
