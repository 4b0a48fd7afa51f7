#pragma once

// A Markdown or HTML file, with its front matter. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/format_reader.hpp"
#include "topiccomment/io/readers/front_matter.hpp"
#include "topiccomment/text/markup/markdown.hpp"

namespace topiccomment::detail {

/// One record: an article or, if it has no title, a lone text, which also serves as a comment.
class PageReader : public FormatReader {
 public:
  /// md4c holds up to 60 bytes for each byte.
  static constexpr std::size_t longest_markdown = std::size_t{8} << 20;

  PageReader(const Input& input, InputFormat format) : input_(input), format_(format) {}

  std::optional<RawRecord> next() override {
    const std::optional<std::string> file = input_.lines.whole();
    if (!file) return std::nullopt;
    std::string_view content = *file;
    Json front_matter = take_front_matter(content, input_.lines);
    HtmlText page = text_of(content);

    Json record = json_object({{"title", nullptr}, {"links", std::move(page.links)}});
    if (!input_.state.kept.empty()) record["fields"] = front_matter;
    for (const auto& item : front_matter.items()) {
      const std::string field = input_.state.names.field(item.key());
      // Not "comments", for one: there it says whether readers may write any.
      const bool is_read =
          is_one_of(field, {"id", "article_id", "title", "tags", "date", "vector", "linked"}) ||
          is_moderation_field(field) || is_attribution_field(field);
      // Which of several authors or urls counts is settled later, by their names.
      const bool keeps_name =
          is_attribution_field(field) && !input_.state.names.given().contains(field);
      if (is_read) record[keeps_name ? item.key() : field] = std::move(item.value());
    }
    // Below front matter with no title, a heading opens a comment.
    if (front_matter.is_null() && !page.title.empty()) record["title"] = page.title;
    if (!page.title.empty() && record["title"] != page.title)
      page.text.insert(0, page.title + "\n\n");
    record[record["title"].is_null() ? "text" : "body"] = std::move(page.text);
    return RawRecord{.value = std::move(record),
                     .markup = Markup::none,
                     .has_our_names = true,
                     .comments_are_apart = true,
                     .untyped = true};
  }

 private:
  HtmlText text_of(std::string_view content) const {
    try {
      if (format_ == InputFormat::html)
        return {RealTags(content, HtmlSource::page).html, HtmlSource::page};
      require<InputError>(content.size() <= longest_markdown,
                          "the Markdown is longer than the limit of 8 MiB");
      const MarkdownAsHtml markdown(content);
      HtmlText page(RealTags(markdown.html, HtmlSource::typed).html, HtmlSource::page);
      page.links += markdown.links;
      return page;
    } catch (const InputError& error) {
      input_.lines.fail(error.diagnostic());
    }
  }

  Input input_;
  InputFormat format_;
};

}  // namespace topiccomment::detail

#endif
