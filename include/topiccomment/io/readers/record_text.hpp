#pragma once

#include <string>
#include <utility>

#include "topiccomment/io/readers/format_reader.hpp"
#include "topiccomment/text/markup.hpp"

namespace topiccomment::detail {

/// Turns one record's texts from its markup into what a reader sees. Throws InputError.
class RecordText {
 public:
  RecordText(const LineReader& lines, Markup markup) : lines_(lines), markup_(markup) {}

  /// The targets of its links go to `links`, if that is given.
  std::string plain(std::string text, std::string* links = nullptr) const {
    if (markup_ == Markup::none) return text;
    try {
      return markup_ == Markup::markdown ? without_entities(text) : plain_text(text, links);
    } catch (const InputError& error) {
      lines_.fail(error.diagnostic());
    }
  }

  /// A title is seldom HTML, and often about a tag.
  std::string plain_title(std::string title) const {
    const bool has_tags = title.find("</") != std::string::npos;
    return has_tags || markup_ == Markup::none ? plain(std::move(title)) : without_entities(title);
  }

 private:
  const LineReader& lines_;
  Markup markup_;
};

}  // namespace topiccomment::detail
