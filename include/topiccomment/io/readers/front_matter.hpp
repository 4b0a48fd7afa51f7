#pragma once

// The fields that open a page of a static site. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "topiccomment/io/readers/yaml.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// The lines of `block` that are a name, `separator` and a value, all as text.
inline Json simple_fields(std::string_view block, char separator) {
  Json fields = Json::object();
  for (std::size_t start = 0, end = 0; start < block.size(); start = end + 1) {
    end = std::min(block.find('\n', start), block.size());
    const std::string_view line = block.substr(start, end - start);
    const std::string_view name = trimmed(line.substr(0, line.find(separator)));
    if (line.find(separator) == std::string_view::npos || name.find(' ') != std::string_view::npos)
      continue;
    std::string_view value = trimmed(line.substr(line.find(separator) + 1));
    if (value.size() >= 2 && ascii::is_in(value.front(), "\"'") && value.back() == value.front())
      value = value.substr(1, value.size() - 2);
    fields.emplace(name, value);
  }
  return fields;
}

/// Several lines that are all fields, and not just "Q: why" and "A: because".
inline bool is_pelican_header(std::string_view block) {
  const auto lines = static_cast<std::size_t>(std::ranges::count(block, '\n')) + 1;
  if (lines < 2 || lines > 100) return false;
  const Json fields = simple_fields(ascii_lower(std::string(block)), ':');
  return fields.size() == lines &&
         (fields.contains("title") || fields.contains("date") || fields.contains("email"));
}

/// Takes it off `page`: YAML between lines of ---, TOML between lines of +++, a JSON object, or
/// Pelican's "Name: value" lines. Null if there is none. Throws InputError.
inline Json take_front_matter(std::string_view& page, LineReader& lines) {
  const std::string_view first = trimmed(page.substr(0, page.find('\n')));
  const auto until = [&](std::string_view fence) { return page.substr(0, page.find(fence)); };
  std::string_view block = until("\n\n");
  Json fields;
  if (first == "---" && block != "---") {  // before a blank line it is a rule
    block = std::min(until("\n---"), until("\n...\n"));
    if (block != page) fields = YamlValues(block, lines).next().value_or(Json());
    if (fields.is_null()) fields = Json::object();
  } else if (first == "{") {
    block = until("\n}");
    if (block != page) fields = YamlValues(join(block, '}'), lines).next().value_or(Json());
  } else if (first == "+++") {
    fields = simple_fields(block = until("\n+++"), '=');
  } else if (is_pelican_header(block)) {
    fields = simple_fields(block, ':');
  }
  if (block == page || !fields.is_object()) return {};
  page.remove_prefix(std::min(page.find('\n', block.size() + 1), page.size()));
  return fields;
}

}  // namespace topiccomment::detail

#endif
