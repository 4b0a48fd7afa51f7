#pragma once

// The forms of record, and how each is made of fields.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/io/readers/exports/site_names.hpp"
#include "topiccomment/io/readers/record.hpp"
#include "topiccomment/text/markup.hpp"

namespace topiccomment::detail {

/// Makes one record. Throws InputError.
class RecordMaker {
 public:
  /// `position` is the id of a record that has none. `raw` is used up.
  RecordMaker(const Input& input, RawRecord& raw, const std::string& position)
      : input_(input),
        names_(raw.has_our_names ? input.state.our_names : input.state.names),
        raw_(raw),
        record_{.id = position} {}

  /// Nothing if all of it is skipped.
  std::optional<Record> make() && {
    if (is_from_reddit(raw_.value)) {
      adopt_reddit_names(raw_.value, names_);
      raw_.markup = Markup::markdown;
      raw_.comments_are_apart = true;
    }
    if (raw_.value.contains("_id") && raw_.value.contains("message") &&
        !raw_.value.contains("title"))
      adopt_static_comment_names(raw_.value, "", names_);
    const Fields fields(raw_.value, names_, input_.lines);
    verbatim_ = fields.flag("verbatim");
    const auto [id, numeric] = fields.id();
    const std::string article_id = fields.id("article_id").first;
    const std::string own_id = id.empty() ? filled(record_.id) : id;
    if (!id.empty()) record_.id = id;
    record_.numeric_id = numeric;

    // Beside a text, an empty title does not make an article.
    const auto given = [&](const char* field) {
      return fields.find(field) && !(fields.find(field)->is_null() && fields.find("text"));
    };
    if (given("title") || given("body") || given("comments")) {
      add_article(fields, id.empty() ? article_id : id);
    } else if (fields.find("prompt") && !fields.find("text")) {
      record_.article = {.body = plain(fields.text("prompt"))};
      // So that the responses to one prompt belong together.
      record_.article->id = article_id.empty() ? prompt_id(record_.article->body) : article_id;
      comments_met_ = fields.find("response") ? 1 : 0;
      if (fields.find("response"))
        add_comment(fields, fields.find("response"), "response",
                    {own_id, "", numeric, record_.article->id});
      add_nested(fields.find("replies"), record_.article->id);
    } else {
      add_lone_comment(fields, {own_id, "", numeric, article_id});
    }
    share_labels(fields, record_.comments);
    tell_of_withheld(fields);
    if (!record_.article && record_.comments.empty()) return std::nullopt;
    return std::move(record_);
  }

 private:
  std::string filled(const std::string& id) const {
    return input_.state.options.fill_ids ? id : "";
  }

  void read_text(std::string text, Comment& into) const {
    try {
      if (verbatim_ || raw_.markup == Markup::none) {
        into.text = std::move(text);
      } else {
        into.text = raw_.markup == Markup::markdown ? without_entities(text)
                                                    : plain_text(text, &into.links);
      }
    } catch (const InputError& error) {
      input_.lines.fail(error.diagnostic());
    }
  }

  std::string plain(std::string text) const {
    Comment read;
    read_text(std::move(text), read);
    return std::move(read.text);
  }

  /// A title is seldom HTML, and often about a tag.
  std::string plain_title(std::string title) const {
    const bool has_tags = title.find("</") != std::string::npos;
    return has_tags || verbatim_ || raw_.markup == Markup::none ? plain(std::move(title))
                                                                : without_entities(title);
  }

  /// If it is skipped, its comments go with it.
  void add_article(const Fields& fields, const std::string& id) {
    record_.article = {plain_title(fields.text("title")), plain(fields.text("body")), id};
    record_.surely_article = raw_.comments_are_apart;
    Article& article = *record_.article;
    if (article.body.empty()) article.body = plain(fields.text("text"));
    if (is_deletion_notice(article.body)) article.body.clear();
    if (article.body.empty()) warn_of_unread_body();
    add_nested(fields.find("comments"), id);

    const SkipReason reason = fields.skip_reason();
    if (reason.empty() || input_.state.options.keep_every_record) return;
    input_.warn(reason);
    for (Comment& comment : std::exchange(record_.comments, {})) {
      input_.warn(reason);
      withheld_.push_back(std::move(comment));
    }
    record_.article.reset();
  }

  void add_lone_comment(const Fields& fields, Comment comment) {
    const bool kept = input_.state.options.keep_every_record;
    Json* text = raw_.value.is_string() ? &raw_.value : fields.find("text");
    if (text == nullptr && fields.skip_reason().empty()) fail_without_text();
    if (!fields.find("id")) warn_of_unread_id();
    const std::string owner = comment.article_id;
    ++comments_met_;
    add_comment(fields, text, "text", std::move(comment), kept);
    add_thread(fields, owner);
  }

  /// Gives `comment` its text and date, unless it is skipped. `text` is a bare string, or `field`.
  void add_comment(const Fields& fields, Json* text, const char* field, Comment comment,
                   bool kept = false) {
    SkipReason reason = fields.skip_reason();
    const bool has_text = text != nullptr && !text->is_null();
    if (reason.empty() && !verbatim_ && has_text && text->is_string() &&
        is_deletion_notice(trimmed(text->get_ref<const std::string&>())))
      reason = skipped_deleted;
    const auto complete = [&] {
      read_text(has_text && text->is_string() ? std::move(text->get_ref<std::string&>())
                                              : fields.text(field),
                comment);
      if (verbatim_ || raw_.markup == Markup::none) comment.links = fields.text("links");
      comment.date = fields.date();
    };
    if (kept || (reason.empty() && has_text)) {
      complete();
      return record_.comments.push_back(std::move(comment));
    }
    // A missing text may be a fault of the export, and so says nothing about the comment.
    input_.warn(reason.empty() ? skipped_textless : reason);
    if (reason.empty() || !input_.state.options.on_withheld) return;
    try {
      if (comment.id.empty()) complete();
      withheld_.push_back(std::move(comment));
    } catch (const InputError&) {  // then no index holds it
    }
  }

