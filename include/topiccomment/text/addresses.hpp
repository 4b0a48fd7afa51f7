#pragma once

// Finds web, e-mail and IP addresses and the targets of Markdown links, in linear time. None holds
// white space, so a text may be cut between words first.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <vector>

#include "topiccomment/text/ascii.hpp"

namespace topiccomment::detail {

/// Bytes `start` up to `end` of a text. With none, it stands for no address.
struct Address {
  std::size_t start = 0;
  std::size_t end = 0;
};

/// Whether a name with no "www." or "https://" is a site's, by the last two of its labels. Most
/// country codes are also words or the endings of files, so those count only before a path.
inline bool names_site(std::string_view name, std::string_view top, bool has_path) {
  if (!std::ranges::all_of(top, ascii::is_lower))  // mostly a new sentence, or Json.NET
    return top == "COM" || top == "ORG" || top == "EDU" || top == "GOV";
  if (top == "net") return !ascii::is_one_of(name, {"asp", "vb", "ado", "dot"});
  if (ascii::is_one_of(top, {"com", "org", "edu", "gov", "info", "biz", "xyz", "dev", "io",  "ai",
                             "co",  "tv",  "eu",  "uk",  "de",   "fr",  "nl",  "ch",  "dk",  "fi",
                             "cz",  "pt",  "ru",  "ua",  "tr",   "ca",  "mx",  "br",  "au",  "nz",
                             "za",  "cn",  "hk",  "tw",  "jp",   "kr",  "me",  "us",  "blog"}))
    return true;
  if (top.size() != 2) return has_path && ascii::is_one_of(top, {"app", "site", "shop", "online"});
  return ascii::is_one_of(name, {"co", "com", "org", "ac"}) || (has_path && top != "js");
}

/// Each kind of address is known by one mark, and grows from there to both sides.
class AddressFinder {
 public:
  /// In order, and not overlapping.
  static std::vector<Address> find(std::string_view text) {
    static constexpr auto marks = [] {
      std::array<bool, 256> table{};
      for (const char mark : std::string_view(".:@]?\xef"))
        table[static_cast<unsigned char>(mark)] = true;
      return table;
    }();
    AddressFinder finder(text);
    std::vector<Address> all;
    for (std::size_t i = 0; i + 1 < text.size(); ++i) {
      if (!marks[static_cast<unsigned char>(text[i])] || ascii::is_space(text[i + 1])) continue;
      Address found = finder.at_mark(i);
      if (found.start == found.end) continue;
      // "jan.de@example.com" looks like a site at first.
      for (; !all.empty() && all.back().end > found.start; all.pop_back())
        found.start = std::min(found.start, all.back().start);
      all.push_back(found);
      i = std::max(i, found.end - 1);
    }
    return all;
  }

 private:
  explicit AddressFinder(std::string_view text) : text_(text) {}

  Address at_mark(std::size_t i) {
    if (text_[i] == ']') return link_target(i);
    if (text_[i] == '@') return email(i, i + 1);
    if (text_[i] == '\xef') return has(i, "＠") ? email(i, i + 3) : Address{};
    if (text_[i] == '?') return query(i);
    const Address numeric = text_[i] == ':' ? ipv6(i) : ipv4(back(i, &AddressFinder::is_digit));
    if (numeric.start != numeric.end) return numeric;
    return text_[i] == ':' ? url(i) : site(i);
  }

  // ---- Kinds of byte, and runs of them

  using Test = bool (AddressFinder::*)(std::size_t) const;

  char at(std::size_t i) const { return ascii::at(text_, i); }
  bool has(std::size_t i, std::string_view part) const { return slice(i, i + part.size()) == part; }
  std::string_view slice(std::size_t start, std::size_t end) const {
    return start < text_.size() ? text_.substr(start, end - start) : std::string_view();
  }

