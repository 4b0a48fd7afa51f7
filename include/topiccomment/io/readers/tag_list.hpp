#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

#include "topiccomment/io/readers/line_reader.hpp"

namespace topiccomment::detail {

/// Calls `take` with each tag of a list as a program prints it: Python's ['a', 'b'], PostgreSQL's
/// {a,"b c"}, Stack Exchange's <a><b>, or tags with commas, semicolons or bars between.
template <std::invocable<std::string_view> Take>
void split_tags(std::string_view list, const Take& take) {
  list = trimmed(list);
  const auto within = [&](char open, char close) {
    return list.size() >= 2 && list.front() == open && list.back() == close;
  };
  const bool may_quote = within('[', ']') || within('{', '}');
  const std::string_view separators = may_quote ? "," : (within('<', '>') ? "<>" : ",;|");
  if (may_quote) list = list.substr(1, list.size() - 2);

  std::string tag;
  char quote = 0;
  bool blank = true;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const char c = list[i];
    if (quote != 0 ? c == quote : separators.find(c) != std::string_view::npos) {
      take(tag);
      tag.clear();
      quote = 0;
      blank = true;
    } else if (quote == 0 && may_quote && blank && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      tag += quote != 0 && c == '\\' && i + 1 < list.size() ? list[++i] : c;
      blank = blank && c == ' ';
    }
  }
  take(tag);
}

}  // namespace topiccomment::detail
