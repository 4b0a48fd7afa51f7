#pragma once

// Entities such as &eacute; and &#233;, looked up by md4c. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <md4c-html.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/text/ascii.hpp"

namespace topiccomment::detail {

struct Entity {
  std::size_t size;  ///< As written.
  std::string character;
};

/// The four that HTML needs, and so by far the commonest. Null for any other.
inline const char* escaped_character(std::string_view entity) {
  for (const auto& [escaped, character] :
       {std::pair{"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}}) {
    if (entity == escaped) return character;
  }
  return nullptr;
}

/// Old pages number quotes and dashes as Windows does, and browsers follow them.
inline std::optional<std::string> windows_character(std::string_view name) {
  constexpr std::array characters{"€", "",  "‚", "ƒ", "„", "…", "†", "‡", "ˆ", "‰", "Š",
                                  "‹", "Œ", "",  "Ž", "",  "",  "‘", "’", "“", "”", "•",
                                  "–", "—", "˜", "™", "š", "›", "œ", "",  "ž", "Ÿ"};
  constexpr std::size_t first = 128;
  std::size_t number = 0;
  const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
  if (name.starts_with('#'))
    std::from_chars(name.data() + (is_hex ? 2 : 1), name.data() + name.size(), number,
                    is_hex ? 16 : 10);
  if (number < first || number >= first + characters.size()) return std::nullopt;
  return characters[number - first];
}

/// The entity that `text` starts with. One with no semicolon is text, as in "?a=1&copy=2".
inline std::optional<Entity> leading_entity(std::string_view text) {
  constexpr std::size_t longest = 34;
  const std::size_t end = text.substr(0, longest).find(';');
  if (!text.starts_with('&') || end == std::string_view::npos) return std::nullopt;
  const std::string_view name = text.substr(1, end - 1);
  if (!std::ranges::all_of(name, [](char c) { return ascii::is_alphanumeric(c) || c == '#'; }))
    return std::nullopt;
  if (const char* character = escaped_character(text.substr(0, end + 1)))
    return Entity{end + 1, character};
  if (auto character = windows_character(name)) return Entity{end + 1, std::move(*character)};

  // md4c's table is reached only through its renderer, which escapes those four again.
  std::string html;
  const auto collect = [](const char* bytes, MD_SIZE size, void* to) {
    static_cast<std::string*>(to)->append(bytes, size);
  };
  md_html(text.data(), static_cast<MD_SIZE>(end + 1), collect, &html, 0, 0);
  if (!html.starts_with("<p>") || !html.ends_with("</p>\n")) return std::nullopt;
  html = html.substr(3, html.size() - 8);
  if (const char* character = escaped_character(html)) return Entity{end + 1, character};
  if (html.starts_with('&')) return std::nullopt;
  return Entity{end + 1, std::move(html)};
}

inline void append_with_characters(std::string& to, std::string_view text) {
  for (std::size_t at = 0; (at = text.find('&')) != std::string_view::npos;) {
    const std::optional<Entity> entity = leading_entity(text.substr(at));
    to.append(text.substr(0, at)).append(entity ? entity->character : "&");
    text.remove_prefix(at + (entity ? entity->size : 1));
  }
  to.append(text);
}

}  // namespace topiccomment::detail

#endif
