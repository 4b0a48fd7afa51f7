#pragma once

// Building the program's own messages, and putting its flags into the library's.

#include <concepts>
#include <cstddef>
#include <locale>
#include <ostream>
#include <sstream>
#include <string>

#include "topiccomment/core/option_table.hpp"

namespace cli {

template <class T>
concept Printable = requires(std::ostream& stream, const T& value) {
  stream << value;
};

template <Printable... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// Throws `E` unless `holds`.
template <std::derived_from<topiccomment::Error> E = topiccomment::ArgumentError,
          Printable... Parts>
void require(bool holds, const Parts&... message) {
  if (!holds) throw E(join(message...));
}

/// What follows a count of comments, if there are articles too.
inline std::string and_articles(std::size_t count, const char* lead = " and ") {
  return count == 0 ? "" : join(lead, count, " articles");
}

/// As in -k or --min-score.
std::string dashed(const topiccomment::OptionInfo& option);

/// An error or a warning of the library, with each option named as the program's user sets it.
std::string with_flags(const topiccomment::Diagnostic& diagnostic);

}  // namespace cli
