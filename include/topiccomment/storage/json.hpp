#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/core/error.hpp"

namespace topiccomment::detail {

template <class T, class = void>
struct CheckedConversion : nlohmann::adl_serializer<T> {};

/// nlohmann/json casts any number: that cuts 1.5, wraps -1 and is undefined for 1e30.
template <std::integral T>
requires(!std::same_as<T, bool>) struct CheckedConversion<T> : nlohmann::adl_serializer<T> {
  static void from_json(const auto& json, T& number) {
    const bool fits = json.is_number_unsigned()
                          ? std::in_range<T>(json.template get_ref<const std::uint64_t&>())
                          : json.is_number_integer() &&
                                std::in_range<T>(json.template get_ref<const std::int64_t&>());
    require(fits, "a whole number is out of range, or something else stands in its place");
    nlohmann::from_json(json, number);
  }
};

/// Parse from a string_view only: each other kind of input compiles the parser again.
using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, double, std::allocator, CheckedConversion>;

struct JsonField {
  const char* name;
  mutable Json value;  ///< So that it can be moved out of a list.
};

/// Adds fields to an object or to null, each in place of any with its name. Json's own braces
/// compile a constructor for each length of name, and build an array for each field.
[[gnu::noinline]] inline void set_fields(Json& object, std::initializer_list<JsonField> fields) {
  for (const JsonField& field : fields) object[field.name] = std::move(field.value);
}

inline Json json_object(std::initializer_list<JsonField> fields) {
  Json object = Json::object();
  set_fields(object, fields);
  return object;
}

/// On one line, with U+FFFD for any bytes that are not UTF-8.
inline std::string dumped(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline constexpr std::size_t deepest_nesting = 100;

/// Checked before parsing, since a line of brackets would cost gigabytes to build.
inline bool nests_too_deeply(std::string_view json) {
  std::size_t depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if ((c == '[' || c == '{') && ++depth > deepest_nesting) return true;
    if ((c == ']' || c == '}') && depth > 0) --depth;
  }
  return false;
}

/// Throws FileError, naming `source`, unless `holds`.
template <Printable... Parts>
void require_intact(bool holds, const std::string& source, const Parts&... cause) {
  require<FileError>(holds, source, ": the file is damaged: ", cause...);
}

/// Runs `read` on the parsed description of a file that we wrote, and reports a missing or
/// mistyped field as damage.
template <std::invocable<const Json&> Read>
auto read_description(std::string_view json, const std::string& source, const Read& read) {
  require_intact(!nests_too_deeply(json), source, "its description nests too deeply");
  try {
    return read(Json::parse(json));
  } catch (const Json::exception&) {
    throw FileError(source + ": the file is damaged: its description cannot be read");
  } catch (const ArgumentError& error) {
    throw FileError(source + ": cannot be used: " + error.what());
  }
}

/// What a file says that it is.
struct Format {
  std::string_view name;
  unsigned version;

  void write(Json& description) const {
    description["format"] = name;
    description["version"] = std::to_string(version);  // safetensors metadata holds only strings
  }

  /// Returns the file's version, which may be any up to this one.
  unsigned check(const Json& description, const std::string& source) const {
    const std::string stated = description.is_object() ? description.value("format", "") : "";
    require<FileError>(
        stated == name, source, ": is not a ", name,
        stated.starts_with("topiccomment ") ? ", but a " + stated : ", or is damaged");
    const auto found = description.at("version").get<std::string>();
    unsigned known = version;
    while (known > 0 && found != std::to_string(known)) --known;
    require<FileError>(known > 0, source, ": has format version ", found,
                       ", and this release reads up to version ", version,
                       "; upgrade topiccomment");
    return known;
  }
};

}  // namespace topiccomment::detail
