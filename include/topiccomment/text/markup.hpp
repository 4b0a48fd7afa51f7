#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/text/markup/elements.hpp"
#include "topiccomment/text/markup/real_tags.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment {
namespace detail {

/// Whether a program wrote it as HTML, so that even backticks are just text.
inline bool starts_as_html(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(ascii_spaces), text.size()));
  if (text.starts_with("<!--") || ascii_lower(std::string(text.substr(0, 14))) == "<!doctype html")
    return true;
  const std::optional<Tag> tag = leading_tag(text);
  return tag && !tag->closes && tag->kind > ElementKind::emphasis &&
         tag->kind != ElementKind::unseen &&
         (text.find(join("</", tag->spelling)) != std::string_view::npos ||
          (tag->name == "p" && !text.substr(tag->size).starts_with(" tag")));
}

/// For Markdown, in which a tag is text. Entities outside code become their characters.
inline std::string without_entities(std::string_view text) {
  std::string plain;
#ifdef TOPICCOMMENT_HAS_READERS
  if (text.find('&') == std::string_view::npos) return std::string(text);
  for (std::size_t at = 0; (at = text.find_first_of("`~")) != std::string_view::npos;) {
    const std::size_t code = std::max<std::size_t>(markdown_code_size(text.substr(at)), 1);
    if (code == std::string_view::npos) break;
    append_with_characters(plain, text.substr(0, at));
    plain += text.substr(at, code);
    text.remove_prefix(at + code);
  }
  append_with_characters(plain, text);
#else
  plain = text;
#endif
  return plain;
}

}  // namespace detail

/// A comment or an article as its site would show it: with no tags, scripts or styles, and with
/// each entity as its character. Code is kept, and text with no markup comes back unchanged, as all
/// text does in a build without topiccomment::readers. The readers call this; call it yourself on
/// HTML that you put into an Article or a Comment. `links` gets what is meant for Comment::links.
///
/// Throws InputError for over 64 MiB, 1,000 levels of nesting or 1,000 attributes in a tag, and
/// for HTML that is not UTF-8.
inline std::string plain_text(std::string_view text,
                              [[maybe_unused]] std::string* links = nullptr) {
#ifdef TOPICCOMMENT_HAS_READERS
  using detail::HtmlSource;
  if (text.find('<') != std::string_view::npos) {
    detail::require_short(text);
    const HtmlSource source =
        detail::starts_as_html(text) ? HtmlSource::program : HtmlSource::typed;
    detail::RealTags tags(text, source);
    if (source == HtmlSource::program || tags.has_formatting) {
      detail::HtmlText shown(std::move(tags.html), source);
      if (links != nullptr) *links = std::move(shown.links);
      return std::move(shown.text);
    }
  }
#endif
  return detail::without_entities(text);
}

}  // namespace topiccomment
