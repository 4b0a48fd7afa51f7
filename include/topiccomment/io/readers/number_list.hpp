#pragma once

// A short cut for embeddings, which are nearly all of a file that has them. std::from_chars reads a
// number several times as fast as nlohmann/json, which copies it out and calls strtod.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string_view>
#include <system_error>

#include "topiccomment/storage/json.hpp"
#include "topiccomment/text/ascii.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

struct NumberList {
  Json::array_t numbers{};
  std::size_t bytes = 0;  ///< Of its text, with the brackets.
};

/// The list that starts `text`, if it could be an embedding: it is long, and each number has a
/// point or an exponent. Anything else, whole numbers and faults included, is left to the parser.
inline NumberList leading_number_list(std::string_view text) {
  constexpr std::size_t fewest = 16;
  const char* const end = text.data() + text.size();
  const auto after_spaces = [&](const char* from) {
    return std::find_if_not(from, end, ascii::is_space);
  };
  NumberList list;
  const char* mark = text.data();  // the bracket, and then each comma
  do {
    const char* first = after_spaces(mark + 1);
    const char* digits = first + (first != end && *first == '-');
    const char* point = std::find_if_not(digits, end, ascii::is_digit);
    if (point == digits || point == end || !ascii::is_in(*point, ".eE")) return {};
    double number = 0;
    const auto [last, error] = std::from_chars(first, end, number);
    if (error != std::errc{} || list.numbers.size() == most_vector_numbers) return {};
    list.numbers.emplace_back(number);
    mark = after_spaces(last);
  } while (mark != end && *mark == ',');
  if (mark == end || *mark != ']' || list.numbers.size() < fewest) return {};
  list.bytes = static_cast<std::size_t>(mark + 1 - text.data());
  return list;
}

}  // namespace topiccomment::detail
