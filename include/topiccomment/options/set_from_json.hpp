#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/options/setting.hpp"
#include "topiccomment/storage/json.hpp"

namespace topiccomment {
namespace detail {

inline const Setting& find_setting(std::span<const Setting> settings, std::string name) {
  name.erase(0, name.find_first_not_of('-'));
  std::ranges::replace(name, '-', '_');
  for (const Setting& setting : settings) {
    if (setting.keyword() == name) return setting;
  }
  std::ranges::replace(name, '_', '-');
  for (const Setting& setting : settings) {
    // A flag such as no-quotes says the opposite of its option.
    if (setting.own_flag == name && !name.empty() && !name.starts_with("no-")) return setting;
  }
  Diagnostic known;
  for (const Setting& setting : settings)
    known = compose(known, known.empty() ? "" : ", ", setting.option());
  throw ArgumentError(
      compose("there is no option '", name.substr(0, 100), "' here; the options are ", known));
}

/// A value of the wrong type is refused, though its text might do: "5" is no count.
inline std::string value_text(const Json& value, const Setting& setting) {
  using Type = Setting::Type;
  const Type type = setting.type;
  const bool is_text = type == Type::text || type == Type::date;
  const bool fits = type == Type::boolean ? value.is_boolean()
                                          : (value.is_string() && is_text) ||
                                                (value.is_number() && type != Type::text);
  require(fits, setting.option(), " needs ",
          is_text ? "a text" : (type == Type::boolean ? "true or false" : "a number"), ", not ",
          dumped(value).substr(0, 100));
  return value.is_string() ? value.get<std::string>() : dumped(value);
}

inline Setting::Values value_texts(const Json& value, const Setting& setting) {
  using Shape = Setting::Shape;
  Setting::Values texts;
  if (setting.shape == Shape::map) {
    require(value.is_object(), setting.option(), " needs names with their values");
    for (const auto& item : value.items())
      texts.push_back(item.key() + '=' + value_text(item.value(), setting));
  } else if (setting.shape == Shape::one) {
    texts.push_back(value_text(value, setting));
  } else if (value.is_array()) {
    for (const Json& item : value) texts.push_back(value_text(item, setting));
  } else {
    texts = Setting::split_at_commas(value_text(value, setting));
  }
  return texts;
}

}  // namespace detail

/// Sets options from a JSON object such as {"k": 3, "tag": ["news"]}. Each may go by its flag or by
/// its keyword, and a null leaves one as it is. Returns the flags of those that it set. Throws
/// ArgumentError, and may then have set some.
inline std::vector<std::string> set_from_json(std::span<const Setting> settings,
                                              std::string_view json) {
  using detail::Json;
  const Json object = detail::nests_too_deeply(json) ? Json() : Json::parse(json, nullptr, false);
  detail::require(object.is_object(), R"(options must be a JSON object, such as {"k": 3})");
  std::vector<std::string> given;
  for (const auto& item : object.items()) {
    const Setting& setting = detail::find_setting(settings, item.key());
    if (item.value().is_null()) continue;
    detail::require(std::ranges::count(given, setting.flag()) == 0, setting.option(),
                    " is given under two names");
    setting.set(detail::value_texts(item.value(), setting));
    given.push_back(setting.flag());
  }
  return given;
}

}  // namespace topiccomment
