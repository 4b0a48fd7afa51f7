#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/io/readers/exports/xml_export.hpp"
#include "topiccomment/text/markup.hpp"

namespace topiccomment::detail {

/// WXR: an RSS feed in which each item is a post, with its comments last. A public post becomes an
/// article that holds its approved comments.
class WordPressExport : public XmlExport {
 public:
  using XmlExport::XmlExport;

  std::string* open(std::string_view path, const XmlAttributes& attributes) override {
    static const std::map<std::string_view, std::string Post::*> of_post{
        {"channel/item/title", &Post::title},
        {"channel/item/encoded", &Post::body},
        {"channel/item/post_id", &Post::id},
        {"channel/item/status", &Post::status},
        {"channel/item/post_parent", &Post::parent},
        {"channel/item/post_type", &Post::type},
        {"channel/item/post_password", &Post::password}};
    static const std::map<std::string_view, std::string Remark::*> of_remark{
        {"channel/item/comment/comment_id", &Remark::id},
        {"channel/item/comment/comment_content", &Remark::text},
        {"channel/item/comment/comment_date", &Remark::local_date},
        {"channel/item/comment/comment_date_gmt", &Remark::date},
        {"channel/item/comment/comment_approved", &Remark::approved},
        {"channel/item/comment/comment_type", &Remark::type}};
    const std::size_t line = input().lines.record_line();
    is_wxr_ = is_wxr_ || path == "channel/wxr_version" || path == "channel/item/post_id" ||
              path == "channel/item/comment";
    if (path == "channel/item") post_ = {.line = line};
    if (path == "channel/item/comment") remark_ = {.line = line};
    // Plug-ins list authors as categories too, by their e-mail addresses.
    if (path == "channel/item/category" && attributes["domain"] != "author" &&
        post_.tags.size() <= most_tags)
      return &post_.tags.emplace_back();
    if (const auto part = of_remark.find(path); part != of_remark.end())
      return &(remark_.*part->second);
    // The excerpt is also named "encoded", and comes after the content.
    const auto part = of_post.find(path);
    return part != of_post.end() && (post_.*part->second).empty() ? &(post_.*part->second)
                                                                  : nullptr;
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
    std::string title{}, body{}, id{}, status{}, type{}, password{}, parent{};
    std::vector<std::string> tags{};
    Json comments = Json::array();
    std::size_t bytes = 0;
    bool given = false;  ///< Whether some of its comments have gone ahead.

    /// The rest are menus, templates, contact forms and the like, unless readers comment on them.
    bool is_writing() const { return is_one_of(trimmed(type), {"post", "page", ""}); }
  };

  struct Remark {
    std::size_t line = 0;
    std::string id{}, text{}, local_date{}, date{}, approved{}, type{};
  };

  /// An attachment is as public as its post, which must have come before it.
  bool is_public() const {
    const std::string parent(trimmed(post_.parent));
    if (trimmed(post_.status) == "inherit")
      return is_one_of(parent, {"", "0"}) || public_posts_.contains(parent);
    return is_one_of(trimmed(post_.status), {"publish", ""}) && trimmed(post_.password).empty();
  }

  void count(std::size_t bytes) { input().lines.require_within_limit(post_.bytes += bytes); }

  void close_remark() {
    const std::string id(trimmed(remark_.id));
    SkipReason reason = skip_reason("approved", trimmed(remark_.approved));
    if (reason.empty() && !is_one_of(trimmed(remark_.type), {"", "comment", "review"}))
      reason = skipped_pingback;
    input().lines.set_record_line(remark_.line);
    if (!reason.empty()) return input().withhold(reason, {.id = id});

    // A very long thread comes as several records, so that memory does not follow it.
    constexpr std::size_t full_record = std::size_t{8} << 20;
    if (post_.bytes > full_record && !post_.status.empty()) close_post();
    const bool has_date = !trimmed(remark_.date).empty() && !remark_.date.starts_with("0000");
    count(remark_.text.size() + id.size() + remark_.date.size() + remark_.local_date.size() + 256);
    post_.comments.push_back({{"id", id},
                              {"text", trimmed(remark_.text)},
                              {"date", has_date ? remark_.date : remark_.local_date}});
  }

  void close_post() {
    Json comments = std::exchange(post_.comments, Json::array());
    post_.bytes = 0;
    input().lines.set_record_line(post_.line);
    const bool shown = is_public();
    if (shown) public_posts_.emplace(trimmed(post_.id));
    if (!shown) {
      if (post_.is_writing() && !post_.given) input().warn(skipped_unapproved);
      for (const Json& comment : comments)
        input().withhold(skipped_unapproved, {.id = comment["id"]});
    } else if (!comments.empty() || (post_.is_writing() && !post_.given)) {
      Json tags = Json::array();
      for (const std::string& tag : post_.tags) tags.push_back(without_entities(tag));
      add({{"id", trimmed(post_.id)},
           {"title", trimmed(post_.title)},
           {"body", trimmed(post_.body)},
           {"tags", std::move(tags)},
           {"comments", std::move(comments)}},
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
