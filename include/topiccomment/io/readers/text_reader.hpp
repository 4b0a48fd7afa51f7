#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "topiccomment/io/readers/format_reader.hpp"
#include "topiccomment/io/readers/structure_signs.hpp"

namespace topiccomment::detail {

/// Plain text: one record a line, or one in all.
class TextReader : public FormatReader {
 public:
  /// If `assumed`, nobody said that it is text, and signs of a structure stop the reading.
  TextReader(const Input& input, InputFormat format, bool assumed)
      : input_(input), format_(format), assumed_(assumed) {
    if (assumed && looks_like_header(input.lines.peek(), input.state.names)) {
      input.lines.fail<Unreadable>("this line looks like the header of a table; pass ",
                                   Option{"ReadOptions::format", "csv"}, ", or ", as_text(),
                                   " if it is not");
    }
  }

  std::optional<RawRecord> next() override {
    if (format_ == InputFormat::document) return next_document();
    const auto line = input_.lines.next();
    if (!line) return std::nullopt;
    input_.lines.require_text(*line);
    if (assumed_ && starts_like_json(*line) && ascii::is_in(':', *line) && Json::accept(*line))
      refuse<Unreadable>(
          "this line is JSON but the first was not; remove the lines above the records");
    check<Unreadable>(*line);
    return RawRecord{trimmed(*line)};
  }

 private:
  std::optional<RawRecord> next_document() {
    const std::optional<std::string> text = input_.lines.whole();
    if (!text) return std::nullopt;
    for (std::size_t start = 0, end = 0; start < text->size(); start = end + 1) {
      end = std::min(text->find('\n', start), text->size());
      check<InputError>(std::string_view(*text).substr(start, end - start));
    }
    return RawRecord{trimmed(*text)};
  }

  /// A structured file shows signs early and often, and a long run of comments has one now and
  /// then. Queries are not stored, so they may say anything.
  template <std::derived_from<InputError> E>
  void check(std::string_view line) {
    constexpr std::size_t most_lines_a_sign = 50;
    if (!assumed_ || input_.state.options.keep_every_record || trimmed(line).empty()) return;
    ++lines_;
    const std::string sign = sign_of_structure(trimmed(line));
    if (!sign.empty() && ++signs_ * most_lines_a_sign >= lines_) refuse<E>(sign);
  }

  template <std::derived_from<InputError> E>
  [[noreturn]] void refuse(std::string_view cause) const {
    input_.lines.fail<E>(cause, ", or pass ", as_text(), " if it is plain text");
  }

  Option as_text() const {
    return Option{"ReadOptions::format", format_ == InputFormat::text ? "text" : "document"};
  }

  Input input_;
  InputFormat format_;
  bool assumed_;
  std::size_t lines_ = 0;
  std::size_t signs_ = 0;
};

}  // namespace topiccomment::detail
