#pragma once

// YAML, parsed by LibYAML. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <yaml.h>

#include <cstddef>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/moderation.hpp"
#include "topiccomment/io/readers/tolerant_json.hpp"

namespace topiccomment::detail {

/// Gives each document of a text, or each item of one that is a list. Every scalar is text or null,
/// so the id 007 and the comment "no" stay as they are. Throws Unreadable.
class YamlValues {
 public:
  /// `text` starts on the line that `lines` names, and both must outlive this.
  YamlValues(std::string_view text, LineReader& lines)
      : lines_(lines), first_line_(lines.record_line()) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
  }
  ~YamlValues() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  YamlValues(const YamlValues&) = delete;
  YamlValues& operator=(const YamlValues&) = delete;

  std::optional<Json> next() {
    while (advance() != YAML_NO_EVENT) {
      const yaml_event_type_t type = event_.type;
      if (type == (in_list_ ? YAML_SEQUENCE_END_EVENT : YAML_SEQUENCE_START_EVENT)) {
        in_list_ = !in_list_;
      } else if (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT ||
                 type == YAML_SCALAR_EVENT) {
        lines_.set_record_line(first_line_ + event_.start_mark.line);
        values_ = 0;
        return value(1);
      }
    }
    return std::nullopt;
  }

 private:
  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    lines_.set_record_line(first_line_ + parser_.problem_mark.line);
    lines_.fail<Unreadable>("this is not YAML: ", parser_.problem);
  }

  Json value(std::size_t depth) {
    try {
      require_few_values(lines_, depth, ++values_);
    } catch (const InputError& error) {
      throw Unreadable(error.diagnostic());
    }
    // A few lines of aliases can stand for gigabytes. This is a value that no field accepts.
    if (event_.type == YAML_ALIAS_EVENT) return Json::binary({});
    if (event_.type == YAML_SCALAR_EVENT) return scalar();
    if (event_.type == YAML_SEQUENCE_START_EVENT) {
      Json list = Json::array();
      while (advance() != YAML_SEQUENCE_END_EVENT) list.push_back(value(depth + 1));
      return list;
    }
    Json object = Json::object();
    while (advance() != YAML_MAPPING_END_EVENT) {
      const Json key = value(depth + 1);
      advance();
      object[key.is_string() ? key.get<std::string>() : ""] = value(depth + 1);
    }
    return object;
  }

  Json scalar() const {
    const auto& scalar = event_.data.scalar;
    const std::string_view text =
        trimmed({reinterpret_cast<const char*>(scalar.value), scalar.length});
    const bool is_plain = scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (text.empty() || (is_plain && is_one_of(text, {"~", "null", "Null", "NULL"}))) return {};
    return text;
  }

  LineReader& lines_;
  std::size_t first_line_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  bool in_list_ = false;
  std::size_t values_ = 0;
};

}  // namespace topiccomment::detail

#endif
