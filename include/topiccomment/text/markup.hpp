#pragma once

// Sites keep comments as HTML, as plain text with a few tags, or as plain text that quotes code.
// This tells the markup from the text, so that the parser is given only markup to remove.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/text/markup/elements.hpp"
#include "topiccomment/text/markup/entities.hpp"
#include "topiccomment/text/markup/html.hpp"

namespace topiccomment {
namespace detail {

#ifdef TOPICCOMMENT_HAS_READERS

inline void append_escaped(std::string& html, std::string_view text) {
  for (const char c : text) {
    if (c == '<' || c == '&') {
      html += c == '<' ? "&lt;" : "&amp;";
    } else {
      html += c;
    }
  }
}

/// Cuts Markdown into prose and the code between backticks.
template <std::invocable<std::string_view> Prose, std::invocable<std::string_view> Code>
void split_at_backticks(std::string_view text, const Prose& prose, const Code& code) {
  for (std::size_t start = 0; (start = text.find('`')) != std::string_view::npos;) {
    const std::string_view fence = text.substr(start).starts_with("```") ? "```" : "`";
    const std::size_t close = text.find(fence, text.find_first_not_of('`', start));
    if (close == std::string_view::npos) break;
    const std::size_t end = std::min(text.find_first_not_of('`', close), text.size());
    prose(text.substr(0, start));
    code(text.substr(start, end - start));
    text.remove_prefix(end);
  }
  prose(text);
}

/// Whether a program wrote it as HTML, so that even backticks are just text.
inline bool starts_as_html(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(ascii_spaces), text.size()));
  if (text.starts_with("<!-- ") || ascii_lower(std::string(text.substr(0, 14))) == "<!doctype html")
    return true;
  const std::optional<Tag> tag = leading_tag(text);
  return tag && !tag->closes && tag->kind() > ElementKind::emphasis &&
         tag->kind() != ElementKind::unseen &&
         (text.find("</" + tag->name) != std::string_view::npos || tag->name == "p");
}

/// Whether it uses tags as a commenter would, and does not just speak of "the <p> tag".
inline bool has_formatting(std::string_view text) {
  std::set<std::string> opened;
  for (std::size_t at = 0; (at = text.find('<', at)) != std::string_view::npos; ++at) {
    const std::optional<Tag> tag = leading_tag(text.substr(at));
    if (!tag) continue;
    const ElementKind kind = tag->kind();
    const bool set_apart = at > 0 && text[at - 1] == ' ' && at + tag->size < text.size() &&
                           !is_alphanumeric(ascii_kind(text[at + tag->size]));
    if (tag->name == "br" || (tag->name == "p" && kind == ElementKind::paragraph && !set_apart) ||
        (tag->has_values && (tag->name == "a" || tag->name == "img")))
      return true;
    if (kind != ElementKind::emphasis && kind != ElementKind::paragraph && tag->name != "li")
      continue;
    if (tag->closes && opened.contains(tag->name)) return true;
    if (!tag->closes) opened.insert(tag->name);
  }
  return false;
}

/// Adds `text` as HTML that libxml2 reads as a browser would. In a comment, what only looks like a
/// tag stays text.
inline void append_html(std::string& html, std::string_view text, HtmlSource source) {
  const std::size_t last_remark_end = text.rfind("-->");
  for (std::size_t i = 0; i < text.size();) {
    const std::string_view rest = text.substr(i);
    std::size_t size = std::clamp<std::size_t>(rest.find_first_of("<&"), 1, rest.size());
    bool is_markup = rest.front() == '<' && source == HtmlSource::page;
    if (const std::optional<Entity> entity = leading_entity(rest)) {
      append_escaped(html, entity->character);
      i += entity->size;
      continue;
    }
    if (const std::optional<Tag> tag = leading_tag(rest)) {
      is_markup =
          (is_markup && tag->attributes <= most_attributes) || tag->kind() != ElementKind::unknown;
      if (is_markup) size = tag->size;
    } else if (rest.starts_with("<!--") && last_remark_end != std::string_view::npos &&
               last_remark_end > i) {
      size = rest.find("-->") + 3;
      is_markup = true;
    } else if (rest.starts_with("<!")) {
      is_markup = is_markup || ascii_lower(std::string(rest.substr(0, 9))) == "<!doctype";
    }
    is_markup ? void(html += rest.substr(0, size)) : append_escaped(html, rest.substr(0, size));
    i += size;
  }
}

/// The title and the text of a whole page. Throws as plain_text does.
inline HtmlText page_text(std::string_view page) {
  std::string html;
  append_html(html, page, HtmlSource::page);
  return {std::move(html), HtmlSource::page};
}

#endif

/// For Markdown, in which a tag is text. Entities outside code become their characters.
inline std::string without_entities(std::string_view text) {
#ifdef TOPICCOMMENT_HAS_READERS
  std::string plain;
  split_at_backticks(
      text, [&](std::string_view prose) { append_with_characters(plain, prose); },
      [&](std::string_view code) { plain += code; });
  return plain;
#else
  return std::string(text);
#endif
}

}  // namespace detail

/// A comment or an article as its site would show it: with no tags, scripts or styles, and with
/// each entity as its character. Code is kept, and text with no markup comes back unchanged, as all
/// text does in a build without topiccomment::readers. The readers call this; call it yourself on
/// HTML that you put into an Article or a Comment.
///
/// Throws InputError for over 64 MiB, 1,000 levels of nesting or 1,000 attributes in a tag, and
/// for HTML that is not UTF-8.
inline std::string plain_text(std::string_view text) {
#ifdef TOPICCOMMENT_HAS_READERS
  using namespace detail;
  if (text.find('<') == std::string_view::npos) return without_entities(text);
  require_short(text);
  std::string html;
  const auto add_prose = [&](std::string_view prose) {
    append_html(html, prose, HtmlSource::comment);
  };
  if (starts_as_html(text)) {
    add_prose(text);
    return HtmlText(std::move(html), HtmlSource::comment).text;
  }
  std::string prose;
  split_at_backticks(
      text, [&](std::string_view piece) { prose += piece; },
      [&](std::string_view) { prose += '`'; });
  if (!has_formatting(prose)) return without_entities(text);
  split_at_backticks(text, add_prose, [&](std::string_view code) {
    std::string characters;
    append_with_characters(characters, code);
    append_escaped(html += "<code>", characters);
    html += "</code>";
  });
  return HtmlText(std::move(html), HtmlSource::comment).text;
#else
  return std::string(text);
#endif
}

}  // namespace topiccomment