  bool is_digit(std::size_t i) const { return ascii::is_digit(at(i)); }
  bool is_hex(std::size_t i) const { return ascii::is_in(ascii::lower(at(i)), "0123456789abcdef"); }
  bool is_ascii_letter(std::size_t i) const { return ascii::is_letter(at(i)); }
  /// Chinese or Thai may touch an address and be no part of it, so only alphabets count.
  bool is_alphanumeric(std::size_t i) const {
    const unsigned char lead = ascii::lead_at(text_, i);
    return ascii::is_alphanumeric(at(i)) || (lead >= 0xc3 && lead <= 0xdf) || lead == 0xe1;
  }
  bool in_label(std::size_t i) const { return is_alphanumeric(i) || at(i) == '-'; }
  bool in_host(std::size_t i) const {
    return in_label(i) || (at(i) == '.' && is_alphanumeric(i + 1));
  }
  bool in_mailbox(std::size_t i) const {
    return in_host(i) || ascii::is_in(at(i), "_+%") || has(i, "\\_") ||
           (at(i) == '\'' && is_alphanumeric(i - 1));
  }
  bool in_parameter(std::size_t i) const { return in_label(i) || at(i) == '_'; }
  bool in_path(std::size_t i) const { return in_parameter(i) || ascii::is_in(at(i), "/.%~"); }

  std::size_t back(std::size_t end, Test holds) const {
    while ((this->*holds)(end - 1)) --end;
    return end;
  }
  std::size_t forward(std::size_t start, Test holds) const {
    while ((this->*holds)(start)) ++start;
    return start;
  }

  /// Past ASCII: the signs of Latin-1, general and Chinese punctuation, full-width forms and emoji.
  bool is_wide_punctuation(std::size_t i) const {
    return ascii::is_in(at(i), "\xc2\xe2\xf0") || has(i, "\xe3\x80") || has(i, "\xef\xbc");
  }

  /// The end of a web address that has reached `i`. Punctuation that closes it is no part of it.
  std::size_t end_of_url(std::size_t i) const {
    std::size_t end = i;
    bool unspaced_path = false;  // "/wiki/面包" has one, and "/abc面包" is followed by text
    for (std::size_t depth = 0; !ascii::is_space(at(i)) && !ascii::is_in(at(i), "<>\"`"); ++i) {
      const char c = at(i);
      if (!ascii::is_ascii(c) && !is_alphanumeric(i)) {
        unspaced_path = unspaced_path || !ascii::is_alphanumeric(at(i - 1));
        if (!unspaced_path || is_wide_punctuation(i)) break;
      }
      if (c == '(' || c == '[') ++depth;
      if ((c == ')' || c == ']') && depth-- == 0) break;
      if (!ascii::is_in(c, ".,;:!?'*")) end = i + 1;
    }
    return end;
  }

  /// The end of the port and the path, if any, of a host that ends at `i`.
  std::size_t end_of_tail(std::size_t i) const {
    if (at(i) == ':' && is_digit(i + 1)) i = forward(i + 1, &AddressFinder::is_digit);
    return at(i) == '/' ? end_of_url(i) : i;
  }

  // ---- Kinds of address

  /// "https://example.com/a", "mailto:bob"
  Address url(std::size_t colon) const {
    const std::size_t start = back(colon, &AddressFinder::is_ascii_letter);
    const bool is_scheme = has(colon, "://") || has(colon, ":image/") ||
                           ascii::is_one_of(slice(start, colon), {"mailto"}) ||
                           has(start, "magnet:?");
    return is_scheme ? Address{start, end_of_url(colon)} : Address{};
  }

  /// "www.example.it", "example.com", "example.it/a"
  Address site(std::size_t dot) {
    if (dot < end_of_last_name_ || !is_alphanumeric(dot - 1)) return {};
    const std::size_t end = end_of_last_name_ = forward(dot, &AddressFinder::in_host);
    Address found{back(dot, &AddressFinder::in_label)};
    found.end = found.start;
    for (std::size_t label = found.start; dot < end;) {
      if (ascii::is_one_of(slice(label, dot), {"www"})) return {label, end_of_tail(end)};
      const std::size_t next = forward(dot + 1, &AddressFinder::in_label);
      const std::size_t top = forward(dot + 1, &AddressFinder::is_alphanumeric);
      if (names_site(slice(label, dot), slice(dot + 1, top), at(top) == '/')) found.end = top;
      label = dot + 1;
      dot = next;
    }
    if (found.end != found.start) found.end = end_of_tail(found.end);
    return found;
  }

