#pragma once

// Markdown, parsed by md4c. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <md4c.h>

#include <new>
#include <string>
#include <string_view>

#include "topiccomment/core/c_callback.hpp"
#include "topiccomment/text/markup/real_tags.hpp"

namespace topiccomment::detail {

/// Just enough HTML to lay out the text, since Markdown may hold HTML of its own.
class MarkdownAsHtml {
 public:
  explicit MarkdownAsHtml(std::string_view markdown) {
    MD_PARSER parser{};
    parser.flags = MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS;
    parser.enter_block = [](MD_BLOCKTYPE type, void* detail, void* self) {
      return write(self, [&](std::string& to) { to += '<' + element(type, detail) + '>'; });
    };
    parser.leave_block = [](MD_BLOCKTYPE type, void* detail, void* self) {
      return write(self, [&](std::string& to) { to += "</" + element(type, detail) + '>'; });
    };
    parser.enter_span = [](MD_SPANTYPE type, void* detail, void* self) {
      if (type != MD_SPAN_A) return 0;
      const MD_ATTRIBUTE& target = static_cast<const MD_SPAN_A_DETAIL*>(detail)->href;
      auto& page = *static_cast<MarkdownAsHtml*>(self);
      return write(self, [&](std::string&) { page.link({target.text, target.size}); });
    };
    parser.leave_span = [](MD_SPANTYPE, void*, void*) { return 0; };
    parser.text = [](MD_TEXTTYPE type, const char* bytes, MD_SIZE size, void* self) {
      return write(self, [&](std::string& to) { append(to, type, {bytes, size}); });
    };
    const int status =
        md_parse(markdown.data(), static_cast<MD_SIZE>(markdown.size()), &parser, this);
    guard_.rethrow();
    if (status != 0) throw std::bad_alloc();
  }

  std::string html;
  std::string links;  ///< Their targets, one a line.

 private:
  template <std::invocable<std::string&> Write>
  static int write(void* self, const Write& step) {
    auto& page = *static_cast<MarkdownAsHtml*>(self);
    return page.guard_.run([&] { step(page.html); }) ? 0 : -1;
  }

  /// One definition may serve any number of links.
  void link(std::string_view target) {
    require<InputError>(links.size() + target.size() < longest_text,
                        "the targets of its links pass the limit of 64 MiB");
    links.append(target) += '\n';
  }

  static std::string element(MD_BLOCKTYPE type, const void* detail) {
    if (type == MD_BLOCK_H)
      return static_cast<const MD_BLOCK_H_DETAIL*>(detail)->level == 1 ? "h1" : "h2";
    if (type == MD_BLOCK_CODE) return "pre";
    return type == MD_BLOCK_P ? "p" : "div";
  }

  static void append(std::string& to, MD_TEXTTYPE type, std::string_view text) {
    if (type == MD_TEXT_BR) {
      to += "<br>";
    } else if (type == MD_TEXT_HTML || type == MD_TEXT_ENTITY) {
      to += text;
    } else {
      for (const char c : text) {  // RealTags must find no more code in it
        if (c == '`' || c == '~') {
          to += c == '`' ? "&#96;" : "&#126;";
        } else {
          append_escaped(to, {&c, 1});
        }
      }
    }
  }

  CallbackGuard guard_;
};

}  // namespace topiccomment::detail

#endif
