#pragma once

// The fields that a user wants back with each comment: ReadOptions::keep.

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/io/readers/fields.hpp"

namespace topiccomment {

/// Whether a suggestion in JSON has a use of its own for the name, so that no kept field can have
/// it.
inline bool is_reserved_name(std::string_view name) {
  constexpr std::array<std::string_view, 13> reserved{
      "id",     "score", "text", "generated", "article_id", "article_title", "article_url",
      "author", "url",   "tags", "date",      "why",        "vector"};
  return std::ranges::find(reserved, name) != reserved.end();
}

namespace detail {

class KeptFields {
 public:
  using Values = std::map<std::string, std::string>;

  /// Throws ArgumentError for a name that is empty, reserved, or given to two fields.
  explicit KeptFields(const std::vector<std::string>& wanted) {
    for (const std::string_view entry : wanted) {
      const std::size_t equals = entry.find('=');
      const std::string name(trimmed(entry.substr(0, equals)));
      const std::string source(
          equals == std::string_view::npos ? name : std::string(trimmed(entry.substr(equals + 1))));
      require(!name.empty() && !source.empty(), "a field to keep needs a name, not '", entry, "'");
      require(!is_reserved_name(name), "cannot keep a field as \"", name,
              "\", which has its own meaning in a suggestion; give it another name, as in ",
              Option{"ReadOptions::keep", join("my_", name, '=', source)});
      require(sources_.emplace(name, source).first->second == source, "two fields are kept as ",
              name);
    }
    unseen_ = sources_;
  }

  bool empty() const { return sources_.empty(); }

  /// Whether a field that the input calls `name` is among them.
  bool has(std::string_view name) const {
    return std::ranges::any_of(sources_, [&](const auto& entry) {
      return field_spelling(entry.second) == field_spelling(name);
    });
  }

  /// Those that `object` has, as JSON. A null is left out. Throws InputError.
  Values of(Json& object, const LineReader& lines) {
    Values values;
    if (!object.is_object()) return values;
    for (const auto& [name, source] : sources_) {
      // A flattened table has dots in the names of its columns.
      const Json* value = member(object, source);
      if (value == nullptr) value = value_at(object, source);
      if (value == nullptr) continue;
      unseen_.erase(name);
      if (holds_alias(*value))
        lines.fail('"', source, "\" holds a YAML alias; write its value out");
      if (!value->is_null()) values[name] = dumped(*value);
    }
    return values;
  }

  /// Adds every field of an exported comment's "fields", asked for or not.
  void restore(const Json& exported, Values& values) {
    if (!exported.is_object()) return;
    for (const auto& item : exported.items()) {
      values.emplace(item.key(), dumped(item.value()));
      unseen_.erase(item.key());
    }
  }

  /// From name to source, those that have not come up, each once.
  Values take_unseen() { return std::exchange(unseen_, {}); }

 private:
  static bool holds_alias(const Json& value) {
    return value.is_structured() ? std::any_of(value.begin(), value.end(), holds_alias)
                                 : value.is_binary();
  }

  Values sources_;  ///< From the name under which each is kept to the input's.
  Values unseen_;
};

}  // namespace detail
}  // namespace topiccomment
