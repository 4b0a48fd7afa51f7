#pragma once

// Who wrote a record, and where it is shown. Sites put anything under these names, so a value of
// another kind is passed over and never makes the record bad.

#include <algorithm>
#include <string>
#include <string_view>

#include "topiccomment/io/readers/format_reader.hpp"
#include "topiccomment/io/readers/structure_signs.hpp"

namespace topiccomment::detail {

inline bool holds_personal_address(std::string_view name) {
  return std::ranges::any_of(AddressFinder::find(name), [&](Address found) {
    return is_personal_address(name.substr(found.start, found.end - found.start));
  });
}

/// A text, a user's number, or the name inside an object that describes a user.
inline std::string name_in(Json& author) {
  if (author.is_string()) return author.get<std::string>();
  if (author.is_number_integer()) return author.dump();
  if (const auto digits = whole_digits(author)) return *digits;
  for (const char* key : {"display_name", "name", "username", "login", "nickname"}) {
    const Json* name = member(author, key);
    if (name != nullptr && name->is_string() && !name->get_ref<const std::string&>().empty())
      return name->get<std::string>();
  }
  return {};
}

/// The display name, or "". Some people sign with their e-mail address, and wikis show an IP
/// address. Neither is read, unless the user has named the field.
inline std::string read_author(const Fields& fields, const Input& input, bool verbatim) {
  for (Json* value : fields.candidates("author")) {
    std::string name = name_in(*value);
    if (verbatim) return name;
    name = std::string(trimmed(name));
    if (name.empty() || is_deletion_notice(name)) continue;
    if (input.state.names.given().contains("author") || !holds_personal_address(name)) return name;
    input.warn("authors left out for being an e-mail or IP address", "; ",
               Option{"ReadOptions::fields", "NAME", "author"}, " reads a field as it is");
  }
  return {};
}

inline std::string read_url(const Fields& fields, bool verbatim) {
  for (const Json* value : fields.candidates("url")) {
    if (!value->is_string()) continue;
    const std::string_view url = value->get_ref<const std::string&>();
    if (!verbatim && trimmed(url).starts_with("mailto:")) continue;
    if (!trimmed(url).empty()) return std::string(verbatim ? url : trimmed(url));
  }
  return {};
}

}  // namespace topiccomment::detail
