// The targets for users' files. The first byte of an input chooses the options.

#include <array>
#include <sstream>
#include <vector>

#include "fuzz/targets.hpp"
#include "support/scratch.hpp"
#include "topiccomment/io/corpus_builder.hpp"

namespace {

namespace tc = topiccomment;

void read_as(const std::vector<std::string>& names, const std::string& input) {
  const auto choice = static_cast<unsigned char>(input[0]);
  tc::ReadOptions options{.encoding = std::array{"UTF-8", "UTF-8", "UTF-16", "GBK"}[choice / 8 % 4],
                          .quotes = (choice & 32) == 0,
                          .fill_ids = (choice & 4) != 0,
                          .keep_every_record = (choice & 2) != 0,
                          .on_warning = [](const std::string&) {},
                          .on_withheld = [](const tc::Comment&) {}};
  if ((choice & 64) != 0) options.on_bad_record = [](const tc::InputError&) {};
  if ((choice & 128) != 0) options.fields = {{"text", "content.0.rendered"}, {"title", ""}};
  if ((choice & 1) != 0) options.keep = {"likes", "votes=score", "author.name", "comment_parent"};
  std::istringstream stream(input.substr(1));
  tc::CorpusBuilder corpus;
  const auto take = [&](const tc::Record& record) {
    record.as_article();
    corpus.add(record);
  };
  tc::read_records(stream, names[choice % names.size()], take, options);
  std::move(corpus).finish();
}

FuzzTargets::mapped_type named(const std::vector<std::string>& names) {
  return [names](const std::string& input) { read_as(names, input); };
}

void read_packed(const std::string& input) {
  static const Scratch scratch;
  const auto path = scratch / (input[0] % 2 == 0 ? "in.csv.gz" : "in.csv.zst");
  write_bytes(path, input.substr(1));
  tc::read_corpus(path);
}

}  // namespace

FuzzTargets record_targets() {
  return {{"text", named({"in"})},
          {"json", named({"in.json", "in.jsonl"})},
          {"table", named({"in.csv", "in.tsv"})},
          {"xml", named({"in.xml"})},
          {"yaml", named({"in.yml"})},
          {"page", named({"in.md", "in.html"})},
          {"markup", [](const std::string& input) { tc::plain_text(input.substr(1)); }},
          {"packed", read_packed}};
}
