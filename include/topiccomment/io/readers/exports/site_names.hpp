#pragma once

// Sites whose records are ordinary but for the names of their fields.

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/format_reader.hpp"

namespace topiccomment::detail {

/// Does nothing if the user has a use for either name, or the record has the field already.
inline bool rename_field(Json& object, const char* name, const char* field, ReadState& state) {
  FieldNames& names = state.names;
  const auto found = object.find(name);
  if (found == object.end() || names.given().contains(field)) return false;
  if (const auto own = object.find(field); own != object.end() && !own->is_null()) return false;
  if (names.given().contains(names.field(name))) return false;
  const bool stays = state.kept.has(name) && names.field(name).empty();
  Json value = stays ? Json(*found) : std::move(*found);
  if (!stays) object.erase(found);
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
inline void adopt_reddit_names(Json& object, ReadState& state) {
  for (const char* name : {"body", "selftext", "title"}) {
    if (object.contains(name)) unescape_reddit_text(object[name]);
  }
  object.erase("approved");  // false for all that no moderator had to look at
  if (!rename_field(object, "selftext", "body", state) && !object.contains("selftext"))
    rename_field(object, "body", "text", state);
  rename_field(object, "created_utc", "date", state);
  rename_field(object, "subreddit", "tags", state);
  auto* link = object.contains("link_id") ? object["link_id"].get_ptr<std::string*>() : nullptr;
  if (link != nullptr && link->starts_with("t3_")) link->erase(0, 3);
  rename_field(object, "link_id", "article_id", state);
  // This name ranks above a submission's own "url", which is the page that it links to.
  const auto* path =
      object.contains("permalink") ? object["permalink"].get_ptr<std::string*>() : nullptr;
  if (path != nullptr)
    object["html_url"] = (path->starts_with('/') ? "https://www.reddit.com" : "") + *path;
}

/// Whether the user has left "url" to us: has neither named another field as it, nor it as another.
inline bool has_usual_url(const ReadState& state) {
  return std::ranges::none_of(state.names.given(), [](const auto& entry) {
    return entry.first == "url" || field_spelling(entry.second) == "url";
  });
}

/// For the files that Staticman and its like write, one a comment, in a folder for each post.
inline void adopt_static_comment_names(Json& object, const std::string& post, ReadState& state) {
  if (!object.is_object()) return;
  if (const auto nested = object.find("comments"); nested != object.end() && nested->is_array()) {
    for (Json& comment : *nested) adopt_static_comment_names(comment, "", state);
    return;
  }
  for (const char* name : {"message", "comment"}) {
    if (rename_field(object, name, "text", state)) object.erase("title");  // it is a subject line
  }
  if (object.contains("title")) return;
  for (const char* name : {"content", "body"}) rename_field(object, name, "text", state);
  for (const char* name : {"slug", "post_id"}) rename_field(object, name, "article_id", state);
  if (!post.empty() && !object.contains("article_id")) object["article_id"] = post;
  // A form that asks for a name means by "url" the writer's own site.
  if (object.contains("name") && has_usual_url(state)) object.erase("url");
  rename_field(object, "name", "author", state);
}

/// For a record that a site's names give away.
inline void adopt_site_names(RawRecord& raw, ReadState& state) {
  if (is_from_reddit(raw.value)) {
    adopt_reddit_names(raw.value, state);
    raw.markup = Markup::markdown;
    raw.comments_are_apart = true;
  }
  if (raw.value.contains("_id") && raw.value.contains("message") && !raw.value.contains("title"))
    adopt_static_comment_names(raw.value, "", state);
}

}  // namespace topiccomment::detail
