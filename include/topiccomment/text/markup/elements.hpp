#pragma once

// What each element of HTML means for the text round it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "topiccomment/text/document.hpp"
#include "topiccomment/text/tokenizer.hpp"

namespace topiccomment::detail {

enum class ElementKind : std::uint8_t {
  unknown,
  emphasis,  ///< Inside a line, and common in comments.
  span,      ///< Inside a line.
  cell,
  line,
  paragraph,
  unseen,
};

/// `name` is in lower case.
inline ElementKind element_kind(std::string_view name) {
  // Never freed, since another thread may still be reading a page while the program exits.
  static const auto& kinds = *[] {
    auto* table = new std::unordered_map<std::string_view, ElementKind>;
    const auto set = [&](ElementKind kind, std::string_view names) {
      split_at_spaces(names, [&](std::string_view each) { table->emplace(each, kind); });
    };
    set(ElementKind::emphasis,
        "a abbr acronym b cite code del em font i ins kbd mark q s small span spoiler strike "
        "strong sub sup tt u");
    set(ElementKind::span,
        "area audio base bdi bdo big body col colgroup dfn embed head html img input link meta "
        "nobr o:p object param picture rp rt ruby samp source tbody tfoot thead time track var "
        "video wbr");
    set(ElementKind::cell, "button label option select td textarea th");
    set(ElementKind::line, "br caption dd div dt figcaption legend li summary tr");
    set(ElementKind::paragraph,
        "address article aside blockquote center details dl fieldset figure footer form h1 h2 h3 "
        "h4 h5 h6 header hr main ol p pre section table title ul");
    set(ElementKind::unseen, "iframe nav noscript script style svg template");
    return table;
  }();
  const auto found = kinds.find(name);
  return found == kinds.end() ? ElementKind::unknown : found->second;
}

inline constexpr std::size_t most_attributes = 1000;

/// Something in the shape of a tag, which may yet be code such as `<int>`.
struct Tag {
  std::string name{};  ///< In lower case.
  std::string_view spelling{};
  ElementKind kind = ElementKind::unknown;
  bool closes = false;
  std::size_t size = 0;
  std::size_t attributes = 0;
  bool has_values = false;
};

/// The tag that `text` starts with. It stops at the next '<' outside quotes, so a call at each '<'
/// takes linear time in all. Throws InputError past `most_attributes`, which cost a parser their
/// square.
inline std::optional<Tag> leading_tag(std::string_view text) {
  Tag tag{.closes = text.starts_with("</")};
  std::size_t i = tag.closes ? 2 : 1;
  if (!text.starts_with('<') || i == text.size() || !ascii::is_letter(text[i])) return std::nullopt;
  const auto names = [](char c) { return ascii::is_alphanumeric(c) || c == ':' || c == '-'; };
  for (; i < text.size() && names(text[i]); ++i) tag.name += ascii::lower(text[i]);
  const auto parts = [](char c) { return ascii_kind(c) == Ascii::space || c == '/'; };
  if (i == text.size() || !(parts(text[i]) || text[i] == '>')) return std::nullopt;
  for (; i < text.size() && text[i] != '<' && text[i] != '>'; ++i) {
    tag.attributes += parts(text[i - 1]) && !parts(text[i]);
    tag.has_values = tag.has_values || text[i] == '=';
    if (text[i] == '"' || text[i] == '\'') {
      i = std::min(text.find(text[i], i + 1), text.size() - 1);
      tag.attributes += i + 1 < text.size() && ascii::is_alphanumeric(text[i + 1]);
    }
  }
  const bool is_whole = i < text.size() && text[i] == '>';
  require<InputError>(tag.attributes <= most_attributes || !tag.has_values,
                      "an HTML tag has more attributes than the limit of ", most_attributes);
  if (!is_whole) return std::nullopt;
  tag.size = i + 1;
  tag.spelling = text.substr(tag.closes ? 2 : 1, tag.name.size());
  tag.kind = element_kind(tag.name);
  return tag;
}

/// The length of the code, between backticks or ~~~, that `text` starts with: 0 if none opens
/// there, and npos if it never closes.
inline std::size_t markdown_code_size(std::string_view text) {
  const std::string_view fence = text.substr(
      0, text.starts_with("```") || text.starts_with("~~~") ? 3 : text.starts_with('`'));
  if (fence.empty()) return 0;
  const std::size_t close = text.find(fence, text.find_first_not_of(fence.front()));
  if (close == std::string_view::npos) return close;
  return std::min(text.find_first_not_of(fence.front(), close), text.size());
}

}  // namespace topiccomment::detail
