#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/io/json.hpp"
#include "topiccomment/io/line_reader.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment {

/// One line of input.
struct Record {
  std::string id{};  ///< If the line has none, the record's position from 1.
  bool numeric_id = false;
  /// Absent for a lone text, which is then the one entry of `comments`.
  std::optional<Article> article{};
  /// One with no id gets the record's id, '#' and its position from 1. CorpusBuilder pairs them
  /// with the article.
  std::vector<Comment> comments{};

  /// The record as a query: its article, or else its lone text.
  Article as_article() const { return article ? *article : Article{.body = comments.front().text}; }

  friend bool operator==(const Record&, const Record&) = default;
};

enum class InputFormat {
  automatic,  ///< By the name's ending; failing that, JSON Lines if the first line starts like
              ///< JSON.
  jsonl,
  text,  ///< One document a line.
};

struct ReadOptions {
  InputFormat format = InputFormat::automatic;
  std::string encoding = "UTF-8";  ///< Any that iconv knows. It is never guessed.
  std::size_t records_before = 0;  ///< So that positions run on across several files.
  /// Told once if an article seems to keep its body under another name.
  std::function<void(const std::string&)> on_warning{};
};

namespace detail {

/// The fields of one JSON object, whatever their case. Null counts as empty text.
class Fields {
 public:
  Fields(Json& object, const LineReader& lines) : object_(object), lines_(lines) {}

  Json* find(const char* name) const {
    auto found = object_.find(name);
    for (auto item = object_.begin(); found == object_.end() && item != object_.end(); ++item) {
      if (ascii_lower(item.key()) == name) found = item;
    }
    return found == object_.end() ? nullptr : &*found;
  }

  std::string text(const char* name) const {
    Json* value = find(name);
    if (value == nullptr || value->is_null()) return {};
    if (value->is_number()) return value->dump();  // exporters write the text "1984" this way
    if (!value->is_string()) lines_.fail('"', name, "\" must be text, not ", value->type_name());
    return std::move(value->get_ref<std::string&>());
  }

  bool flag(const char* name) const {
    const Json* value = find(name);
    if (value == nullptr || value->is_null()) return false;
    if (!value->is_boolean()) lines_.fail('"', name, "\" must be true or false, with no quotes");
    return value->get<bool>();
  }

  /// An id, or `fallback`, and whether it is a number.
  std::pair<std::string, bool> id(std::string fallback, const char* name = "id") const {
    const Json* value = find(name);
    if (value != nullptr && value->is_number_float()) {
      lines_.fail("the ", name,
                  " is a fraction or too large a number to keep exactly; put it in quotes");
    }
    std::string given = text(name);
    if (given.empty()) return {std::move(fallback), false};
    return {std::move(given), value != nullptr && value->is_number()};
  }

 private:
  Json& object_;
  const LineReader& lines_;
};

}  // namespace detail

/// Reads articles, comments, conversation turns or plain lines; docs/data.md has the forms.
/// Throws InputError with the source, the line and the cause.
class RecordReader {
 public:
  /// `source` names the stream in messages, and its ending may settle the format.
  RecordReader(std::istream& stream, const std::string& source, const ReadOptions& options = {})
      : lines_(stream, source, options.encoding),
        format_(options.format == InputFormat::automatic ? format_by_name(source) : options.format),
        guessed_(format_ == InputFormat::automatic),
        position_(options.records_before),
        on_warning_(options.on_warning) {}

  std::optional<Record> next() {
    const auto line = lines_.next();
    if (!line) return std::nullopt;
    if (format_ == InputFormat::automatic)
      format_ = starts_like_json(*line) ? InputFormat::jsonl : InputFormat::text;
    const std::string position = std::to_string(++position_);
    if (format_ == InputFormat::jsonl) return parse(*line, position);
    if (guessed_ && starts_like_json(*line) && line->find(':') != std::string_view::npos &&
        detail::Json::accept(*line)) {
      lines_.fail(
          "this line is JSON but the first was not; remove the lines above the records, or use "
          "--input-format text");
    }
    return Record{.id = position, .comments = {{position, std::string(*line)}}};
  }

  /// Where the last record was, as "source:line".
  std::string place() const { return lines_.place(); }
  /// How many have been skipped so far.
  std::size_t blank_lines() const { return lines_.blank_lines(); }

