#pragma once

// The fields of a record, be it a JSON object or a row of a table.

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/io/readers/dates.hpp"
#include "topiccomment/io/readers/line_reader.hpp"
#include "topiccomment/storage/json.hpp"

namespace topiccomment::detail {

/// Settles which of our fields a name in the input stands for.
class FieldNames {
 public:
  /// Throws ArgumentError for a field that we do not have, or a name given to two.
  explicit FieldNames(const std::map<std::string, std::string>& given) {
    for (const auto& [field, name] : given) {
      require(std::ranges::count(ours, field) > 0, "there is no field '", field,
              "' to name; the fields are id, article_id, title, body, text, comments, prompt, "
              "response, replies, generated, tags and date");
      if (name.empty()) continue;
      require(by_spelling_.emplace(spelling(name), field).second, "two fields are named ", name);
      unseen_.emplace(field, name);
    }
    for (const std::string field : ours) {
      if (!given.contains(field)) by_spelling_.emplace(spelling(field), field);
    }
    if (!given.contains("tags")) by_spelling_.emplace("tag", "tags");
  }

  /// Our name for it, or "" if it is not read.
  std::string field(std::string_view name) {
    const auto found = by_spelling_.find(spelling(name));
    if (found == by_spelling_.end()) return {};
    unseen_.erase(found->second);
    return found->second;
  }

  /// The given names that have not come up, each once.
  std::map<std::string, std::string> take_unseen() { return std::exchange(unseen_, {}); }

 private:
  static constexpr std::array ours{"id",      "article_id", "title",  "body",
                                   "text",    "comments",   "prompt", "response",
                                   "replies", "generated",  "tags",   "date"};

  /// The same for "Article ID", "articleId" and "article_id".
  static std::string spelling(std::string_view name) {
    std::string plain = ascii_lower(std::string(trimmed(name)));
    for (std::size_t space = 0; (space = plain.find("\xc2\xa0")) != std::string::npos;)
      plain.erase(space, 2);
    std::erase_if(plain, [](char c) { return c == ' ' || c == '_' || c == '-'; });
    return plain;
  }

  std::map<std::string, std::string> by_spelling_;
  std::map<std::string, std::string> unseen_;
};

/// One object's fields by our names. Null counts as empty. Throws InputError.
class Fields {
 public:
  Fields(Json& object, FieldNames& names, const LineReader& lines) : lines_(lines) {
    for (auto item = object.begin(); object.is_object() && item != object.end(); ++item) {
      const std::string field = names.field(item.key());
      // Of "id" and "_id", the exact name counts.
      if (!field.empty() && (!values_.contains(field) || item.key() == field))
        values_[field] = &*item;
    }
  }

  Json* find(const std::string& field) const {
    const auto found = values_.find(field);
    return found == values_.end() ? nullptr : found->second;
  }

  /// It moves the text out, so it gives it once.
  std::string text(const char* field) const { return as_text(find(field), field); }

  bool flag(const char* field) const {
    const Json* value = find(field);
    if (value != nullptr && value->is_boolean()) return value->get<bool>();
    const std::string word = ascii_lower(text(field));
    if (word == "true" || word == "yes" || word == "1") return true;
    if (word.empty() || word == "false" || word == "no" || word == "0") return false;
    lines_.fail('"', field, "\" must be true or false, not '", word.substr(0, 40), "'");
  }

  /// An id, or "", and whether it is a number.
  std::pair<std::string, bool> id(const char* field = "id") const {
    const Json* value = find(field);
    if (value != nullptr && value->is_number_float()) {
      lines_.fail("the ", field,
                  " is a fraction or too large a number to keep exactly; put it in quotes");
    }
    std::string given = text(field);
    if (given.find("E+") != std::string::npos &&
        given.find_first_not_of("0123456789.,E+") == std::string::npos) {
      lines_.fail("the ", field, " '", given,
                  "' has been rounded by a spreadsheet; format that column as text");
    }
    return {std::move(given), value != nullptr && value->is_number()};
  }

  /// A list, or one text with commas, semicolons or bars between the tags.
  std::vector<std::string> tags() const {
    Json* value = find("tags");
    std::vector<std::string> all;
    const auto add = [&](std::string_view tag) {
      if (!trimmed(tag).empty()) all.emplace_back(trimmed(tag));
    };
    if (value != nullptr && value->is_array()) {
      for (Json& item : *value) add(as_text(&item, "tags"));
      return all;
    }
    const std::string joined = text("tags");
    if (joined.starts_with('['))
      lines_.fail("\"tags\" must be a JSON list, or tags with commas between");
    for (std::size_t start = 0, end = 0; start < joined.size(); start = end + 1) {
      end = std::min(joined.find_first_of(",;|", start), joined.size());
      add(std::string_view(joined).substr(start, end - start));
    }
    return all;
  }

  std::optional<Date> date() const {
    const std::string given = text("date");
    if (trimmed(given).empty()) return std::nullopt;
    try {
      return parse_date(trimmed(given), lines_.options().date_format);
    } catch (const InputError& error) {
      lines_.fail(error.diagnostic());
    }
  }

 private:
  std::string as_text(Json* value, const char* field) const {
    if (value == nullptr || value->is_null()) return {};
    if (value->is_number()) return value->dump();  // exporters write the text "1984" this way
    if (!value->is_string()) {
      lines_.fail('"', field, "\" must be text, not ", value->type_name(), "; ",
                  Option{"ReadOptions::fields", "", field}, " leaves it unread");
    }
    return std::move(value->get_ref<std::string&>());
  }

  const LineReader& lines_;
  std::map<std::string, Json*> values_;
};

}  // namespace topiccomment::detail
