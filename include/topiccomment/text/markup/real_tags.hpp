#pragma once

// Sites keep comments as HTML, as typed text with a few tags, or as plain text that quotes code.
// This tells the markup from what only looks like it, so that the parser removes no text.

#ifdef TOPICCOMMENT_HAS_READERS

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "topiccomment/text/markup/entities.hpp"
#include "topiccomment/text/markup/html.hpp"

namespace topiccomment::detail {

inline void append_escaped(std::string& html, std::string_view text) {
  for (const char c : text) {
    if (c == '<' || c == '&') {
      html += c == '<' ? "&lt;" : "&amp;";
    } else {
      html += c;
    }
  }
}

/// Makes HTML that libxml2 reads as a browser would, with all but the real tags escaped. The best
/// sign of a real tag is that it has its pair. Throws InputError.
class RealTags {
 public:
  /// In `typed` text, Markdown's code is kept too.
  RealTags(std::string_view text, HtmlSource source)
      : text_(text), source_(source), last_remark_end_(text.rfind("-->")) {
    constexpr std::size_t most_names = 1000;
    for (std::size_t at = 0; (at = text.find("</", at)) != std::string_view::npos; ++at) {
      const std::optional<Tag> tag = leading_tag(text.substr(at));
      if (tag && (names_.size() < most_names || tag->kind != ElementKind::unknown))
        names_[std::string(spelling(*tag))].last_close = at;
    }
    while (at_ < text.size()) at_ += take(text.substr(at_));
  }

  std::string html;
  /// Whether a tag is used as a commenter would, and not spoken of or quoted as code.
  bool has_formatting = false;

 private:
  struct Name {
    std::size_t last_close = 0;
    bool opened = false;
  };

  /// In typed text, the <A> of `List<A>` is no pair for a link's </a>.
  std::string_view spelling(const Tag& tag) const {
    return source_ == HtmlSource::typed ? tag.spelling : tag.name;
  }

  /// These return how many bytes they have dealt with.
  std::size_t take(std::string_view rest) {
    if (const std::optional<Entity> entity = leading_entity(rest)) {
      append_escaped(html, entity->character);
      return entity->size;
    }
    if (const std::optional<Tag> tag = leading_tag(rest)) return take_tag(*tag, rest);
    if (rest.starts_with("<!--") && code_ == 0 && last_remark_end_ != std::string_view::npos &&
        last_remark_end_ > at_)
      return rest.find("-->") + 3;
    if (source_ != HtmlSource::typed && (rest.starts_with("<!") || rest.starts_with("<?"))) {
      const std::size_t end = rest.substr(0, 200).find('>');  // a doctype, or the like
      if (code_ == 0 && end != std::string_view::npos) return end + 1;
    }
    if (const std::size_t size = source_ == HtmlSource::typed ? fenced_size(rest) : 0; size > 0) {
      std::string code;
      append_with_characters(code, rest.substr(0, size));
      append_escaped(html += "<code>", code);
      html += "</code>";
      return size;
    }
    const std::size_t size = std::clamp<std::size_t>(rest.find_first_of("<&`~"), 1, rest.size());
    append_escaped(html, rest.substr(0, size));
    return size;
  }

  std::size_t take_tag(const Tag& tag, std::string_view rest) {
    const auto name = names_.find(spelling(tag));
    const bool paired =
        name != names_.end() && (tag.closes ? name->second.opened : name->second.last_close > at_);
    if (!is_real(tag, paired, rest.substr(tag.size))) {
      html += "&lt;";
      return 1;
    }
    if (tag.kind == ElementKind::unseen)
      return paired && !tag.closes ? unseen_size(tag, rest) : tag.size;
    if (paired) name->second.opened = true;
    if (tag.name == "pre" || tag.name == "code")
      code_ = tag.closes ? code_ - (code_ > 0) : code_ + 1;
    has_formatting = has_formatting || is_formatting(tag);
    html += rest.substr(0, tag.size);
    return tag.size;
  }

  bool is_real(const Tag& tag, bool paired, std::string_view after) const {
    if (tag.attributes > most_attributes) return false;
    if (source_ == HtmlSource::page) return true;
    if (tag.name == "br") return !after.starts_with(" tag") && !after.starts_with(" element");
    // Highlighters mark up code, and people paste it with no escapes.
    if (code_ > 0) return paired && (tag.kind == ElementKind::emphasis || tag.name == "pre");
    if (tag.kind == ElementKind::unseen)
      return paired || (tag.has_values && source_ == HtmlSource::program);
    if (tag.kind == ElementKind::unknown)
      return paired &&
             (source_ == HtmlSource::program || tag.name.find_first_of(":-") != std::string::npos);
    if (paired || tag.has_values) return true;
    if (tag.attributes > 0) return false;  // a <b and c> d
    if (source_ == HtmlSource::program) return true;
    // Some sites part paragraphs with a <p> that is never closed.
    const bool spoken_of = after.empty() || (at_ > 0 && text_[at_ - 1] == ' ' &&
                                             !ascii::is_alphanumeric(after.front()));
    return !spoken_of && !tag.closes && tag.spelling == tag.name &&
           ascii::is_one_of(tag.spelling, {"p", "li", "hr", "td", "tr"});
  }

  bool is_formatting(const Tag& tag) const {
    if (tag.closes) return false;
    if (tag.kind == ElementKind::emphasis || ascii::is_one_of(tag.name, {"br", "p", "img"}))
      return true;
    const std::size_t before = text_.substr(0, at_).find_last_not_of(ascii_spaces);
    const bool quoted = before != std::string_view::npos && ascii::is_in(text_[before], "(=\"'>");
    const auto name = names_.find(spelling(tag));
    return tag.kind >= ElementKind::line && !quoted && name != names_.end() && name->second.opened;
  }

  /// Through its end tag, which libxml2 would miss if another element were still open.
  std::size_t unseen_size(const Tag& open, std::string_view rest) {
    html += ' ';
    for (std::size_t at = 0; (at = rest.find("</", at)) != std::string_view::npos; ++at) {
      const std::optional<Tag> tag = leading_tag(rest.substr(at));
      if (tag && tag->name == open.name) return at + tag->size;
    }
    return rest.size();
  }

  /// Of the code between backticks or ~~~ that `rest` starts with, or 0.
  std::size_t fenced_size(std::string_view rest) {
    if (code_ > 0 || !fences_close_) return 0;
    const std::size_t size = markdown_code_size(rest);
    fences_close_ = size != std::string_view::npos;  // so that no search is made twice
    return fences_close_ ? size : 0;
  }

  std::string_view text_;
  HtmlSource source_;
  std::size_t last_remark_end_;
  std::map<std::string, Name, std::less<>> names_;  ///< Those that have an end tag.
  std::size_t at_ = 0;
  std::size_t code_ = 0;
  bool fences_close_ = true;
};

}  // namespace topiccomment::detail

#endif
