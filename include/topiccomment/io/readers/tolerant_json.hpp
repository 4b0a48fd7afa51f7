#pragma once

// JSON as Python and JavaScript write it, made strict for nlohmann/json.

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/io/readers/line_reader.hpp"
#include "topiccomment/io/readers/number_list.hpp"
#include "topiccomment/storage/json.hpp"

namespace topiccomment::detail {

/// A value costs up to 200 bytes once parsed, however short its text.
inline constexpr std::size_t most_record_values = 2'000'000;

inline void require_few_values(const LineReader& lines, std::size_t depth, std::size_t values) {
  if (depth > deepest_nesting)
    lines.fail("the record nests deeper than the limit of ", deepest_nesting);
  if (values > most_record_values)
    lines.fail("the record has more values than the limit of ", most_record_values);
}

/// Whether `text` starts with the escape of a surrogate whose second digit is one of `digits`.
inline bool starts_with_surrogate(std::string_view text, std::string_view digits) {
  return text.size() >= 6 && text.starts_with("\\u") && ascii::lower(text[2]) == 'd' &&
         digits.find(ascii::lower(text[3])) != std::string_view::npos;
}

/// One value, in which NaN and the infinities are null, and half of a surrogate pair is U+FFFD.
class TolerantJson {
 public:
  /// Throws InputError past a limit, before any tree is built.
  TolerantJson(std::string_view text, const LineReader& lines) : text_(text) {
    std::size_t depth = 0;
    std::size_t values = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
      const char c = text[i];
      if (c == '"') quoted = !quoted;
      if (c == '\\') {
        i += mend_escape(i);
      } else if (quoted) {
        continue;
      } else if (NumberList list = c == '[' ? leading_number_list(text.substr(i)) : NumberList{};
                 list.bytes > 0) {
        require_few_values(lines, depth + 1, values += list.numbers.size());
        i += replace(i, list.bytes, join(R"({"\u0000":)", lists_.size(), '}'));
        lists_.push_back(std::move(list.numbers));
      } else if (c == '[' || c == '{' || c == ',') {
        require_few_values(lines, depth += c != ',', ++values);
      } else if (c == ']' || c == '}') {
        depth -= depth > 0;
      } else if (c == 'N' || c == 'I' || c == '-') {
        for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
          if (text.substr(i).starts_with(word)) i += replace(i, word.size(), "null");
        }
      }
    }
    strict_.append(text, copied_);
  }

  /// Throws Json::exception.
  Json parse() && {
    Json value = Json::parse(std::string_view(strict_));
    if (!lists_.empty()) put_lists_back(value);
    return value;
  }

 private:
  // These two return how many bytes after the first they have dealt with.

  std::size_t replace(std::size_t start, std::size_t size, std::string_view with) {
    strict_.append(text_, copied_, start - copied_).append(with);
    copied_ = start + size;
    return size - 1;
  }

  std::size_t mend_escape(std::size_t start) {
    const std::string_view rest = text_.substr(start);
    if (starts_with_surrogate(rest, "89ab") && starts_with_surrogate(rest.substr(6), "cdef"))
      return 11;
    return starts_with_surrogate(rest, "89abcdef") ? replace(start, 6, "\\ufffd") : 1;
  }

  void put_lists_back(Json& value) {
    if (!value.is_structured()) return;
    const auto marker = value.find(std::string(1, '\0'));
    if (marker != value.end() && marker->is_number_unsigned() && *marker < lists_.size()) {
      value = std::move(lists_[marker->get<std::size_t>()]);
    } else {
      for (Json& inner : value) put_lists_back(inner);
    }
  }

  std::string_view text_;
  std::string strict_;
  std::size_t copied_ = 0;
  /// Long lists of numbers, read on the way. A marker with its number stands in for each.
  std::vector<Json::array_t> lists_;
};

/// The value that a text spells, such as a table's cell, or else the text. Throws InputError past a
/// limit.
inline Json json_in_text(std::string_view text, const LineReader& lines) {
  try {
    return TolerantJson(text, lines).parse();
  } catch (const Json::exception&) {
    return text;
  }
}

}  // namespace topiccomment::detail
