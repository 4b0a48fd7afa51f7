#pragma once

// A record's "vector": the user's own embedding of it.

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/io/readers/format_reader.hpp"
#include "topiccomment/io/readers/tolerant_json.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// Empty if there is none. `owner` is the record's id, or else its position. If `untyped`, the
/// format has only text, and its numbers are spelled out. Throws InputError.
inline std::vector<float> read_vector_field(const Fields& fields, const LineReader& lines,
                                            std::string_view owner, bool untyped) {
  Json* list = fields.find("vector");
  if (list == nullptr || list->is_null()) return {};
  const auto refuse = [&](const Printable auto&... cause) {
    lines.fail("the vector of '", owner, "' ", cause...);
  };
  // A table's cell, or a database's export, holds the list as a text.
  if (list->is_string()) *list = json_in_text(list->get_ref<const std::string&>(), lines);
  if (!list->is_array() || list->empty()) {
    refuse("must be a list of numbers, such as [0.1, -0.2]; ",
           Option{"ReadOptions::fields", "", "vector"}, " leaves it unread");
  }
  if (list->size() > most_vector_numbers)
    refuse("has ", list->size(), " numbers, which is over the limit of ", most_vector_numbers);

  std::vector<float> vector;
  vector.reserve(list->size());
  for (Json& item : *list) {
    const std::size_t position = vector.size() + 1;
    if (untyped && item.is_string()) item = json_in_text(item.get_ref<const std::string&>(), lines);
    if (item.is_null()) refuse("has a NaN, an infinity or a null at position ", position);
    if (!item.is_number()) refuse("has something other than a number at position ", position);
    // The largest float, printed in few digits, lies a little above itself.
    constexpr double largest = std::numeric_limits<float>::max();
    constexpr double rounds_to_infinity = 0x1.ffffffp127;
    const double number = item.get<double>();
    if (std::abs(number) >= rounds_to_infinity)
      refuse("has a number too large for a 32-bit float at position ", position);
    vector.push_back(static_cast<float>(std::clamp(number, -largest, largest)));
  }
  return vector;
}

}  // namespace topiccomment::detail
