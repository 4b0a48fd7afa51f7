#pragma once

// A Markdown or HTML file, with its front matter. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/yaml.hpp"
#include "topiccomment/text/markup/markdown.hpp"

namespace topiccomment::detail {

/// One record: an article or, if it has no title, a lone text, which also serves as a comment.
class PageReader : public Source {
 public:
  /// md4c holds some 30 bytes for each mark or line.
  static constexpr std::size_t longest_markdown = std::size_t{8} << 20;

  PageReader(const Input& input, InputFormat format) : input_(input), format_(format) {}

  std::optional<RawRecord> next() override {
    const std::optional<std::string> file = input_.lines.whole();
    if (!file) return std::nullopt;
    std::string_view content = *file;
    Json record = take_front_matter(content);
    HtmlText page = text_of(content);
    if (!record["title"].is_string() && !page.title.empty()) {
      record["title"] = page.title;
    } else if (format_ == InputFormat::markdown && !page.title.empty() &&
               record["title"] != page.title) {
      page.text.insert(0, page.title + "\n\n");
    }
    record[record["title"].is_string() ? "body" : "text"] = std::move(page.text);
    if (!record["title"].is_string()) record["title"] = nullptr;
    return RawRecord{std::move(record), Markup::none, true, true};
  }

 private:
  HtmlText text_of(std::string_view content) const {
    try {
      if (format_ == InputFormat::html) return page_text(content);
      require<InputError>(content.size() <= longest_markdown,
                          "the Markdown is longer than the limit of 8 MiB");
      return page_text(MarkdownAsHtml(content).html);
    } catch (const InputError& error) {
      input_.lines.fail(error.diagnostic());
    }
  }

  /// YAML between two lines of ---, or TOML between two of +++.
  Json take_front_matter(std::string_view& content) const {
    const std::string_view fence = trimmed(content.substr(0, content.find('\n')));
    const std::size_t end =
        is_one_of(fence, {"---", "+++"}) ? content.find(join('\n', fence)) : std::string_view::npos;
    Json kept = Json::object();
    if (end == std::string_view::npos) return kept;
    const std::string yaml =
        fence == "---" ? std::string(content.substr(0, end)) : toml_title(content.substr(0, end));
    Json all = YamlValues(yaml, input_.lines).next().value_or(Json());
    if (all.is_string()) return kept;  // it is text between two rules
    content.remove_prefix(std::min(content.find('\n', end + 1), content.size()));
    for (const auto& item : all.items()) {
      const std::string field = input_.state.names.field(item.key());
      // Not "comments", for one: there it says whether readers may write any.
      if (is_one_of(field, {"id", "article_id", "title", "tags", "date"}) ||
          is_moderation_field(field))
        kept[field] = std::move(item.value());
    }
    return kept;
  }

  /// The title alone, as YAML, which writes strings in the same way.
  static std::string toml_title(std::string_view toml) {
    toml.remove_prefix(std::min(toml.find("\ntitle"), toml.size()));
    const std::string_view line = toml.substr(0, toml.find('\n', 1));
    const std::size_t equals = line.find('=');
    if (trimmed(line.substr(0, equals)) != "title") return {};
    return join("title: ", line.substr(equals + 1));
  }

  Input input_;
  InputFormat format_;
};

}  // namespace topiccomment::detail

#endif