  void tell_of_withheld(const Fields& fields) {
    if (!input_.state.options.on_withheld) return;
    if (std::ranges::any_of(withheld_, &std::string::empty, &Comment::id))
      share_labels(fields, withheld_);
    for (const Comment& comment : withheld_) input_.state.options.on_withheld(comment);
  }

  /// A comment's replies are comments on the same article. Some sites keep only a count there.
  void add_thread(const Fields& comment, const std::string& owner) {
    for (const char* field : {"replies", "comments"}) {
      if (Json* replies = comment.find(field); replies && replies->is_array())
        add_nested(replies, owner);
    }
  }

  void add_nested(Json* list, const std::string& owner) {
    if (list == nullptr || list->is_null()) return;
    if (!list->is_array()) {
      input_.lines.fail(R"("comments" or "replies" must be a list, not )", list->type_name(), "; ",
                        Option{"ReadOptions::fields", "comments", "text"},
                        " reads it as a comment, and ",
                        Option{"ReadOptions::fields", "", "comments"}, " not at all");
    }
    for (Json& item : *list) {
      if (is_from_reddit(item)) adopt_reddit_names(item, names_);
      const Fields fields(item, names_, input_.lines);
      try {
        add_nested_comment(item, fields, owner);
      } catch (const InputError& error) {  // one bad comment should not cost a thread the others
        if (!input_.state.options.on_bad_record) throw;
        ++input_.state.bad_nested_comments;
        input_.state.warnings.add("bad comments skipped inside a record",
                                  [&] { return error.diagnostic(); });
      }
      count_shared(owner.size() + filled(record_.id).size());
      add_thread(fields, owner);
    }
  }

  void add_nested_comment(Json& item, const Fields& fields, const std::string& owner) {
    const std::size_t position = ++comments_met_;
    ++input_.state.nested_comments;
    Json* text = item.is_string() || item.is_null() ? &item : fields.find("text");
    if (text == nullptr && fields.skip_reason().empty())
      input_.lines.fail("comment ", position, " has no \"text\"; name it with ",
                        Option{"ReadOptions::fields", "NAME", "text"});
    auto [id, numeric] = fields.id();
    if (id.empty() && input_.state.options.fill_ids) id = join(record_.id, '#', position);
    add_comment(fields, text, "text",
                {id, "", numeric, owner, fields.flag("generated"), fields.tags()});
  }

  void share_labels(const Fields& fields, std::vector<Comment>& comments) {
    if (comments.empty()) return;
    const bool generated = fields.flag("generated");
    const std::vector<std::string> tags = fields.tags();
    for (const std::string& tag : tags)
      count_shared((sizeof(std::string) + tag.size()) * comments.size());
    for (Comment& comment : comments) {
      comment.generated = comment.generated || generated;
      comment.tags.insert(comment.tags.end(), tags.begin(), tags.end());
    }
  }

  /// What an article passes on to each comment grows as a product, and so needs a limit of its own.
  void count_shared(std::size_t bytes) {
    if ((shared_bytes_ += bytes) <= LineReader::longest_record) return;
    input_.lines.fail(
        "the record's tags and id, once for each of its comments, pass the limit of 64 MiB");
  }

  [[noreturn]] void fail_without_text() const {
    constexpr const char* cause = R"(the record has no "title", "body", "text" or "prompt"; )";
    for (const auto& item : raw_.value.items()) {
      if (item.value().is_array() && !item.value().empty() && item.value().front().is_object())
        input_.lines.fail(cause, "if its list holds the comments, pass ",
                          Option{"ReadOptions::fields", item.key(), "comments"});
    }
    input_.lines.fail(cause, "name its field for the text with ",
                      Option{"ReadOptions::fields", "NAME", "text"});
  }

  /// With made-up ids in place of a site's own, `remove` would not find its comments.
  void warn_of_unread_id() const {
    if (!raw_.value.is_object() || raw_.has_our_names) return;
    for (const auto& item : raw_.value.items()) {
      if (!ascii_lower(item.key()).ends_with("id") || !names_.field(item.key()).empty()) continue;
      return input_.warn("comments with no \"id\"", "; if they are known by their ", item.key(),
                         ", pass ", Option{"ReadOptions::fields", item.key(), "id"});
    }
  }

  /// A title alone is a fair article, but beside a longer text it is more likely a slip.
  void warn_of_unread_body() const {
    if (raw_.comments_are_apart) return;
    for (const auto& item : raw_.value.items()) {
      const auto* text = item.value().get_ptr<const std::string*>();
      if (text == nullptr || text->size() <= record_.article->title.size() ||
          text->find(' ') == std::string::npos || !names_.field(item.key()).empty())
        continue;
      return input_.warn("articles with no \"body\"", "; its \"", item.key(), "\" is not read; ",
                         Option{"ReadOptions::fields", "NAME", "body"}, " reads it");
    }
  }

  Input input_;
  FieldNames& names_;
  RawRecord& raw_;
  Record record_;
  std::vector<Comment> withheld_;
  bool verbatim_ = false;
  std::size_t comments_met_ = 0;
  std::size_t shared_bytes_ = 0;
};

}  // namespace topiccomment::detail
