#pragma once

// What to say of a record whose fields seem to have other names than ours.

#include <string>

#include "topiccomment/io/readers/format_reader.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

[[noreturn]] inline void fail_without_text(const Json& record, const LineReader& lines) {
  constexpr const char* cause = R"(the record has no "title", "body", "text" or "prompt"; )";
  for (const auto& item : record.items()) {
    if (item.value().is_array() && !item.value().empty() && item.value().front().is_object())
      lines.fail(cause, "if its list holds the comments, pass ",
                 Option{"ReadOptions::fields", item.key(), "comments"});
  }
  lines.fail(cause, "name its field for the text with ",
             Option{"ReadOptions::fields", "NAME", "text"});
}

/// With made-up ids in place of a site's own, `remove` would not find its comments.
inline void warn_of_unread_id(const RawRecord& raw, const Input& input) {
  if (!raw.value.is_object() || raw.has_our_names) return;
  for (const auto& item : raw.value.items()) {
    if (!ascii_lower(item.key()).ends_with("id") || !input.state.names.field(item.key()).empty())
      continue;
    return input.warn("comments with no \"id\"", "; if they are known by their ", item.key(),
                      ", pass ", Option{"ReadOptions::fields", item.key(), "id"});
  }
}

/// A title alone is a fair article, but beside a longer text it is more likely a slip.
inline void warn_of_unread_body(const RawRecord& raw, const std::string& title,
                                const Input& input) {
  if (raw.comments_are_apart) return;
  for (const auto& item : raw.value.items()) {
    const auto* text = item.value().get_ptr<const std::string*>();
    if (text == nullptr || text->size() <= title.size() || text->find(' ') == std::string::npos ||
        !input.state.names.field(item.key()).empty())
      continue;
    return input.warn("articles with no \"body\"", "; its \"", item.key(), "\" is not read; ",
                      Option{"ReadOptions::fields", "NAME", "body"}, " reads it");
  }
}

}  // namespace topiccomment::detail
