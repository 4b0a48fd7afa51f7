#pragma once

// Signs that a line of what seemed plain text belongs to a format that no reader knows.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "topiccomment/io/readers/field_names.hpp"
#include "topiccomment/io/readers/formats.hpp"
#include "topiccomment/text/addresses.hpp"
#include "topiccomment/text/passages.hpp"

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
    named += has_one_name(field) || (cell.size() < 25 && field_spelling(cell).ends_with("email"));
  }
  return named >= (line.find(' ') == std::string_view::npos ? 1U : 2U);
}

inline bool looks_like_sql(std::string_view line) {
  const std::string start = ascii_lower(std::string(line.substr(0, 20)));
  const auto opens = [&](std::string_view words) { return start.starts_with(words); };
  return opens("-- mysql dump") || opens("-- phpmyadmin") || opens("-- postgresql data") ||
         line.starts_with("INSERT INTO ") || line.starts_with("INSERT [") ||
         line.starts_with("CREATE TABLE ") || (opens("copy ") && line.ends_with(" stdin;")) ||
         (opens("insert into ") && ascii::is_in(line.back(), ";,()"));
}

/// Whether an address that AddressFinder has found is an e-mail or IP address, and not a site's.
inline bool is_personal_address(std::string_view address) {
  const bool is_ip = address.find_first_not_of("0123456789abcdef.:") == std::string_view::npos &&
                     ascii::is_digit(address.front());
  return is_ip || (ascii::is_in('@', address) && !ascii::is_in('/', address));
}

/// Whether an e-mail or IP address stands in it as a value of its own: as a cell, in quotes, as an
/// element, after the name of a field or a mail header, or at the start of a log's line.
inline bool has_personal_value(std::string_view line) {
  const std::string_view label = line.substr(0, line.substr(0, 40).find_first_of(":="));
  const std::string name =
      label.size() < 40 && label.find(' ', 2) >= label.size() - 1 ? field_spelling(label) : "";
  const bool is_field = name.ends_with("email") || name.ends_with("authorip") ||
                        line.starts_with("From ") ||
                        is_one_of(name, {"mail", "ip", "ipaddress", "from", "to", "cc", "received",
                                         "messageid", "replyto", "returnpath"});
  return std::ranges::any_of(AddressFinder::find(line), [&](Address found) {
    if (!is_personal_address(line.substr(found.start, found.end - found.start))) return false;
    const std::string_view before = line.substr(0, found.start);
    const std::string_view after = line.substr(found.end);
    const bool opens =
        before.ends_with("| ") || (!before.empty() && ascii::is_in(before.back(), "\t,;|'\">"));
    const bool closes =
        after.empty() ||
        (opens && after.front() == ' ' && trimmed(after.substr(0, 80)).starts_with('|')) ||
        ascii::is_in(after.front(), "\t,;|'\"<");
    const bool starts_row = before.empty() && after.size() > 1 &&
                            (after.starts_with(" - - ") || (closes && after[1] != ' '));
    return (is_field &&
            (!line.starts_with("From ") || (before == "From " && ascii::is_digit(line.back())))) ||
           (opens && closes) || starts_row;
  });
}

/// What is wrong with reading the line as plain text, and what to do. Empty if nothing is.
inline std::string sign_of_structure(std::string_view line) {
  if (line.starts_with("<?xml"))
    return "this line starts XML but is not the first; remove the lines above it";
  if (looks_like_sql(line)) return join("this looks like ", sql_advice);
  if (!has_personal_value(line)) return {};
  return "this line has a personal field of a format that no reader knows, such as a table with no "
         "header, a log or a mail box; convert the file to JSON Lines or CSV";
}

}  // namespace topiccomment::detail
