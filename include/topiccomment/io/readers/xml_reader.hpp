#pragma once

// XML, parsed by Expat as it arrives. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <expat.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/core/c_callback.hpp"
#include "topiccomment/io/readers/exports/disqus.hpp"
#include "topiccomment/io/readers/exports/stack_exchange.hpp"
#include "topiccomment/io/readers/exports/wordpress.hpp"

namespace topiccomment::detail {

/// XML forbids control characters, even by number, but sites pass on those that people paste.
inline void blank_forbidden_characters(std::string& xml) {
  const auto is_control = [](unsigned c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; };
  for (std::size_t i = 0; i < xml.size(); ++i) {
    const std::string_view rest = std::string_view(xml).substr(i, 8);
    std::size_t size = is_control(static_cast<unsigned char>(xml[i])) ? 1 : 0;
    if (xml[i] == '\xef' && (rest.starts_with("\uFFFE") || rest.starts_with("\uFFFF"))) size = 3;
    if (xml[i] == '&' && rest.starts_with("&#")) {
      const bool is_hex = rest.starts_with("&#x");
      unsigned number = ' ';
      std::from_chars(rest.data() + (is_hex ? 3 : 2), rest.data() + rest.size(), number,
                      is_hex ? 16 : 10);
      if (is_control(number)) size = rest.find(';') + 1;
    }
    std::fill_n(&xml[i], size, ' ');
  }
}

/// Hands the elements to the export that the root names. It opens no other file.
class XmlReader : public FormatReader {
 public:
  static constexpr std::size_t longest_tag = std::size_t{8} << 20;
  static constexpr std::size_t longest_entity = 64;

  /// The input must be at its first line that is not blank.
  explicit XmlReader(const Input& input) : input_(input), lines_before_(input.lines.line() - 1) {
    if (!parser_) throw std::bad_alloc();
    set_handlers();
    // A theme's stray spaces often come before the declaration, which must be first.
    const std::string_view start = input.lines.block();
    input.lines.consume(std::min(start.find_first_not_of(" \t"), start.size()));
  }

  std::optional<RawRecord> next() override {
    while (!export_ || export_->found.empty()) {
      if (ended_) return std::nullopt;
      feed();
    }
    XmlExport::Found found = std::move(export_->found.front());
    export_->found.pop_front();
    input_.lines.set_record_line(found.line);
    return std::move(found.record);
  }

 private:
  template <std::invocable<XmlReader&> Step>
  static void handle(void* self, const Step& step) {
    auto& reader = *static_cast<XmlReader*>(self);
    reader.parsed_ = reader.fed_;
    if (!reader.guard_.run([&] { step(reader); })) XML_StopParser(reader.parser_.get(), XML_FALSE);
  }

  void set_handlers() {
    XML_Parser parser = parser_.get();
    XML_SetUserData(parser, this);
    XML_SetElementHandler(
        parser,
        [](void* self, const char* name, const char** attributes) {
          handle(self,
                 [&](XmlReader& me) { me.open(local_name(name), XmlAttributes(attributes)); });
        },
        [](void* self, const char*) { handle(self, [](XmlReader& me) { me.close(); }); });
    XML_SetCharacterDataHandler(parser, [](void* self, const char* text, int size) {
      handle(self, [&](XmlReader& me) { me.write({text, static_cast<std::size_t>(size)}); });
    });
    XML_SetEntityDeclHandler(parser, [](void* self, const char*, int, const char* value, int size,
                                        const char*, const char*, const char*, const char*) {
      const std::string_view text(value, value == nullptr ? 0 : static_cast<std::size_t>(size));
      if (value == nullptr || text.size() > longest_entity ||
          text.find('&') != std::string_view::npos)
        refuse_declaration(self);
    });
    XML_SetSkippedEntityHandler(parser, [](void* self, auto...) { refuse_declaration(self); });
    XML_SetAttlistDeclHandler(parser, [](void* self, auto...) { refuse_declaration(self); });
  }