 private:
  static InputFormat format_by_name(const std::string& source) {
    const std::string ending =
        detail::ascii_lower(std::filesystem::path(source).extension().string());
    for (const char* other : {".csv", ".tsv", ".gz", ".xz", ".zip", ".xlsx", ".npy"}) {
      detail::require<InputError>(
          ending != other, source, ": ", ending,
          " files are not read; give JSON Lines or plain text, one document a line");
    }
    const bool is_json = ending == ".jsonl" || ending == ".ndjson" || ending == ".json";
    return is_json ? InputFormat::jsonl : InputFormat::automatic;
  }

  /// An object or an array of them, but not "[citation needed]" or "{sic}".
  static bool starts_like_json(std::string_view line) {
    const std::size_t first = line.find_first_not_of(" \t");
    const std::size_t second = line.find_first_not_of(" \t", first + 1);
    return (line[first] == '{' || line[first] == '[') &&
           (second == std::string_view::npos ||
            std::string_view("\"'{").find(line[second]) != std::string_view::npos);
  }

  detail::Json parse_object(std::string_view line) const {
    if (line[line.find_first_not_of(" \t")] == '[') {
      lines_.fail(
          "this is a JSON array; JSON Lines has one object a line (jq -c '.[]' converts it)");
    }
    if (detail::nests_too_deeply(line))
      lines_.fail("the JSON nests deeper than the limit of ", detail::deepest_nesting);
    try {
      detail::Json object = detail::Json::parse(line);
      if (!object.is_object()) lines_.fail("expected a JSON object, not ", object.type_name());
      return object;
    } catch (const detail::Json::exception& error) {
      const std::string_view cause = error.what();
      lines_.fail(
          "this line is not one whole JSON object (for plain text, use --input-format text): ",
          cause.substr(cause.find("] ") + 2, 200));
    }
  }

  /// A title alone is a fair article, but beside a longer text it is more likely a slip.
  void warn_of_unread_body(const detail::Json& object, const Article& article) {
    if (!on_warning_ || !article.body.empty()) return;
    for (const auto& field : object.items()) {
      const auto* text = field.value().get_ptr<const std::string*>();
      if (text == nullptr || text->size() <= article.title.size() ||
          text->find(' ') == std::string::npos)
        continue;
      return std::exchange(on_warning_, nullptr)(detail::join(
          place(), ": the article has no \"body\", and its \"", field.key(), "\" is not read"));
    }
  }

  Record parse(std::string_view line, const std::string& position) {
    detail::Json object = parse_object(line);
    const detail::Fields fields(object, lines_);
    Record record;
    const auto [id, numeric] = fields.id("");
    const std::string article_id = fields.id("", "article_id").first;
    record.id = id.empty() ? position : id;
    record.numeric_id = numeric;
    if (fields.find("title") || fields.find("body") || fields.find("comments")) {
      record.article = {fields.text("title"), fields.text("body"), id.empty() ? article_id : id};
      if (record.article->body.empty()) record.article->body = fields.text("text");
      warn_of_unread_body(object, *record.article);
      read_comments(fields.find("comments"), record.article->id, record);
    } else if (fields.find("text")) {
      record.comments = {{record.id, fields.text("text"), record.numeric_id, article_id}};
    } else if (fields.find("prompt")) {
      record.article = {.body = fields.text("prompt")};
      // So that the responses to one prompt belong together.
      record.article->id = detail::join("prompt-", detail::term_key(record.article->body));
      if (fields.find("response"))
        record.comments = {
            {record.id, fields.text("response"), record.numeric_id, record.article->id}};
      if (fields.find("replies")) read_comments(fields.find("replies"), record.article->id, record);
    } else {
      lines_.fail(R"(the record has no "title", "body", "text" or "prompt")");
    }
    if (fields.flag("generated")) {
      for (Comment& comment : record.comments) comment.generated = true;
    }
    return record;
  }

  void read_comments(detail::Json* list, const std::string& article_id, Record& record) const {
    if (list == nullptr || list->is_null()) return;
    if (!list->is_array())
      lines_.fail("\"comments\" or \"replies\" must be a list, not ", list->type_name());
    for (detail::Json& item : *list) {
      if (item.is_string()) item = {{"text", item}};
      const std::size_t position = record.comments.size() + 1;
      const detail::Fields fields(item, lines_);
      if (!item.is_object() || !fields.find("text"))
        lines_.fail("comment ", position, " has no \"text\"");
      auto [id, numeric] = fields.id(record.id + '#' + std::to_string(position));
      record.comments.push_back(
          {std::move(id), fields.text("text"), numeric, article_id, fields.flag("generated")});
    }
  }

  detail::LineReader lines_;
  InputFormat format_;
  bool guessed_;
  std::size_t position_;
  std::function<void(const std::string&)> on_warning_;
};

}  // namespace topiccomment
