#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/exports/xml_export.hpp"

namespace topiccomment::detail {

/// All the threads come first, and become articles. Then come the posts, which are comments.
class DisqusExport : public XmlExport {
 public:
  using XmlExport::XmlExport;

  std::string* open(std::string_view path, const XmlAttributes& attributes) override {
    static const std::map<std::string_view, const char*> fields{
        {"thread/title", "title"}, {"thread/message", "body"},     {"thread/isDeleted", "deleted"},
        {"post/message", "text"},  {"post/createdAt", "date"},     {"post/isDeleted", "deleted"},
        {"post/isSpam", "spam"},   {"post/isApproved", "approved"}};
    if (path == "thread" || path == "post") {
      record_ = {{"id", attributes["id"]}, {path == "post" ? "text" : "title", ""}};
      line_ = input().lines.record_line();
    }
    if (path == "post/thread") record_["article_id"] = attributes["id"];
    const auto field = fields.find(path);
    return field == fields.end() ? nullptr : (record_[field->second] = "").get_ptr<std::string*>();
  }

  void close(std::string_view path) override {
    if (path != "thread" && path != "post") return;
    for (Json& value : record_) {
      if (value.is_string()) value = std::string(trimmed(value.get_ref<const std::string&>()));
    }
    if (path == "thread" && record_["deleted"] == "true" && record_["id"].is_string())
      deleted_threads_.insert(record_["id"]);
    if (deleted_threads_.contains(record_["article_id"])) record_["deleted"] = true;
    add(std::move(record_), line_);
  }

 private:
  Json record_;
  std::size_t line_ = 0;
  std::set<Json> deleted_threads_;
};

}  // namespace topiccomment::detail
