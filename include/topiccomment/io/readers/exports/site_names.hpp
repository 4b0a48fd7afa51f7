#pragma once

// Sites whose records are ordinary but for the names of their fields.

#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/source.hpp"

namespace topiccomment::detail {

/// Does nothing if the user has a use for either name, or the record has the field already.
inline bool rename_field(Json& object, const char* name, const char* field, FieldNames& names) {
  const auto found = object.find(name);
  if (found == object.end() || names.given().contains(field)) return false;
  if (const auto own = object.find(field); own != object.end() && !own->is_null()) return false;
  if (names.given().contains(names.field(name))) return false;
  Json value = std::move(*found);
  object.erase(found);
  object[field] = std::move(value);
  return true;
}

inline bool is_from_reddit(const Json& object) {
  return object.contains("selftext") || (object.contains("link_id") && object.contains("body"));
}

/// Reddit escapes three characters throughout its Markdown, in code too.
inline void unescape_reddit_text(Json& value) {
  if (!value.is_string()) return;
  std::string text;
  for (std::string_view rest = value.get_ref<const std::string&>(); !rest.empty();) {
    std::pair<std::string_view, char> next{rest.substr(0, 1), rest.front()};
    for (const auto& escape : {std::pair{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}}) {
      if (rest.starts_with(escape.first)) next = escape;
    }
    text += next.second;
    rest.remove_prefix(next.first.size());
  }
  value = std::move(text);
}

/// A submission becomes an article, and a comment names it by its id.
inline void adopt_reddit_names(Json& object, FieldNames& names) {
  for (const char* name : {"body", "selftext", "title"}) {
    if (object.contains(name)) unescape_reddit_text(object[name]);
  }
  object.erase("approved");  // false for all that no moderator had to look at
  if (!rename_field(object, "selftext", "body", names) && !object.contains("selftext"))
    rename_field(object, "body", "text", names);
  rename_field(object, "created_utc", "date", names);
  rename_field(object, "subreddit", "tags", names);
  auto* link = object.contains("link_id") ? object["link_id"].get_ptr<std::string*>() : nullptr;
  if (link != nullptr && link->starts_with("t3_")) link->erase(0, 3);
  rename_field(object, "link_id", "article_id", names);
}

/// For the files that Staticman and its like write, one a comment, in a folder for each post.
inline void adopt_static_comment_names(Json& object, const std::string& post, FieldNames& names) {
  if (!object.is_object()) return;
  if (const auto nested = object.find("comments"); nested != object.end() && nested->is_array()) {
    for (Json& comment : *nested) adopt_static_comment_names(comment, "", names);
    return;
  }
  for (const char* name : {"message", "comment"}) {
    if (rename_field(object, name, "text", names)) object.erase("title");  // it is a subject line
  }
  if (object.contains("title")) return;
  for (const char* name : {"content", "body"}) rename_field(object, name, "text", names);
  for (const char* name : {"slug", "post_id"}) rename_field(object, name, "article_id", names);
  if (!post.empty() && !object.contains("article_id")) object["article_id"] = post;
}

}  // namespace topiccomment::detail