  static void refuse_declaration(void* self) {
    handle(self, [](XmlReader& me) {
      me.fail(
          "the XML declares attributes, or an entity that is outside the file, holds another or is "
          "past the limit of ",
          longest_entity, " bytes");
    });
  }

  void feed() {
    // Expat reads an unfinished tag again with each piece, so the pieces grow with the tag.
    std::string piece = std::exchange(held_back_, {});
    do {
      const std::string_view block = input_.lines.block();
      ended_ = block.empty();
      piece += block;
      input_.lines.consume(block.size());
    } while (!ended_ && piece.size() < (fed_ - parsed_) / 2);
    const std::size_t last = piece.find_last_of("&\xef");  // it may start one that is cut in two
    if (!ended_ && last != std::string::npos && piece.size() - last < 8) {
      held_back_ = piece.substr(last);
      piece.resize(last);
    }
    blank_forbidden_characters(piece);
    fed_ += piece.size();
    const XML_Status status =
        XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()), ended_ ? 1 : 0);
    guard_.rethrow();
    if (status != XML_STATUS_OK) {
      const XML_Error error = XML_GetErrorCode(parser_.get());
      if (error == XML_ERROR_NO_MEMORY) throw std::bad_alloc();
      mark_line();
      input_.lines.require_text<Unreadable>(piece);
      fail("the XML is ", ended_ ? "cut short" : "damaged", ": ", XML_ErrorString(error));
    }
    if (fed_ - parsed_ > longest_tag) fail("an XML tag is longer than the limit of 8 MiB");
  }

  void open(std::string_view name, const XmlAttributes& attributes) {
    mark_line();
    if (text_ == nullptr) text_bytes_ = 0;
    if (!export_) return choose_export(name);
    parents_.push_back(path_.size());
    path_.append(path_.empty() ? "" : "/").append(name);
    if (parents_.size() > deepest_nesting || path_.size() > 100 * deepest_nesting)
      fail("the XML nests deeper than the limit of ", deepest_nesting);
    if (text_ != nullptr) return write(" ");
    text_ = export_->open(path_, attributes);
    text_depth_ = parents_.size();
  }

  void close() {
    if (parents_.size() == text_depth_) text_ = nullptr;
    if (text_ != nullptr) write(" ");
    if (text_ == nullptr) export_->close(path_);
    if (parents_.empty()) return;
    path_.resize(parents_.back());
    parents_.pop_back();
  }

  void write(std::string_view text) {
    text_bytes_ += text.size();
    input_.lines.require_within_limit(std::max(text_bytes_, text_ == nullptr ? 0 : text_->size()));
    if (text_ != nullptr) *text_ += text;
  }

  void choose_export(std::string_view root) {
    if (root == "rss") {
      export_ = std::make_unique<WordPressExport>(input_);
    } else if (root == "disqus") {
      export_ = std::make_unique<DisqusExport>(input_);
    } else if (root == "posts" || root == "comments") {
      export_ = std::make_unique<StackExchangeExport>(input_, root);
    } else {
      refuse_xml(input_.lines, root);
    }
  }

  void mark_line() {
    input_.lines.set_record_line(lines_before_ + XML_GetCurrentLineNumber(parser_.get()));
  }

  template <Printable... Parts>
  [[noreturn]] void fail(const Parts&... cause) {
    mark_line();
    input_.lines.fail<Unreadable>(cause...);
  }

  Input input_;
  std::size_t lines_before_;
  /// The text is decoded already, whatever its declaration says.
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate("UTF-8"),
                                                                  XML_ParserFree};
  CallbackGuard guard_;
  std::unique_ptr<XmlExport> export_;
  std::string held_back_;
  std::string path_;
  std::vector<std::size_t> parents_;  ///< The length of each one's path.
  std::string* text_ = nullptr;       ///< Where the export wants the open element's text.
  std::size_t text_depth_ = 0;
  std::size_t text_bytes_ = 0;
  std::size_t fed_ = 0;
  std::size_t parsed_ = 0;  ///< What had been fed when Expat last found something.
  bool ended_ = false;
};

}  // namespace topiccomment::detail

#endif
