#pragma once

// The forms of record, and how each is made of fields.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/io/readers/fields.hpp"

namespace topiccomment {

/// One line, row or file of input.
struct Record {
  std::string id{};  ///< If it has none, the record's position from 1.
  bool numeric_id = false;
  /// Absent for a lone text, which is then the first entry of `comments`.
  std::optional<Article> article{};
  /// With ReadOptions::fill_ids, one inside an article that has no id gets the record's id, '#' and
  /// its position from 1. CorpusBuilder pairs them with the article.
  std::vector<Comment> comments{};

  /// The record as a query: its article, or else its lone text.
  Article as_article() const {
    return article ? *article : Article{.body = comments.front().text, .id = comments.front().id};
  }

  friend bool operator==(const Record&, const Record&) = default;
};

namespace detail {

/// Makes records of objects. Throws InputError.
class RecordMaker {
 public:
  /// `lines` gives the options and the place, and must outlive it.
  RecordMaker(FieldNames& names, const LineReader& lines) : names_(names), lines_(lines) {}

  Record lone_text(std::string text, const std::string& position) const {
    return {.id = position, .comments = {{filled(position), std::move(text)}}};
  }

  Record make(Json& object, const std::string& position) const {
    const Fields fields(object, names_, lines_);
    const auto [id, numeric] = fields.id();
    const std::string article_id = fields.id("article_id").first;
    Record record{.id = id.empty() ? position : id, .numeric_id = numeric};
    const auto add_own = [&](const char* field, const std::string& own_id,
                             const std::string& owner) {
      record.comments.push_back({own_id.empty() ? filled(position) : own_id,
                                 fields.text(field),
                                 record.numeric_id,
                                 owner,
                                 false,
                                 {},
                                 fields.date()});
    };
    // Beside a text, an empty title does not make an article.
    const auto given = [&](const char* field) {
      return fields.find(field) && !(fields.find(field)->is_null() && fields.find("text"));
    };
    if (given("title") || given("body") || given("comments")) {
      record.article = {fields.text("title"), fields.text("body"), id.empty() ? article_id : id};
      if (record.article->body.empty()) record.article->body = fields.text("text");
      add_nested(fields.find("comments"), record.article->id, record);
    } else if (fields.find("text")) {
      add_own("text", id, article_id);
      add_thread(fields, article_id, record);
    } else if (fields.find("prompt")) {
      record.article = {.body = fields.text("prompt")};
      // So that the responses to one prompt belong together.
      record.article->id = article_id.empty() ? prompt_id(record.article->body) : article_id;
      if (fields.find("response")) add_own("response", id, record.article->id);
      add_nested(fields.find("replies"), record.article->id, record);
    } else {
      lines_.fail(R"(the record has no "title", "body", "text" or "prompt"; name its field for )"
                  "the text with ",
                  Option{"ReadOptions::fields", "NAME", "text"});
    }
    const bool generated = fields.flag("generated");
    const std::vector<std::string> tags = fields.tags();
    for (Comment& comment : record.comments) {
      comment.generated = comment.generated || generated;
      comment.tags.insert(comment.tags.end(), tags.begin(), tags.end());
    }
    return record;
  }

 private:
  std::string filled(const std::string& id) const { return lines_.options().fill_ids ? id : ""; }

  /// A comment's "replies" are comments on the same article. Some sites keep only a count there.
  void add_thread(const Fields& comment, const std::string& owner, Record& record) const {
    if (Json* replies = comment.find("replies"); replies && replies->is_array())
      add_nested(replies, owner, record);
  }

  void add_nested(Json* list, const std::string& owner, Record& record) const {
    if (list == nullptr || list->is_null()) return;
    if (!list->is_array()) {
      lines_.fail(R"("comments" or "replies" must be a list, not )", list->type_name(), "; ",
                  Option{"ReadOptions::fields", "comments", "text"}, " reads it as a comment, and ",
                  Option{"ReadOptions::fields", "", "comments"}, " not at all");
    }
    for (Json& item : *list) {
      const Fields fields(item, names_, lines_);
      const std::size_t position = record.comments.size() + 1;
      if (!item.is_string() && !fields.find("text"))
        lines_.fail("comment ", position, " has no \"text\"; name it with ",
                    Option{"ReadOptions::fields", "NAME", "text"});
      auto [id, numeric] = fields.id();
      record.comments.push_back({id.empty() ? filled(join(record.id, '#', position)) : id,
                                 item.is_string() ? item.get<std::string>() : fields.text("text"),
                                 numeric, owner, fields.flag("generated"), fields.tags(),
                                 fields.date()});
      add_thread(fields, owner, record);
    }
  }

  FieldNames& names_;
  const LineReader& lines_;
};

}  // namespace detail
}  // namespace topiccomment
