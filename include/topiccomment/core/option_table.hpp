#pragma once

// How an option is described, once. Its member gives its type and its default, and one line in the
// `for_each_option` below its struct gives the rest:
//
//     option(options.topics, {"TrainOptions::topics", "Number of topics", {2, 2048}});
//
// The line of an enumeration ends with its Names. Checks, checkpoints, the program's flags,
// requests on a pipe and Python's keywords all come from these lines. The tables and each
// `check` are templates, so that a file which uses neither does not compile them.

#include <concepts>
#include <iomanip>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/names.hpp"

namespace topiccomment {

struct OptionInfo {
  /// The range of a number, with both ends.
  struct Limit {
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
  };

  std::string_view name;  ///< In C++.
  std::string_view help;
  Limit limit{};
  std::string_view own_flag{};       ///< Only where the flag is not the keyword with dashes.
  std::string_view opposite_flag{};  ///< Sets false. With one, the flag takes no value.

  /// The member's name, which Python and checkpoints use too.
  std::string_view keyword() const { return name.substr(name.rfind(':') + 1); }

  /// Its name in the program, with no leading dashes.
  std::string flag() const {
    std::string dashed(own_flag.empty() ? keyword() : own_flag);
    for (char& c : dashed) c = c == '_' ? '-' : c;
    return dashed;
  }
};

template <class T, class Options>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Options>;

/// What `for_each_option` calls with each member and its description.
template <class V>
concept OptionVisitor = std::invocable<const V&, bool&, const OptionInfo&>;

/// A struct of options that has such a table.
template <class Options>
concept Described = requires(Options& options, void (&visit)(bool&, const OptionInfo&)) {
  { for_each_option(options, visit) } -> std::same_as<void>;
};

namespace detail {

inline void require_within(double number, const OptionInfo& info) {
  const auto [least, most] = info.limit;
  if (number >= least && number <= most) return;
  const Option option{std::string(info.name)};
  require(number == number, option, " is not a number");  // NOLINT(misc-redundant-expression)
  require(most < OptionInfo::Limit{}.most, option, " must be at least ", least, ", not ", number);
  throw ArgumentError(compose(std::setprecision(10), option, " must be from ", least, " to ", most,
                              ", not ", number));
}

template <std::copyable T>
void require_within(const T& value, const OptionInfo& info) {
  if constexpr (std::is_arithmetic_v<T>) {
    require_within(static_cast<double>(value), info);
  } else if constexpr (std::same_as<T, std::vector<double>>) {
    for (const double number : value) require_within(number, info);
  } else if constexpr (requires { value.has_value(); }) {
    if (value) require_within(*value, info);
  }
}

/// Throws ArgumentError for an option that is outside its limit.
template <Described Options>
void require_within_limits(const Options& options) {
  for_each_option(options, [](const auto& value, const OptionInfo& info, const auto&... /*names*/) {
    require_within(value, info);
  });
}

}  // namespace detail
}  // namespace topiccomment
