#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/io/readers/exports/xml_export.hpp"
#include "topiccomment/text/markup.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// WXR: an RSS feed in which each item is a post, with its comments last. A public post becomes an
/// article that holds its approved comments.
class WordPressExport : public XmlExport {
 public:
  using XmlExport::XmlExport;

  std::string* open(std::string_view path, const XmlAttributes& attributes) override {
    static constexpr std::pair<std::string_view, std::string Post::*> of_post[]{
        {"channel/item/title", &Post::title},
        {"channel/item/encoded", &Post::body},
        {"channel/item/post_id", &Post::id},
        {"channel/item/status", &Post::status},
        {"channel/item/post_parent", &Post::parent},
        {"channel/item/post_type", &Post::type},
        {"channel/item/post_password", &Post::password}};
    const std::size_t line = input().lines.record_line();
    is_wxr_ = is_wxr_ || path == "channel/wxr_version" || path == "channel/item/post_id" ||
              path == "channel/item/comment";
    if (path == "channel/item") post_ = {.line = line};
    if (path == "channel/item/comment") remark_ = {.line = line};
    // Plug-ins list authors as categories too, by their e-mail addresses.
    if (path == "channel/item/category" && attributes["domain"] != "author" &&
        post_.tags.size() <= most_tags)
      return &post_.tags.emplace_back();
    if (is_child(path, "channel/item/comment/")) return open_in_remark(last_name(path));
    if (is_child(path, "channel/item/") && names_url(last_name(path))) return &post_.url;
    // The excerpt is also named "encoded", and comes after the content.
    for (const auto& [element, part] : of_post) {
      if (path == element && (post_.*part).empty()) return &(post_.*part);
    }
    return nullptr;
  }

  void close(std::string_view path) override {
    if (!is_wxr_ && (path == "channel/item" || path.empty())) refuse_xml(input().lines, "rss");
    if (path == "channel/item/category" && !post_.tags.empty()) count(post_.tags.back().size());
    if (path == "channel/item/comment") close_remark();
    if (path == "channel/item") close_post();
  }

 private:
  struct Post {
    std::size_t line = 0;
    std::string title{}, body{}, id{}, status{}, type{}, password{}, parent{}, url{};
    std::vector<std::string> tags{};
    Json comments = Json::array();
    std::size_t bytes = 0;
    bool given = false;  ///< Whether some of its comments have gone ahead.

    /// The rest are menus, templates, contact forms and the like, unless readers comment on them.
    bool is_writing() const { return is_one_of(trimmed(type), {"post", "page", ""}); }
  };

  struct Remark {
    std::size_t line = 0;
    std::map<std::string, std::string, std::less<>> fields{};  ///< By the export's names.

    std::string operator[](std::string_view name) const {
      const auto found = fields.find(name);
      return found == fields.end() ? "" : std::string(trimmed(found->second));
    }
  };

  static bool is_child(std::string_view path, std::string_view parent) {
    return path.starts_with(parent) && path.find('/', parent.size()) == std::string_view::npos;
  }

  /// Whether this element of a post is its url: the link, unless the user has named another.
  bool names_url(std::string_view name) const {
    FieldNames& names = input().state.names;
    return names.given().contains("url") ? names.field(name) == "url" : name == "link";
  }

  std::string* open_in_remark(std::string_view name) {
    const bool is_ours =
        is_one_of(name, {"comment_id", "comment_content", "comment_date", "comment_date_gmt",
                         "comment_approved", "comment_type", "comment_author"});
    return is_ours || is_asked_for(name) ? &remark_.fields[std::string(name)] : nullptr;
  }

  /// An attachment is as public as its post, which must have come before it.
  bool is_public() const {
    const std::string parent(trimmed(post_.parent));
    if (trimmed(post_.status) == "inherit")
      return is_one_of(parent, {"", "0"}) || public_posts_.contains(parent);
    return is_one_of(trimmed(post_.status), {"publish", ""}) && trimmed(post_.password).empty();
  }

  void count(std::size_t bytes) { input().lines.require_within_limit(post_.bytes += bytes); }

  void close_remark() {
    const std::string id = remark_["comment_id"];
    SkipReason reason = skip_reason("approved", remark_["comment_approved"]);
    if (reason.empty() && !is_one_of(remark_["comment_type"], {"", "comment", "review"}))
      reason = skipped_pingback;
    input().lines.set_record_line(remark_.line);
    if (!reason.empty()) return input().withhold(reason, {.id = id});

    // A very long thread comes as several records, so that memory does not follow it.
    constexpr std::size_t full_record = std::size_t{8} << 20;
    if (post_.bytes > full_record && !post_.status.empty()) close_post();
    count(post_.url.size() + 256);
    Json asked;
    for (const auto& [name, value] : remark_.fields) {
      count(value.size());
      if (is_asked_for(name)) asked[name] = trimmed(value);
    }
    const std::string date = remark_["comment_date_gmt"];
    const bool has_date = !date.empty() && !date.starts_with("0000");
    Json comment = json_object({{"id", id},
                                {"text", remark_["comment_content"]},
                                {"date", has_date ? date : remark_["comment_date"]},
                                {"author", without_entities(remark_["comment_author"])}});
    add_asked_for(comment, std::move(asked));
    // The export has no address for a comment, but WordPress gives each this one.
    if (const std::string page(trimmed(post_.url)); !page.empty() && !comment.contains("url"))
      comment["url"] = page + "#comment-" + id;
    post_.comments.push_back(std::move(comment));
  }

  void close_post() {
    Json comments = std::exchange(post_.comments, Json::array());
    post_.bytes = 0;
    input().lines.set_record_line(post_.line);
    const bool shown = is_public();
    if (shown) public_posts_.emplace(trimmed(post_.id));
    if (!shown) {
      if (post_.is_writing() && !post_.given) input().warn(skipped_unapproved);
      input().withhold_article(std::string(trimmed(post_.id)));
      for (const Json& comment : comments)
        input().withhold(skipped_unapproved, {.id = comment["id"]});
    } else if (!comments.empty() || (post_.is_writing() && !post_.given)) {
      Json tags = Json::array();
      for (const std::string& tag : post_.tags) tags.push_back(without_entities(tag));
      add(json_object({{"id", trimmed(post_.id)},
                       {"title", trimmed(post_.title)},
                       {"body", trimmed(post_.body)},
                       {"url", trimmed(post_.url)},
                       {"tags", std::move(tags)},
                       {"comments", std::move(comments)}}),
          post_.line);
    }
    post_.given = true;
  }

  bool is_wxr_ = false;
  std::set<std::string> public_posts_;
  Post post_;
  Remark remark_;
};

}  // namespace topiccomment::detail
