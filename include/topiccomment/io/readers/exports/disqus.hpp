#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/exports/xml_export.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// All the threads come first, and become articles. Then come the posts, which are comments.
class DisqusExport : public XmlExport {
 public:
  using XmlExport::XmlExport;

  std::string* open(std::string_view path, const XmlAttributes& attributes) override {
    static constexpr std::pair<std::string_view, const char*> fields[]{
        {"thread/title", "title"}, {"thread/message", "body"},      {"thread/isDeleted", "deleted"},
        {"post/message", "text"},  {"post/createdAt", "date"},      {"post/isDeleted", "deleted"},
        {"post/isSpam", "spam"},   {"post/isApproved", "approved"}, {"post/author/name", "author"},
        {"thread/link", "url"}};
    if (path == "thread" || path == "post") {
      record_ = json_object({{"id", attributes["id"]}, {path == "post" ? "text" : "title", ""}});
      asked_ = Json();
      line_ = input().lines.record_line();
    }
    if (path == "post/thread") record_["article_id"] = attributes["id"];
    filling_ = nullptr;
    for (const auto& [element, field] : fields) {
      if (path == element) filling_ = field;
    }
    if (filling_ != nullptr) return (record_[filling_] = "").get_ptr<std::string*>();
    // Asking for the text of <author> would hide the elements inside it.
    const bool is_field = path.find('/') != std::string_view::npos && !path.ends_with("/author");
    if (!is_field || !is_asked_for(last_name(path))) return nullptr;
    return (asked_[std::string(last_name(path))] = "").get_ptr<std::string*>();
  }

  void close(std::string_view path) override {
    if (const char* field = std::exchange(filling_, nullptr);
        field && is_asked_for(last_name(path)))
      asked_[std::string(last_name(path))] = record_[field];
    if (path != "thread" && path != "post") return;
    for (Json& value : record_) {
      if (value.is_string()) value = std::string(trimmed(value.get_ref<const std::string&>()));
    }
    const auto* deleted = record_["deleted"].get_ptr<const std::string*>();
    if (path == "thread" && deleted && means_yes(ascii_lower(*deleted)) &&
        record_["id"].is_string())
      deleted_threads_.insert(record_["id"].get<std::string>());
    const auto* thread = record_["article_id"].get_ptr<const std::string*>();
    if (thread != nullptr && deleted_threads_.contains(*thread)) record_["deleted"] = true;
    add_asked_for(record_, std::move(asked_));
    add(std::move(record_), line_);
  }

 private:
  Json record_;
  Json asked_;
  const char* filling_ = nullptr;  ///< The field of ours that the open element fills, if any.
  std::size_t line_ = 0;
  std::set<std::string> deleted_threads_;
};

}  // namespace topiccomment::detail
