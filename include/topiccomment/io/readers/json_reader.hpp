#pragma once

// JSON Lines and JSON arrays, parsed by nlohmann/json one record at a time.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/format_reader.hpp"
#include "topiccomment/io/readers/tolerant_json.hpp"
#include "topiccomment/text/plain_words.hpp"

namespace topiccomment::detail {

inline std::string_view cause_of(const Json::exception& error) {
  const std::string_view message = error.what();
  // What follows would quote the record, which may be personal.
  const std::string_view cause = message.substr(0, message.find("; last read"));
  return cause.substr(cause.find("] ") + 2, 200);
}

/// One object a line.
class JsonLinesReader : public FormatReader {
 public:
  explicit JsonLinesReader(LineReader& lines) : lines_(lines) {}

  std::optional<RawRecord> next() override {
    const auto line = lines_.next();
    if (!line) return std::nullopt;
    const bool is_first = !std::exchange(started_, true);
    lines_.require_text(*line);
    if (is_first && !lines_.options().keep_every_record &&
        (trimmed(*line) == "[" || trimmed(*line).starts_with("[{"))) {
      lines_.fail<Unreadable>("this is a JSON array; pass ", Option{"ReadOptions::format", "json"});
    }
    try {
      Json object = TolerantJson(*line, lines_).parse();
      if (!object.is_object()) lines_.fail("expected a JSON object, not ", object.type_name());
      return RawRecord{std::move(object)};
    } catch (const Json::exception& error) {
      lines_.fail("this line is not one whole JSON object (for plain text, use ",
                  Option{"ReadOptions::format", "text"}, "): ", cause_of(error));
    }
  }

 private:
  LineReader& lines_;
  bool started_ = false;
};

/// Arrays of records and bare objects, in any layout. It only finds where each record ends.
class JsonReader : public FormatReader {
 public:
  explicit JsonReader(LineReader& lines) : lines_(lines) {}

  std::optional<RawRecord> next() override {
    if (!find_record()) return std::nullopt;
    const std::string text = take_record();
    lines_.require_text(text);
    try {
      Json value = TolerantJson(text, lines_).parse();
      if (!value.is_object() && !value.is_string() && !value.is_null())
        lines_.fail("expected a JSON object, not ", value.type_name());
      if (value.is_null())
        return RawRecord{.value = json_object({{"text", nullptr}}), .has_our_names = true};
      return RawRecord{std::move(value)};
    } catch (const Json::exception& error) {
      lines_.fail<Unreadable>("the record that starts here is not JSON: ", cause_of(error));
    }
  }

 private:
  bool find_record() {
    for (std::string_view block; !(block = lines_.block()).empty(); lines_.consume(1)) {
      const char c = block.front();
      if (c == (in_array_ ? ']' : '[')) {
        in_array_ = !in_array_;
      } else if (c != ',' && ascii_kind(c) != Ascii::space) {
        lines_.set_record_line(lines_.line());
        if (in_array_ || c == '{') return true;
        lines_.require_text<Unreadable>(block.substr(0, 1));
        lines_.fail<Unreadable>("expected a JSON array or object");
      }
    }
    lines_.set_record_line(lines_.line());
    if (in_array_) fail_cut_short();
    return false;
  }

  std::string take_record() {
    std::string text;
    std::size_t depth = 0;
    bool quoted = false;
    bool escaped = false;
    for (bool ended = false; !ended;) {
      const std::string_view block = lines_.block();
      if (block.empty()) fail_cut_short();
      std::size_t size = 0;
      for (; size < block.size() && !ended; ++size) {
        const char c = block[size];
        if (quoted) {
          quoted = escaped || c != '"';
          escaped = !escaped && c == '\\';
          continue;
        }
        if (depth == 0 && (c == ',' || c == ']')) {  // after a value with no brackets
          ended = true;
          break;
        }
        quoted = c == '"';
        depth += c == '{' || c == '[';
        ended = (c == '}' || c == ']') && (depth == 0 || --depth == 0);
      }
      text += block.substr(0, size);
      lines_.require_within_limit(text.size());
      lines_.consume(size);
    }
    return text;
  }

  [[noreturn]] void fail_cut_short() const {
    lines_.fail<Unreadable>("the JSON is cut short, or a bracket or a quote is never closed");
  }

  LineReader& lines_;
  bool in_array_ = false;
};

}  // namespace topiccomment::detail
