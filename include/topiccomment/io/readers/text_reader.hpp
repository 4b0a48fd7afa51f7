#pragma once

// Plain text, and the signs that a file which seemed to be that is something else.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/formats.hpp"
#include "topiccomment/io/readers/source.hpp"

namespace topiccomment::detail {

/// Whether it has several cells, and they name two fields, or one and hold no space.
inline bool looks_like_header(std::string_view line, FieldNames& names) {
  constexpr std::string_view edges = ",;\t|\"";
  if (line.find_first_of(edges.substr(0, 4)) == std::string_view::npos) return false;
  std::size_t named = 0;
  for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
    end = std::min(line.find_first_of(edges, start), line.size());
    const std::string_view cell = line.substr(start, end - start);
    const std::string field = names.field(cell);
    named += (!field.empty() && !is_moderation_field(field)) || field_spelling(cell) == "email";
  }
  return named >= (line.find(' ') == std::string_view::npos ? 1U : 2U);
}

inline bool looks_like_sql(std::string_view line) {
  const bool is_statement = line.ends_with(';') || line.ends_with('(') || line.ends_with("),") ||
                            line.ends_with("VALUES");
  const auto opens = [&](std::string_view start) {
    return std::ranges::equal(line.substr(0, start.size()), start, {}, lower_letter);
  };
  return opens("-- mysql dump") || opens("-- phpmyadmin") || opens("-- postgresql data") ||
         (is_statement && (opens("insert into ") || opens("create table ") || opens("pragma ") ||
                           (opens("copy ") && line.ends_with(" stdin;"))));
}

/// A personal field as YAML, a mail box, XML or the export of Movable Type writes it.
inline bool looks_like_personal_field(std::string_view line) {
  const std::size_t end = line.substr(0, 40).find_first_of(":=>");
  if (end == std::string_view::npos) return false;
  const std::string name =
      field_spelling(line.substr(line.front() == '<', end - (line.front() == '<')));
  const std::string_view value = trimmed(line.substr(end + 1));
  return (name.ends_with("email") || is_one_of(name, {"mail", "ip", "ipaddress", "returnpath"})) &&
         line.substr(0, end).find(' ', 2) == std::string_view::npos &&
         value.find(' ') == std::string_view::npos && value.find('.') != std::string_view::npos;
}

/// One record a line, or one in all.
class TextReader : public Source {
 public:
  /// If `assumed`, nobody said that it is text, and a line of structured text stops the reading.
  TextReader(const Input& input, InputFormat format, bool assumed)
      : input_(input), format_(format), assumed_(assumed) {
    if (!assumed) return;
    const std::string_view first = input.lines.peek();
    if (looks_like_header(first, input.state.names)) {
      input.lines.fail<Unreadable>("this line looks like the header of a table; pass ",
                                   Option{"ReadOptions::format", "csv"}, ", or ", as_text(),
                                   " if it is not");
    }
    refuse_structure(trimmed(first));
  }

  std::optional<RawRecord> next() override {
    if (format_ == InputFormat::document) {
      const std::optional<std::string> text = input_.lines.whole();
      return text ? std::optional(RawRecord{trimmed(*text)}) : std::nullopt;
    }
    const auto line = input_.lines.next();
    if (!line) return std::nullopt;
    input_.lines.require_text(*line);
    if (assumed_) refuse_structure(trimmed(*line));
    return RawRecord{trimmed(*line)};
  }

 private:
  Option as_text() const {
    return Option{"ReadOptions::format", format_ == InputFormat::text ? "text" : "document"};
  }

  void refuse_structure(std::string_view line) const {
    const auto refuse = [&](std::string_view cause) {
      input_.lines.fail<Unreadable>(cause, ", or pass ", as_text(), " if it is plain text");
    };
    if (starts_like_json(line) && line.find(':') != std::string_view::npos && Json::accept(line))
      refuse("this line is JSON but the first was not; remove the lines above the records");
    if (line.starts_with("<?xml"))
      refuse("this line starts XML but is not the first; remove the lines above it");
    if (looks_like_sql(line)) refuse(join("this looks like ", sql_advice));
    if (looks_like_personal_field(line))
      refuse(
          "this line is a personal field of a format that no reader knows; convert the file to "
          "JSON Lines or CSV");
  }

  Input input_;
  InputFormat format_;
  bool assumed_;
};

}  // namespace topiccomment::detail
