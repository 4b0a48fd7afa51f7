#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/record.hpp"
#include "topiccomment/io/readers/table_reader.hpp"

namespace topiccomment {
namespace detail {

/// In lower case, and before any ".gz".
inline std::string ending_of(const std::string& name) {
  const std::filesystem::path path = ascii_lower(name);
  return (path.extension() == ".gz" ? path.stem() : path).extension().string();
}

inline InputFormat format_by_name(const std::string& name) {
  const std::string ending = ending_of(name);
  if (ending == ".csv" || ending == ".tsv") return InputFormat::csv;
  const bool is_json = ending == ".jsonl" || ending == ".ndjson" || ending == ".json";
  return is_json ? InputFormat::jsonl : InputFormat::automatic;
}

inline constexpr const char* without_readers =
    ": this program was built without CSV and gzip (topiccomment::readers); give JSON Lines or "
    "text";

}  // namespace detail

/// Reads articles, comments, conversation turns or plain lines; docs/data.md has the forms.
/// Throws InputError with the source, the line and the cause, and FileError.
class RecordReader {
 public:
  /// `source` names the stream in messages, and its ending may settle the format. Throws
  /// ArgumentError for an unknown encoding or field.
  RecordReader(std::istream& stream, const std::string& source, const ReadOptions& options = {})
      : lines_(stream, source, options),
        names_(options.fields),
        format_(options.format == InputFormat::automatic ? detail::format_by_name(source)
                                                         : options.format),
        guessed_(format_ == InputFormat::automatic),
        position_(options.records_before) {}

  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  std::optional<Record> next() {
    while (true) {
      try {
        std::optional<Record> record = read(std::to_string(position_ + 1));
        position_ += record.has_value();
        if (!record) warn_of_unseen_names();
        return record;
      } catch (const detail::Unreadable&) {
        throw;
      } catch (const InputError& error) {
        if (!lines_.options().on_bad_record) throw;
        ++position_;  // so that mending the record renumbers no other
        lines_.options().on_bad_record(error);
      }
    }
  }

  /// Where the last record was, as "source:line".
  std::string place() const { return lines_.place(); }

  /// That of the last record, counted from 1 after `records_before`.
  std::size_t position() const { return position_; }

  /// How many have been skipped so far.
  std::size_t blank_lines() const { return lines_.blank_lines(); }

 private:
  std::optional<Record> read(const std::string& position) {
    if (format_ == InputFormat::document) return read_document(position);
    if (format_ == InputFormat::csv) {
      std::optional<detail::Json> row = next_row();
      return row ? std::optional(make(*row, position)) : std::nullopt;
    }
    const auto line = lines_.next_unchecked();
    if (!line) return std::nullopt;
    if (format_ == InputFormat::automatic) choose_format(*line);
    lines_.require_text(*line);
    if (format_ == InputFormat::jsonl) {
      detail::Json object = parse_object(*line);
      read_an_object_ = true;
      return make(object, position);
    }
    if (guessed_ && starts_like_json(*line) && line->find(':') != std::string_view::npos &&
        detail::Json::accept(*line)) {
      lines_.fail<detail::Unreadable>(
          "this line is JSON but the first was not; remove the lines above the records, or use ",
          Option{"ReadOptions::format", "text"});
    }
    return detail::RecordMaker(names_, lines_).lone_text(std::string(*line), position);
  }

  std::optional<detail::Json> next_row() {
#ifdef TOPICCOMMENT_HAS_READERS
    if (!table_)
      table_.emplace(lines_, names_, detail::ending_of(lines_.source()) == ".tsv" ? '\t' : ',');
    return table_->next();
#else
    throw detail::Unreadable(lines_.source() + detail::without_readers);
#endif
  }

  std::optional<Record> read_document(const std::string& position) {
    const auto first = lines_.next_unchecked();
    if (!first) return std::nullopt;
    std::string text(*first);
    while (const auto line = lines_.continuation()) text.append(1, '\n').append(*line);
    lines_.require_text(text);
    return detail::RecordMaker(names_, lines_)
        .lone_text(std::string(detail::trimmed(text)), position);
  }

