#include "results.hpp"

#include "../input.hpp"
#include "../messages.hpp"

namespace cli {
namespace {

namespace tc = topiccomment;

/// For each section, an example of a line. Its first field tells it from the others. A name that
/// ends in "?" may be missing or null, "*" stands for every name, and null for a text or a number.
constexpr const char* result_shapes = R"({
  "training": {"epoch": 0, "model": "", "loss": 0, "kl?": 0, "validation_loss?": 0,
               "kind?": "", "pair_share?": 0},
  "evaluation": {"protocol": "", "model?": "", "scorer?": "", "items": 0,
                 "metrics": {"*": {"value": 0, "low": 0, "high": 0}}},
  "replies": {"replies": [{"text": "", "score": 0, "words?": [{"text": "", "gate": 0}]}],
              "prompt": "", "no_known_words?": true, "prompt_cut?": true},
  "articles": {"comments": [{"id": null, "score": 0, "text": "", "generated?": true,
                             "article_title?": "", "article_url?": "", "author?": "", "url?": "",
                             "why?": {"words": [""], "topics": [{"topic": 0, "words": [""]}]}}],
               "id": null, "no_known_words?": true, "weak?": true}
})";

constexpr const char* results_advice =
    "; --results takes what train, evaluate, comment, rank or reply print with --format jsonl";

template <Printable... Parts>
[[noreturn]] void fail_at(const tc::TextLines& lines, const Parts&... cause) {
  throw tc::InputError(join(lines.place(), ": ", cause...));
}

/// Checked before parsing, since a line of brackets would cost gigabytes to build.
bool nests_too_deeply(std::string_view json) {
  constexpr std::size_t deepest = 100;
  std::size_t depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < json.size() && depth <= deepest; ++i) {
    const char c = json[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '[' || c == '{')) ++depth;
    if (!quoted && (c == ']' || c == '}') && depth > 0) --depth;
  }
  return depth > deepest;
}

/// The parts of `value` that `shape` has. `name` is the field that holds it.
Json conformed(const Json& value, const Json& shape, const std::string& name,
               const tc::TextLines& lines) {
  const std::string wanted =
      shape.is_null() ? (value.is_number() ? "number" : "string") : shape.type_name();
  if (wanted != value.type_name())
    fail_at(lines, '"', name, "\" must be of type ", wanted, ", not ", value.type_name());
  if (shape.is_primitive()) return value;

  Json kept(shape.type());
  if (shape.is_array()) {
    for (const Json& item : value) kept.push_back(conformed(item, shape.front(), name, lines));
  } else if (shape.contains("*")) {
    for (const auto& item : value.items())
      kept[item.key()] = conformed(item.value(), shape.front(), item.key(), lines);
  } else {
    for (const auto& item : shape.items()) {
      const std::string field = item.key().substr(0, item.key().find('?'));
      const auto found = value.find(field);
      if (found != value.end() && !found->is_null()) {
        kept[field] = conformed(*found, item.value(), field, lines);
      } else if (field == item.key()) {
        fail_at(lines, '"', field, "\" is missing", results_advice);
      }
    }
  }
  return kept;
}

/// Gives a row of `comment --by-article` one list of all its comments, which name their sources.
void join_threads(Json& row) {
  if (!row.contains("articles") || !row["articles"].is_array()) return;
  Json comments = Json::array();
  for (const Json& source : row["articles"]) {
    if (!source.contains("comments")) return;
    for (const Json& comment : source["comments"]) comments.push_back(comment);
  }
  row["comments"] = std::move(comments);
}

}  // namespace

std::size_t read_results(const std::string& path,
                         const std::function<void(const std::string&, const Json&)>& take) {
  const Json shapes = Json::parse(result_shapes);
  tc::TextLines lines = open_lines(path);
  std::size_t count = 0;
  for (; const auto line = lines.next(); ++count) {
    if (line->find('\0') != std::string_view::npos)
      fail_at(lines, "this is not UTF-8; save it as UTF-8");
    if (nests_too_deeply(*line)) fail_at(lines, "the line nests too deeply");
    Json row = Json::parse(*line, nullptr, false);
    if (!row.is_object()) fail_at(lines, "the line is not one JSON object", results_advice);
    if (row.contains("error")) continue;  // it stands for a bad record
    join_threads(row);
    auto shape = shapes.begin();
    while (shape != shapes.end() && !row.contains(shape->begin().key())) ++shape;
    if (shape == shapes.end()) fail_at(lines, "the line is not a result", results_advice);
    take(shape.key(), conformed(row, *shape, shape.key(), lines));
  }
  return count;
}

}  // namespace cli