  /// "bob@example.it", but not "@bob" or "react@18.2"
  Address email(std::size_t sign, std::size_t host) const {
    const std::size_t start = back(sign, &AddressFinder::in_mailbox);
    if (start == sign) return {};
    if (const Address numeric = ipv4(host); numeric.end > 0) return {start, numeric.end};
    const std::size_t end = forward(host, &AddressFinder::in_host);
    const std::size_t top = back(end, &AddressFinder::in_label);
    return at(top - 1) == '.' && !is_digit(top) ? Address{start, end} : Address{};
  }

  /// "203.0.113.7", but not "v1.2.3.4" or "1.2.3.4.5"
  Address ipv4(std::size_t start) const {
    if (is_ascii_letter(start - 1) || (at(start - 1) == '.' && is_digit(start - 2))) return {};
    std::size_t end = start - 1;
    for (int part = 0; part < 4; ++part) {
      if (part > 0 && at(end) != '.') return {};
      const std::string_view number = slice(end + 1, forward(end + 1, &AddressFinder::is_digit));
      if (number.empty() || number.size() > 3 || (number.size() == 3 && number > "255")) return {};
      end += 1 + number.size();
    }
    return at(end) == '.' && is_digit(end + 1) ? Address{} : Address{start, end_of_tail(end)};
  }

  /// "2001:db8::1", but not "12:30:45" or "Face::add"
  Address ipv6(std::size_t colon) const {
    constexpr std::size_t longest = 45;
    const std::size_t start = back(colon, &AddressFinder::is_hex);
    if (colon - start > 4 || is_alphanumeric(start - 1)) return {};
    std::size_t end = colon;
    while (end < start + longest &&
           (is_hex(end) || has(end, "::") || (at(end) == '.' && is_digit(end + 1)) ||
            (at(end) == ':' && (at(end - 1) == ':' || is_hex(end + 1)))))
      ++end;
    const std::string_view groups = slice(start, end);
    const bool whole = std::ranges::count(groups, ':') == 7 || groups.find("::") < groups.size();
    if (!whole || is_alphanumeric(end) || std::ranges::none_of(groups, ascii::is_digit)) return {};
    if (at(end) == '%') end = forward(end + 1, &AddressFinder::is_alphanumeric);
    if (at(start - 1) == '[' && at(end) == ']') return {start - 1, end_of_tail(end + 1)};
    return {start, end_of_tail(end)};
  }

  /// "/shop?utm_source=x". In "why?x=3", the word before it stays.
  Address query(std::size_t mark) const {
    const std::size_t name_end = forward(mark + 1, &AddressFinder::in_parameter);
    if (name_end == mark + 1 || at(name_end) != '=') return {};
    const std::size_t path = back(mark, &AddressFinder::in_path);
    return {ascii::is_in('/', slice(path, mark)) ? path : mark, end_of_url(mark)};
  }

  /// "[text](target)" and "[label]: /target". Chinese puts remarks in brackets with no space, so
  /// a target that is not ASCII must look like a path.
  Address link_target(std::size_t bracket) const {
    if (has(bracket, "]: /") || has(bracket, "]: ./") || has(bracket, "]: ../") ||
        has(bracket, "]: #"))
      return {bracket + 3, end_of_url(bracket + 3)};
    if (!has(bracket, "](")) return {};
    const std::size_t start = bracket + 2;
    std::size_t end = start;
    for (std::size_t depth = 0; !ascii::is_space(at(end)) && at(end) != ']'; ++end) {
      if (at(end) == '(') ++depth;
      if (at(end) == ')' && depth-- == 0) break;
    }
    const std::string_view target = slice(start, end);
    const bool closed = at(end) == ')' || has(end, " \"") || has(end, " '");
    const bool fits =
        target.find_first_of("/.#") < target.size() || std::ranges::all_of(target, ascii::is_ascii);
    return closed && fits ? Address{start, end} : Address{};
  }

  std::string_view text_;
  std::size_t end_of_last_name_ = 0;  ///< So that a long "a.b.c" is read once, not at each dot.
};

/// Calls `take` with each stretch of `text` that lies outside its addresses.
template <std::invocable<std::string_view> Take>
void for_each_outside_addresses(std::string_view text, const Take& take) {
  std::size_t done = 0;
  for (const auto [start, end] : AddressFinder::find(text)) {
    take(text.substr(done, start - done));
    done = end;
  }
  take(text.substr(done));
}

}  // namespace topiccomment::detail