  void choose_format(std::string_view line) {
    format_ = starts_like_json(line) ? InputFormat::jsonl : InputFormat::text;
    if (format_ == InputFormat::text && is_header(line)) {
      lines_.fail<detail::Unreadable>("this line looks like the header of a table; pass ",
                                      Option{"ReadOptions::format", "csv"}, ", or ",
                                      Option{"ReadOptions::format", "text"}, " if it is not");
    }
  }

  /// Whether it has several cells, and they name two fields, or one and hold no space.
  bool is_header(std::string_view line) {
    constexpr std::string_view edges = ",;\t|\"";
    if (line.find_first_of(edges.substr(0, 4)) == std::string_view::npos) return false;
    std::size_t named = 0;
    for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
      end = std::min(line.find_first_of(edges, start), line.size());
      named += !names_.field(line.substr(start, end - start)).empty();
    }
    return named >= (line.find(' ') == std::string_view::npos ? 1U : 2U);
  }

  /// An object or an array of them, but not "[citation needed]" or "{sic}".
  static bool starts_like_json(std::string_view line) {
    line = detail::trimmed(line);
    const std::string_view rest = detail::trimmed(line.substr(1));
    return (line.front() == '{' || line.front() == '[') &&
           (rest.empty() || std::string_view("\"'{").find(rest.front()) != std::string_view::npos);
  }

  detail::Json parse_object(std::string_view line) const {
    if (!read_an_object_ && detail::trimmed(line).front() == '[') {
      lines_.fail<detail::Unreadable>(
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
      lines_.fail("this line is not one whole JSON object (for plain text, use ",
                  Option{"ReadOptions::format", "text"},
                  "): ", cause.substr(cause.find("] ") + 2, 200));
    }
  }

  Record make(detail::Json& object, const std::string& position) {
    Record record = detail::RecordMaker(names_, lines_).make(object, position);
    if (record.article && record.article->body.empty())
      warn_of_unread_body(object, *record.article);
    if (!record.article && !std::exchange(checked_ids_, true)) warn_of_unread_id(object);
    return record;
  }

  /// Positions in place of a site's own ids would have `remove` take the wrong comments.
  void warn_of_unread_id(const detail::Json& object) {
    std::string unread;
    for (const auto& item : object.items()) {
      const std::string field = names_.field(item.key());
      if (field == "id") return;
      if (field.empty() && unread.empty() && detail::ascii_lower(item.key()).ends_with("id"))
        unread = item.key();
    }
    if (!unread.empty())
      lines_.warn(place(), ": the comments have no \"id\"; if they are known by their ", unread,
                  ", pass ", Option{"ReadOptions::fields", unread, "id"});
  }

  /// A title alone is a fair article, but beside a longer text it is more likely a slip.
  void warn_of_unread_body(const detail::Json& object, const Article& article) {
    for (const auto& field : object.items()) {
      const auto* text = field.value().get_ptr<const std::string*>();
      if (text == nullptr || text->size() <= article.title.size() ||
          text->find(' ') == std::string::npos || !names_.field(field.key()).empty() ||
          std::exchange(warned_of_body_, true))
        continue;
      lines_.warn(place(), ": the article has no \"body\", and its \"", field.key(),
                  "\" is not read; ", Option{"ReadOptions::fields", "NAME", "body"}, " reads it");
    }
  }

  void warn_of_unseen_names() {
    for (const auto& [field, name] : names_.take_unseen())
      lines_.warn(lines_.source(), ": no record has \"", name, "\", the name given for ", field);
  }

  detail::LineReader lines_;
  detail::FieldNames names_;
  InputFormat format_;
  bool guessed_;
  std::size_t position_;
  bool warned_of_body_ = false;
  bool checked_ids_ = false;
  bool read_an_object_ = false;
#ifdef TOPICCOMMENT_HAS_READERS
  std::optional<detail::TableReader> table_;
#endif
};

}  // namespace topiccomment
