#pragma once

// Options as a shell sees them: by name, with values as text.

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "topiccomment/core/option_table.hpp"
#include "topiccomment/io/readers/dates.hpp"

namespace topiccomment {

/// One option of one struct, which must outlive it.
struct Setting : OptionInfo {
  enum class Type { boolean, count, number, text, date };
  /// How many values it holds. Each value of a map is KEY=VALUE.
  enum class Shape { one, list, map };
  using Values = std::vector<std::string>;

  /// A shell that is given one text for a list splits it with this.
  static Values split_at_commas(std::string_view text) {
    Values values;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find(',', start), text.size());
      if (end > start) values.emplace_back(text.substr(start, end - start));
    }
    return values;
  }

  Option option() const { return {std::string(name)}; }

  Type type = Type::text;
  Shape shape = Shape::one;
  Values choices{};     ///< If it takes only some texts.
  std::string value{};  ///< Its one value when this was made, if it had one.
  /// Replaces what it holds. Throws ArgumentError for a wrong value, and then changes nothing.
  std::function<void(const Values&)> set{};
};

namespace detail {

/// Reads and writes one value of a type.
template <std::copyable T>
struct ValueText;

template <>
struct ValueText<bool> {
  static constexpr Setting::Type type = Setting::Type::boolean;
  static std::string write(bool value) { return value ? "true" : "false"; }
  static bool read(const std::string& text, const Option& option) {
    require(text == "true" || text == "false", option, " needs true or false, not '", text, "'");
    return text == "true";
  }
};

template <std::copyable T>
requires std::is_arithmetic_v<T>
struct ValueText<T> {
  static constexpr Setting::Type type =
      std::integral<T> ? Setting::Type::count : Setting::Type::number;
  static std::string write(T value) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
  }
  static T read(const std::string& text, const Option& option) {
    T value{};
    const auto [end, error] =
        std::from_chars(text.data() + text.starts_with('+'), text.data() + text.size(), value);
    require(error == std::errc{} && end == text.data() + text.size(), option, " needs ",
            std::integral<T> ? "a whole number that is not negative" : "a number", ", not '", text,
            "'");
    return value;
  }
};

template <>
struct ValueText<std::string> {
  static constexpr Setting::Type type = Setting::Type::text;
  static std::string write(const std::string& value) { return value; }
  static std::string read(const std::string& text, const Option& /*option*/) { return text; }
};

template <>
struct ValueText<Date> {
  static constexpr Setting::Type type = Setting::Type::date;
  static std::string write(Date value) { return join(value.time_since_epoch().count()); }
  static Date read(const std::string& text, const Option& option) {
    try {
      return parse_date(text);
    } catch (const InputError&) {
      throw ArgumentError(
          compose(option, " needs a date such as 2024-03-25 or 2024-03-25T14:30:00Z"));
    }
  }
};

/// The same for an enumeration.
template <Enumeration E, std::size_t N>
struct ChoiceText {
  static constexpr Setting::Type type = Setting::Type::text;
  std::string write(E value) const { return name_of(names, value); }
  E read(const std::string& text, const Option& option) const {
    std::string known;
    for (const auto& [name, value] : names) {
      if (name == text) return value;
      known.append(known.empty() ? "" : ", ").append(name);
    }
    throw ArgumentError(compose(option, " must be one of ", known, ", not '", text, "'"));
  }

  const Names<E, N>& names;
};

/// How a member holds its values: one, maybe one, or a list.
template <std::copyable T>
struct Holder {
  using Value = T;
  static constexpr Setting::Shape shape = Setting::Shape::one;
  static const T* one(const T& member) { return &member; }
  static T from(std::vector<T> values) { return std::move(values.at(0)); }
};

template <std::copyable T>
struct Holder<std::vector<T>> {
  using Value = T;
  static constexpr Setting::Shape shape = Setting::Shape::list;
  static const T* one(const std::vector<T>& /*member*/) { return nullptr; }
  static std::vector<T> from(std::vector<T> values) { return values; }
};

template <std::copyable T>
struct Holder<std::optional<T>> : Holder<T> {
  static auto one(const std::optional<T>& member) {
    return member ? Holder<T>::one(*member) : nullptr;
  }
};

/// A text that may be left to the preset needs a word for the empty one.
template <>
struct Holder<std::optional<std::string>> : Holder<std::string> {
  static const std::string* one(const std::optional<std::string>& member) {
    return member ? &*member : nullptr;
  }
  static std::string from(const Setting::Values& values) {
    return values.at(0) == "none" ? "" : values.at(0);
  }
};

template <std::copyable T, std::copy_constructible Text>
Setting setting_with(T& member, const OptionInfo& info, const Text& text) {
  Setting setting{info, Text::type, Holder<T>::shape};
  if (const auto* value = Holder<T>::one(member)) setting.value = text.write(*value);
  setting.set = [&member, info, text](const Setting::Values& given) {
    std::vector<typename Holder<T>::Value> values;
    for (const std::string& one : given) values.push_back(text.read(one, {std::string(info.name)}));
    T parsed = Holder<T>::from(std::move(values));
    require_within(parsed, info);
    member = std::move(parsed);
  };
  return setting;
}

template <std::copyable T>
Setting setting_of(T& member, const OptionInfo& info) {
  return setting_with(member, info, ValueText<typename Holder<T>::Value>{});
}

template <std::copyable T, Enumeration E, std::size_t N>
Setting setting_of(T& member, const OptionInfo& info, const Names<E, N>& names) {
  Setting setting = setting_with(member, info, ChoiceText<E, N>{names});
  for (const auto& entry : names) setting.choices.emplace_back(entry.first);
  return setting;
}

inline Setting setting_of(std::map<std::string, std::string>& member, const OptionInfo& info) {
  Setting setting{info, Setting::Type::text, Setting::Shape::map};
  setting.set = [&member, info](const Setting::Values& given) {
    std::map<std::string, std::string> parsed;
    for (const std::string& pair : given) {
      const std::size_t equals = pair.find('=');
      require(equals != std::string::npos, Option{std::string(info.name)},
              " needs FIELD=NAME, such as text=message");
      parsed[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
    member = std::move(parsed);
  };
  return setting;
}

}  // namespace detail

/// The options of one or more structs, in the order of their tables.
template <Described... Options>
std::vector<Setting> settings_of(Options&... options) {
  std::vector<Setting> settings;
  const auto add = [&](auto& member, const OptionInfo& info, const auto&... names) {
    settings.push_back(detail::setting_of(member, info, names...));
  };
  (for_each_option(options, add), ...);
  return settings;
}

}  // namespace topiccomment
