#pragma once

// The forms of record, and how each is made of fields.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/io/readers/comment_gatherer.hpp"
#include "topiccomment/io/readers/field_hints.hpp"
#include "topiccomment/io/readers/record.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// Makes one record. Throws InputError.
class RecordMaker {
 public:
  /// `position` is the id of a record that has none. `raw` is used up.
  RecordMaker(const Input& input, RawRecord& raw, const std::string& position)
      : input_(input), raw_(raw), record_{.id = position}, comments_(input, raw, record_.id) {}

  /// Nothing if all of it is skipped.
  std::optional<Record> make() && {
    adopt_site_names(raw_, input_.state);
    Fields fields(raw_.value, input_.state.names_in(raw_), input_.lines);
    raw_.verbatim = fields.flag("verbatim");
    if (raw_.verbatim) raw_.markup = Markup::none;

    const Json* asked = options().keep_every_record ? fields.find("options") : nullptr;
    if (asked != nullptr && !asked->is_null()) record_.options = dumped(*asked);

    // Beside a text, an empty title does not make an article.
    const auto given = [&](const char* field) {
      return fields.find(field) && !(fields.find(field)->is_null() && fields.find("text"));
    };
    if (given("title") || given("body") || given("comments")) {
      add_article(fields);
    } else if (fields.find("prompt") && !fields.find("text")) {
      add_turn(fields);
    } else {
      add_lone_comment(fields);
    }
    record_.comments = comments_.finish(fields);
    if (!record_.article && record_.comments.empty()) return std::nullopt;
    return std::move(record_);
  }

 private:
  const ReadOptions& options() const { return input_.state.options; }
  RecordText text() const { return {input_.lines, raw_.markup}; }

  /// Returns the record's own id, or "".
  std::string read_id(const Fields& fields) {
    auto [id, numeric] = fields.id();
    if (!id.empty()) record_.id = id;
    record_.numeric_id = numeric;
    return id;
  }

  /// For a record that is itself a comment.
  Comment begin_comment(const Fields& fields) {
    Comment comment{.fields = comments_.kept_fields(raw_.value)};
    comment.id = read_id(fields);
    if (options().fill_ids) comment.id = record_.id;
    comment.numeric_id = record_.numeric_id;
    comment.article_id = fields.id("article_id").first;
    return comment;
  }

  /// If it is skipped, its comments go with it.
  void add_article(Fields& fields) {
    const SkipReason reason = options().keep_every_record ? "" : fields.skip_reason();
    Json* nested = fields.find("comments");
    const bool has_list = nested != nullptr && nested->is_array();
    const bool has_comments = has_list && !nested->empty();

    Article article = read_article(fields);
    const bool is_erased = !raw_.verbatim && is_deletion_notice(article.body);
    if (is_erased) article.body.clear();
    if (article.body.empty()) warn_of_unread_body(raw_, article.title, input_);
    if (reason.empty()) article.vector = read_article_vector(fields, has_comments);
    const bool has_text = !article.title.empty() || !article.body.empty();
    if (article.id.empty() && has_comments && has_text && options().name_article)
      article.id = options().name_article(article);
    comments_.add_list(nested, article.id);
    record_.surely_article = raw_.comments_are_apart || raw_.verbatim || has_list;
    const std::string answered = record_.surely_article ? "" : fields.id("article_id").first;
    record_.names_another = !answered.empty() && answered != article.id;
    // Posts and comments often share their numbers, so a doubtful record must not take out a post.
    const bool is_believed =
        record_.surely_article || (!article.title.empty() && !record_.names_another);
    if (is_believed && (is_erased || !reason.empty())) input_.withhold_article(article.id);
    if (!reason.empty()) {
      input_.warn(reason);
      return comments_.withhold_all(reason);
    }
    record_.article = std::move(article);
  }

  Article read_article(const Fields& fields) {
    Article article{.id = read_id(fields)};
    if (article.id.empty()) article.id = fields.id("article_id").first;
    article.title = text().plain_title(fields.text("title"));
    article.body = text().plain(fields.text("body"));
    if (article.body.empty()) article.body = text().plain(fields.text("text"));
    article.url = read_url(fields, raw_.verbatim);
    article.linked = fields.ids("linked");
    return article;
  }

  /// Where bad records are skipped, a bad vector should not cost an article its comments.
  std::vector<float> read_article_vector(const Fields& fields, bool has_comments) const {
    try {
      return read_vector_field(fields, input_.lines, record_.id, raw_.untyped);
    } catch (const InputError& error) {
      if (!has_comments || !options().on_bad_record || options().keep_every_record) throw;
      input_.state.warnings.add("articles read without their bad vector",
                                [&] { return error.diagnostic(); });
      return {};
    }
  }

  /// A turn's vector is its prompt's, and its author and url are its response's.
  void add_turn(Fields& fields) {
    Comment response = begin_comment(fields);
    Article& prompt = record_.article.emplace();
    prompt.body = text().plain(fields.text("prompt"));
    // So that the responses to one prompt belong together.
    if (response.article_id.empty()) response.article_id = prompt_id(prompt.body);
    prompt.id = response.article_id;
    prompt.vector = read_article_vector(fields, true);
    fields.drop("vector");
    if (Json* said = fields.find("response"))
      comments_.add(fields, said, "response", std::move(response));
    comments_.add_list(fields.find("replies"), prompt.id);
  }

  void add_lone_comment(const Fields& fields) {
    Comment comment = begin_comment(fields);
    Json* said = raw_.value.is_string() ? &raw_.value : fields.find("text");
    if (said == nullptr && fields.skip_reason().empty())
      fail_without_text(raw_.value, input_.lines);
    if (!fields.find("id")) warn_of_unread_id(raw_, input_);
    const std::string owner = comment.article_id;
    comments_.add(fields, said, "text", std::move(comment), options().keep_every_record);
    comments_.add_replies(fields, owner);
  }

  Input input_;
  RawRecord& raw_;
  Record record_;
  CommentGatherer comments_;
};

}  // namespace topiccomment::detail
