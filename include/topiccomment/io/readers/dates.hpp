#pragma once

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/core/error.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment {
namespace detail {

/// What `format` makes of all of `text`, if that is a real moment with a four-digit year.
inline std::optional<Date> date_in_format(const std::string& text, const std::string& format) {
  namespace chrono = std::chrono;
  std::tm parts{};
  const char* end = ::strptime(text.c_str(), format.c_str(), &parts);
  const chrono::year_month_day day{chrono::year(parts.tm_year + 1900),
                                   chrono::month(static_cast<unsigned>(parts.tm_mon + 1)),
                                   chrono::day(static_cast<unsigned>(parts.tm_mday))};
  const chrono::seconds offset(parts.tm_gmtoff);
  if (end != text.c_str() + text.size() || !day.ok() || day.year() < chrono::year(1000) ||
      (day == chrono::year(9999) / 12 / 31 && offset.count() < 0) ||
      chrono::abs(offset) > chrono::hours(14))
    return std::nullopt;
  return chrono::sys_days(day) - offset +
         chrono::seconds(3600 * parts.tm_hour + 60 * parts.tm_min + parts.tm_sec);
}

/// strptime reads a zone only as an offset. A name in brackets after one is a remark.
inline std::string with_numeric_zone(std::string text) {
  if (text.ends_with(')')) text.erase(std::min(text.rfind(" ("), text.size()));
  const auto replace = [&](std::string_view name, const char* offset) {
    const std::size_t at = text.find(name);
    if (at == std::string::npos || at == 0 || text[at - 1] != ' ') return;
    const char next = text[at + name.size()];
    const bool offset_follows = (next == '+' || next == '-') && offset == std::string_view("+0000");
    if (offset_follows || next == ' ' || next == '\0')
      text.replace(at, name.size(), offset_follows ? "" : offset);
  };
  for (const auto& [name, offset] : {std::pair{"UTC", "+0000"},
                                     {"GMT", "+0000"},
                                     {"UT", "+0000"},
                                     {"EST", "-0500"},
                                     {"EDT", "-0400"},
                                     {"CDT", "-0500"},
                                     {"MST", "-0700"},
                                     {"MDT", "-0600"},
                                     {"PST", "-0800"},
                                     {"PDT", "-0700"},
                                     {"CET", "+0100"},
                                     {"CEST", "+0200"},
                                     {"JST", "+0900"}})
    replace(name, offset);
  // Outside the form that e-mail defines, CST may as well be China's.
  if (text.find(", ") == 3) replace("CST", "-0600");
  return text;
}

/// Seconds or milliseconds since 1970. The ranges, from 1973 to 2286, keep out a spreadsheet's
/// count of days and forms such as 202403041200.
inline std::optional<Date> unix_date(std::string_view text) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  if (count >= 300'000'000'000) count /= 1000;
  if (count < 100'000'000 || count >= 10'000'000'000) return std::nullopt;
  return Date(std::chrono::seconds(count));
}

/// strptime reads no fraction of a second.
inline std::string without_fraction(std::string text) {
  const std::size_t point = text.rfind('.');
  const bool is_time = point != std::string::npos && point > 3 && text[point - 3] == ':';
  if (is_time ||
      (point != std::string::npos && point >= 9 && point == text.find_first_not_of("0123456789")))
    text.erase(point, text.find_first_not_of("0123456789", point + 1) - point);
  return text;
}

}  // namespace detail

/// Reads a date that can mean only one thing: the year first or the month in English, with or
/// without a time, or a Unix time. `format`, for strptime, settles others such as 03/04/2024. A
/// time with no offset is UTC. Throws InputError.
inline Date parse_date(std::string_view text, const std::string& format = {}) {
  using detail::date_in_format;
  const std::string whole =
      detail::with_numeric_zone(detail::without_fraction(std::string(text.substr(0, 100))));
  const auto in_any_time = [&](const std::string& day) -> std::optional<Date> {
    for (const char* time :
         {"", "T%T", " %T", "T%R", " %R", " %r", " %I:%M %p", " at %I:%M %p", ", %I:%M %p"}) {
      for (const char* zone : {"", " %z"}) {
        if (const auto date = date_in_format(whole, day + time + zone)) return date;
      }
    }
    return std::nullopt;
  };
  if (const auto date = format.empty() ? std::nullopt : in_any_time(format)) return *date;
  const bool digits = whole.find_first_not_of("0123456789") == std::string::npos;
  // 2024032514 is an hour in 2024 as well as a Unix time in 2034.
  const bool is_hour = digits && whole.size() == 10 && whole >= "1970" && whole < "2100" &&
                       date_in_format(whole, "%Y%m%d%H");
  if (const auto date = is_hour ? std::nullopt : detail::unix_date(whole)) return *date;
  if (const auto date =
          digits && whole.size() == 8 ? date_in_format(whole, "%Y%m%d") : std::nullopt)
    return *date;
  for (const char* day :
       {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y",
        "%b %d %Y", "%a, %d %b %Y", "%a, %b %d, %Y", "%a %b %d %Y"}) {
    if (const auto date = in_any_time(day)) return *date;
  }
  for (const char* year_last : {"%a %b %d %T %z %Y", "%a %b %d %T %Y"}) {
    if (const auto date = date_in_format(whole, year_last)) return *date;
  }
  throw InputError(detail::compose(
      "the date '", text.substr(0, 100),
      "' is ambiguous or not a date; write it as 2024-03-25 or 2024-03-25T14:30:00Z, or name its "
      "form, such as ",
      Option{"ReadOptions::date_format", "%d/%m/%Y"}));
}

}  // namespace topiccomment
