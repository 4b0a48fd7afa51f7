#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "topiccomment/core/error.hpp"

namespace topiccomment {

enum class InputFormat {
  automatic,  ///< By the name's ending; failing that, JSON Lines if the first line starts like it.
  jsonl,
  text,      ///< One document a line.
  csv,       ///< With a header, whose separator is a comma, semicolon, tab or bar.
  document,  ///< The whole input is one text.
};

struct ReadOptions {
  InputFormat format = InputFormat::automatic;
  std::string encoding = "UTF-8";  ///< Any that iconv knows. It is never guessed.
  /// From our name for a field to the input's, as in {"text", "message"}. "" leaves one unread.
  std::map<std::string, std::string> fields{};
  std::string date_format{};  ///< For strptime, if dates are ambiguous: "%d/%m/%Y".
  bool quotes = true;         ///< Whether a table's fields may be quoted, or a quote is just text.
  bool fill_ids = true;       ///< Whether a comment with no id gets one from its position.
  std::size_t records_before = 0;  ///< So that positions run on across several files.

  /// Told of what seems a slip, such as a named field that no record has.
  std::function<void(const Diagnostic&)> on_warning{};
  /// If set, a bad record is passed to this and skipped.
  std::function<void(const InputError&)> on_bad_record{};
  /// Called before the reader may wait for more input, so that a server can answer what it has.
  std::function<void()> on_wait{};
  std::function<void(std::size_t bytes)> on_read{};
};

namespace detail {

/// Bad input that leaves it unclear where the next record starts, and so cannot be skipped.
struct Unreadable : InputError {
  using InputError::InputError;
};

}  // namespace detail
}  // namespace topiccomment
