// The targets for files that the library writes, and for vectors.

#include <cstdint>
#include <cstring>
#include <map>

#include "fuzz/targets.hpp"
#include "support/formats.hpp"
#include "support/scratch.hpp"
#include "topiccomment/all.hpp"

namespace {

namespace tc = topiccomment;
using tc::detail::Json;

const Scratch scratch;
const tc::Article article{"a1 a2", "b1 c2 zebra", "1"};

/// Mends the checksum of a file of one block. Otherwise nothing would get past it.
std::string sealed(std::string file) {
  if (file.size() < 16) return file;
  const std::size_t covered = file.size() - 8;
  const std::uint64_t sum = tc::detail::checksum(std::string_view(file).substr(0, covered));
  std::memcpy(&file[covered], &sum, sizeof sum);
  return file;
}

void read_model(const std::string& input) {
  const auto path = scratch / "model";
  write_bytes(path, sealed(input));
  if (input.substr(0, 100).find("checkpoint") != std::string::npos) tc::load_checkpoint(path);
  if (writes_replies(tc::model_kind(path))) {
    const auto model = tc::load_reply_model(tc::Cpu<float>(), path);
    if (model.topics() > 0) model.topic_words(model.topics() - 1);
    model.reply(article, {.count = 1, .beam_width = 2, .keep_duplicates = true});
    return;
  }
  tc::file_info(path);
  const auto model = tc::load_model(tc::Cpu<float>(), path);
  if (model.topics() > 0) model.topic_words(model.topics() - 1);
  rank(model, article, std::vector<tc::Comment>{{.text = "a1 b1"}}, {.explain = true});
}

/// Writes a sealed file under the name that its content calls for, and returns its fingerprint.
std::string put_file(const std::filesystem::path& folder, std::string (*name)(const std::string&),
                     const std::string& bytes) {
  const std::string file = sealed(bytes);
  std::string fingerprint = tc::detail::hexadecimal(
      tc::detail::checksum(file.substr(file.size() - std::min<std::size_t>(8, file.size()))));
  write_bytes(folder / name(fingerprint), file);
  return fingerprint;
}

/// The input is a manifest on one line, its first segment, and then perhaps "NEXT" and that one's
/// first file of comments.
void read_index(const std::string& input) {
  const auto folder = scratch / "index";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  const std::size_t end = std::min(input.find('\n'), input.size());
  std::string manifest = input.substr(0, end);
  const std::size_t start = std::min(end + 1, input.size());
  const std::size_t next = std::min(input.find("NEXT", start), input.size());
  const std::string segment =
      put_file(folder, tc::detail::segment_name, input.substr(start, next - start));
  try {
    tc::detail::require(!tc::detail::nests_too_deeply(manifest), "it nests too deeply");
    Json json = Json::parse(manifest);
    json.at("segments").at(0)["fingerprint"] = segment;
    if (next < input.size()) {
      json.at("segments").at(0).at("comments").at(0).at(0) =
          put_file(folder, tc::detail::comments_name, input.substr(next + 4));
    }
    json.erase("checksum");
    json["checksum"] = tc::detail::hexadecimal(tc::detail::checksum(json.dump()));
    manifest = json.dump();
  } catch (const std::exception&) {  // it is read as it is
  }
  write_bytes(folder / "manifest.json", manifest);

  static const auto model = stored_model();
  tc::detail::IndexContents contents = tc::detail::StoredIndex(folder).contents;
  const tc::detail::Snapshot snapshot(model.device(), contents);
  const tc::SuggestOptions options{.filter = {.tags = {"x"}}, .diversity = 0.5F};
  for (const tc::Scorer scorer : model.scorers()) {
    tc::detail::CoverageCheck coverage;
    suggest_each(model, snapshot, coverage, {&article, 1}, options, 1,
                 [&](std::span<const tc::Article> articles) {
                   return encode_articles(model.parts(), articles, scorer);
                 });
  }
  remove_from(contents, {.ids = {"1", "2"}, .articles = {"q"}, .authors = {"x"}});
  snapshot.scope({.distinct = true});
  contents.erase_removed(tc::detail::keep_in_memory);
  contents.compact(tc::detail::keep_in_memory);
}

void read_parameter_file(const std::string& input) {
  write_bytes(scratch / "parameters", input);
  tc::Parameters parameters{tc::Cpu<float>()};
  parameters.add("layer.weight", {2, 3});
  parameters.add("layer.bias", {1, 3});
  tc::load_parameters(parameters, scratch / "parameters");
}

void read_npy(const std::string& input) {
  write_bytes(scratch / "vectors.npy", input);
  const tc::NpyFile file(scratch / "vectors.npy");
  tc::detail::all_finite(file.view().elements());
}

}  // namespace

FuzzTargets stored_file_targets() {
  return {{"model", read_model},
          {"index", read_index},
          {"parameters", read_parameter_file},
          {"npy", read_npy}};
}
