#pragma once

// A comment on an answer has that answer's number as its article_id, so it has no source.

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/exports/xml_export.hpp"

namespace topiccomment::detail {

/// Posts.xml and Comments.xml of a dump, where each record is the attributes of a <row>. Questions
/// become articles; answers and comments become comments.
class StackExchangeExport : public XmlExport {
 public:
  StackExchangeExport(const Input& input, std::string_view root) : XmlExport(input), root_(root) {}

  std::string* open(std::string_view path, const XmlAttributes& row) override {
    const Json id = row["Id"];
    const Json type = row["PostTypeId"];
    if (path != "row" || id.is_null() || (root_ == "posts" ? type : row["PostId"]).is_null())
      refuse_xml(input().lines, root_);
    const std::size_t line = input().lines.record_line();
    Json record =
        json_object({{"id", id}, {"date", row["CreationDate"]}, {"deleted", row["DeletionDate"]}});
    record["author"] = row[root_ == "posts" ? "OwnerDisplayName" : "UserDisplayName"];
    add_asked_for(record, asked_for(row));
    if (root_ == "comments") {
      set_fields(record, {{"text", row["Text"]}, {"article_id", row["PostId"]}});
      add(std::move(record), line, Markup::markdown);
    } else if (type == "1") {
      set_fields(record, {{"title", row["Title"]}, {"body", row["Body"]}, {"tags", row["Tags"]}});
      add(std::move(record), line);
    } else if (type == "2") {
      // Posts and comments are numbered apart, and may share an index.
      set_fields(record, {{"id", "answer-" + id.get<std::string>()},
                          {"text", row["Body"]},
                          {"article_id", row["ParentId"]}});
      add(std::move(record), line);
    } else {
      input().warn(skipped_pingback);
    }
    return nullptr;
  }

 private:
  /// "OwnerUserId" of a post also goes by a comment's "UserId", so that one name serves a dump.
  Json asked_for(const XmlAttributes& row) const {
    Json asked;
    row.for_each([&](std::string_view name, const char* value) {
      if (name == "OwnerUserId" && is_asked_for("UserId")) asked["UserId"] = value;
      if (is_asked_for(name)) asked[std::string(name)] = value;
    });
    return asked;
  }

  std::string root_;
};

}  // namespace topiccomment::detail
