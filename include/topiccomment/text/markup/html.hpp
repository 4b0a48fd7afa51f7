#pragma once

// The text of HTML, parsed by libxml2. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <libxml/HTMLparser.h>
#include <libxml/parserInternals.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/core/c_callback.hpp"
#include "topiccomment/text/ascii.hpp"
#include "topiccomment/text/markup/elements.hpp"

namespace topiccomment::detail {

inline constexpr std::size_t deepest_html = 1000;

enum class HtmlSource {
  page,     ///< Its title is kept apart, and a line end is a space.
  program,  ///< A comment or an article that a program made HTML. Its line ends stay.
  typed,    ///< Text in which a person may have typed tags. Its indentation stays too.
};

/// Lays out the text of what RealTags has made. It builds no tree, so memory follows the text.
class HtmlText {
 public:
  /// Throws InputError past `deepest_html`, and for wrong bytes, at which libxml2 would guess.
  HtmlText(std::string html, HtmlSource source) : source_(source) {
    if (html.empty()) return;
    if (source != HtmlSource::page) html.insert(0, "<body>");  // or a paragraph would be implied
    std::ranges::replace(html, '\0', ' ');
    require<InputError>(xmlCheckUTF8(reinterpret_cast<const xmlChar*>(html.c_str())) != 0,
                        "the HTML is not UTF-8");
    [[maybe_unused]] static const bool ready = (xmlInitParser(), true);
    const std::unique_ptr<htmlParserCtxt, void (*)(htmlParserCtxt*)> parser(
        htmlCreateMemoryParserCtxt(html.data(), static_cast<int>(html.size())), htmlFreeParserCtxt);
    if (!parser) throw std::bad_alloc();
    parser_ = parser.get();
    xmlSwitchEncoding(parser_, XML_CHAR_ENCODING_UTF8);
    htmlCtxtUseOptions(parser_, HTML_PARSE_RECOVER | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC |
                                    HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | XML_PARSE_HUGE);
    *parser_->sax = handlers();
    parser_->userData = this;
    htmlParseDocument(parser_);
    guard_.rethrow();
    if (parser_->errNo == XML_ERR_NO_MEMORY) throw std::bad_alloc();
    text.erase(text.find_last_not_of(ascii_spaces) + 1);
  }

  std::string title;  ///< Of a page: its <title>, or else an <h1> that opens it.
  std::string text;
  std::string links;  ///< Their targets, one a line.

 private:
  static xmlSAXHandler handlers() {
    xmlSAXHandler sax{};
    sax.startElement = [](void* self, const xmlChar* name, const xmlChar** attributes) {
      for (const xmlChar** pair = attributes; pair != nullptr && *pair != nullptr; pair += 2) {
        if (pair[1] != nullptr &&
            ascii::is_one_of(reinterpret_cast<const char*>(pair[0]), {"href", "src"}))
          static_cast<HtmlText*>(self)->call(&HtmlText::link,
                                             reinterpret_cast<const char*>(pair[1]));
      }
      static_cast<HtmlText*>(self)->call(&HtmlText::open, reinterpret_cast<const char*>(name));
    };
    sax.endElement = [](void* self, const xmlChar* name) {
      static_cast<HtmlText*>(self)->call(&HtmlText::close, reinterpret_cast<const char*>(name));
    };
    sax.characters = sax.ignorableWhitespace = [](void* self, const xmlChar* bytes, int size) {
      static_cast<HtmlText*>(self)->call(
          &HtmlText::write, {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
    };
    return sax;
  }

  void call(void (HtmlText::*step)(std::string_view), std::string_view argument) {
    if (!guard_.run([&] { (this->*step)(argument); })) xmlStopParser(parser_);
  }

  static bool keeps_spacing(std::string_view name) { return name == "pre" || name == "code"; }

  void link(std::string_view target) { links.append(target) += '\n'; }

  void open(std::string_view name) {
    require<InputError>(++depth_ <= deepest_html, "the HTML nests deeper than the limit of ",
                        deepest_html);
    code_ += keeps_spacing(name);
    if (name == "sup" && !text.empty() && ascii::is_digit(text.back())) gap_.exponent = true;
    if (name == "br") {
      ++gap_.breaks;
      return;
    }
    part(element_kind(name));
    if (name == "title" || name == "h1")
      in_title_ = source_ == HtmlSource::page && text.empty() && title.empty();
  }

  void close(std::string_view name) {
    depth_ -= depth_ > 0;
    code_ -= code_ > 0 && keeps_spacing(name);
    part(element_kind(name));
    if ((name == "title" || name == "h1") && std::exchange(in_title_, false)) title.swap(text);
  }

  void part(ElementKind kind) {
    if (kind == ElementKind::cell) gap_.space = true;
    if (kind == ElementKind::line) gap_.breaks = std::max<std::size_t>(gap_.breaks, 1);
    if (kind == ElementKind::paragraph) gap_.breaks = 2;
  }

  void write(std::string_view piece) {
    for (const char c : piece) {
      const bool is_space = ascii_kind(c) == Ascii::space;
      if (is_space && (code_ == 0 || (c == '\n' && gap_.breaks > 0))) {
        gap_.space = true;
        gap_.line_ends += c == '\n' && source_ != HtmlSource::page;
        gap_.indent = c == '\n' ? 0 : gap_.indent + (c == '\t' ? 4 : 1);
        continue;
      }
      if (gap_.space || gap_.breaks > 0) close_gap();
      if (std::exchange(gap_.exponent, false) && ascii::is_digit(c)) text += '^';
      text += c;
    }
  }

  void close_gap() {
    const Gap gap = std::exchange(gap_, {});
    text.erase(text.find_last_not_of(ascii_spaces) + 1);
    const std::size_t breaks = std::min<std::size_t>(std::max(gap.breaks, gap.line_ends), 2);
    if (!text.empty()) text.append(std::max<std::size_t>(breaks, 1), breaks > 0 ? '\n' : ' ');
    if (source_ == HtmlSource::typed && gap.line_ends > 0) text.append(gap.indent, ' ');
  }

  /// What is owed before the next character, if one comes.
  struct Gap {
    bool space = false;
    std::size_t breaks = 0;
    std::size_t line_ends = 0;
    std::size_t indent = 0;
    bool exponent = false;  ///< So that 10<sup>3</sup> is not 103.
  };

  HtmlSource source_;
  htmlParserCtxt* parser_ = nullptr;
  CallbackGuard guard_;
  Gap gap_;
  std::size_t depth_ = 0;
  std::size_t code_ = 0;
  bool in_title_ = false;
};

}  // namespace topiccomment::detail

#endif
