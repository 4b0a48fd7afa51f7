#pragma once

// The fields of a record, whatever format it came in.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/io/readers/dates.hpp"
#include "topiccomment/io/readers/field_names.hpp"
#include "topiccomment/io/readers/moderation.hpp"
#include "topiccomment/io/readers/tag_list.hpp"
#include "topiccomment/storage/json.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// pandas writes 17 as 17.0 in a column that has gaps. From 2^53 on, it has lost digits.
inline std::optional<std::string> whole_digits(const Json& value) {
  const auto* number = value.get_ptr<const double*>();
  if (number == nullptr || *number != std::floor(*number) || std::abs(*number) >= 0x1p53)
    return std::nullopt;
  return std::to_string(static_cast<std::int64_t>(*number));
}

/// The value of an object's field, in any spelling, or of a list's position.
inline Json* member(Json& object, std::string_view name) {
  if (!object.is_structured()) return nullptr;
  const std::string wanted = field_spelling(name);
  for (const auto& item : object.items()) {
    if (field_spelling(item.key()) == wanted) return &item.value();
  }
  return nullptr;
}

/// The value at a path such as "content.rendered" or "versions.0.text", or the null on the way.
inline Json* value_at(Json& object, std::string_view path) {
  Json* value = &object;
  for (std::size_t start = 0, end = 0; start <= path.size() && !value->is_null(); start = end + 1) {
    end = std::min(path.find('.', start), path.size());
    value = member(*value, path.substr(start, end - start));
    if (value == nullptr) break;
  }
  return value;
}

/// One object's fields by our names. Null counts as empty. Throws InputError.
class Fields {
 public:
  Fields(Json& object, FieldNames& names, const LineReader& lines) : lines_(lines) {
    if (!object.is_object()) return;
    for (auto item = object.begin(); item != object.end(); ++item) keep(names, item.key(), *item);
    for (const auto& [field, path] : names.given()) {
      if (path.find('.') == std::string::npos || find(field) != nullptr) continue;
      if (Json* value = value_at(object, path)) keep(names, path, *value);
    }
  }

  Json* find(const std::string& field) const {
    const auto found = values_.find(field);
    return found == values_.end() ? nullptr : found->second;
  }

  void drop(const std::string& field) { values_.erase(field); }

  /// The values under all the names for "author", or for "url", the most telling first.
  std::vector<Json*> candidates(std::string_view field) const {
    std::vector<Json*> values;
    for (const auto& entry : field == "author" ? authors_ : urls_) values.push_back(entry.second);
    return values;
  }

  /// Why the site does not show it, if its fields say so.
  SkipReason skip_reason() const { return skip_reason_; }

  /// It moves the text out, so it gives it once.
  std::string text(const char* field) const { return as_text(find(field), field); }

  bool flag(const char* field) const {
    const Json* value = find(field);
    if (value != nullptr && value->is_boolean()) return value->get<bool>();
    const std::string word = ascii_lower(text(field));
    if (means_yes(word)) return true;
    if (word.empty() || means_no(word)) return false;
    lines_.fail('"', field, "\" must be true or false, not '", word.substr(0, 40), "'");
  }

  /// An id, or "", and whether it is a number.
  std::pair<std::string, bool> id(const char* field = "id") const {
    Json* value = find(field);
    return {as_id(value, field), value != nullptr && value->is_number()};
  }

  /// A list of ids, one id, or a text that spells a list. Any other value gives none.
  std::vector<std::string> ids(const char* field) const {
    std::vector<std::string> all;
    const auto add = [&](std::string_view one) {
      if (!one.empty()) all.emplace_back(one);
    };
    Json* value = find(field);
    if (value == nullptr) return all;
    if (value->is_string()) {
      split_tags(text(field), [&](std::string_view one) { add(trimmed(one)); });
    } else if (value->is_number() || value->is_array()) {
      for (Json& item : *value) {
        if (item.is_string() || item.is_number()) add(as_id(&item, field));
      }
    }
    return all;
  }

  /// A list, or one text that spells a list.
  std::vector<std::string> tags() const {
    std::vector<std::string> all;
    const bool verbatim = find("verbatim") != nullptr && *find("verbatim") == true;
    const auto add = [&](std::string_view tag) {
      if (verbatim || !trimmed(tag).empty()) all.emplace_back(verbatim ? tag : trimmed(tag));
      if (all.size() > most_tags)
        lines_.fail("the record has more tags than the limit of ", most_tags);
    };
    if (Json* value = find("tags"); value != nullptr && value->is_array()) {
      for (Json& item : *value) add(as_text(item.contains("name") ? &item["name"] : &item, "tags"));
    } else if (const std::string list = text("tags"); !list.empty()) {
      split_tags(list, add);
    }
    return all;
  }

  std::optional<Date> date() const {
    const std::string given = text("date");
    const std::string_view date = trimmed(given);
    // MySQL, and Go and .NET, have dates that stand for none.
    if (date.empty() || date.starts_with("0000-00-00") || date.starts_with("0001-01-01"))
      return std::nullopt;
    try {
      return parse_date(date, lines_.options().date_format);
    } catch (const InputError& error) {
      lines_.fail(error.diagnostic());
    }
  }

 private:
  void keep(FieldNames& names, const std::string& name, Json& value) {
    const std::string field = names.field(name);
    if (is_moderation_field(field) && skip_reason_.empty()) {
      const std::string word = value.is_string() ? value.get<std::string>() : dumped(value);
      skip_reason_ = detail::skip_reason(field, word);
    }
    if (is_attribution_field(field)) {
      const std::string order =
          std::string(" ") + (field == "author" ? author_names : url_names) + ' ';
      const std::size_t place = order.find(' ' + field_spelling(name) + ' ');
      (field == "author" ? authors_ : urls_).emplace(place, &value);
    }
    // Of "id" and "_id", the exact name counts.
    if (!field.empty() && (!values_.contains(field) || name == field)) values_[field] = &value;
  }

  std::string as_id(Json* value, const char* field) const {
    if (value == nullptr || !value->is_number_float()) return as_text(value, field);
    const std::optional<std::string> digits = whole_digits(*value);
    if (!digits) {
      lines_.fail("the ", field,
                  " is a fraction or too large a number to keep exactly; put it in quotes");
    }
    return *digits;
  }

  std::string as_text(Json* value, const char* field) const {
    if (value == nullptr || value->is_null()) return {};
    if (value->is_number()) return value->dump();  // exporters write the text "1984" this way
    if (value->is_binary()) lines_.fail('"', field, "\" is a YAML alias; write its value out");
    if (!value->is_string()) {
      lines_.fail('"', field, "\" must be text, not ", value->type_name(), "; ",
                  Option{"ReadOptions::fields", "OUTER.INNER", field},
                  " reads a nested field, and ", Option{"ReadOptions::fields", "", field},
                  " leaves it unread");
    }
    return std::move(value->get_ref<std::string&>());
  }

  const LineReader& lines_;
  std::map<std::string, Json*> values_;
  std::multimap<std::size_t, Json*> authors_;  ///< By the place of their names in the list of such.
  std::multimap<std::size_t, Json*> urls_;
  SkipReason skip_reason_;
};

}  // namespace topiccomment::detail
