#pragma once

// The comments of one record: the lone one, or a whole thread.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "topiccomment/io/readers/attribution.hpp"
#include "topiccomment/io/readers/exports/site_names.hpp"
#include "topiccomment/io/readers/record_text.hpp"
#include "topiccomment/io/readers/vector_field.hpp"

namespace topiccomment::detail {

/// Makes comments of fields, and sets aside those that their site does not show. Throws InputError.
class CommentGatherer {
 public:
  /// `record_id` names comments that have no id. It and `raw` must outlive this.
  CommentGatherer(const Input& input, const RawRecord& raw, const std::string& record_id)
      : input_(input), raw_(raw), record_id_(record_id) {}

  /// What the user keeps of a comment. Reading our own fields empties them, so this comes first.
  KeptFields::Values kept_fields(Json& object) const {
    KeptFields& kept = input_.state.kept;
    const auto apart = object.find("fields");
    const bool has_apart = apart != object.end();
    KeptFields::Values values;
    if (!raw_.has_our_names || has_apart)
      values = kept.of(raw_.has_our_names ? *apart : object, input_.lines);
    if (raw_.verbatim && has_apart) kept.restore(*apart, values);
    return values;
  }

  /// Completes `comment` and adds it, unless it is skipped. `text` is a bare string, or `field`.
  void add(const Fields& fields, Json* text, const char* field, Comment comment,
           bool never_skipped = false) {
    ++met_;
    const bool has_text = text != nullptr && !text->is_null();
    const bool is_string = has_text && text->is_string();
    SkipReason reason = fields.skip_reason();
    if (reason.empty() && !raw_.verbatim && is_string &&
        is_deletion_notice(trimmed(text->get_ref<const std::string&>())))
      reason = skipped_deleted;
    const auto read_text_and_date = [&] {
      std::string marked =
          is_string ? std::move(text->get_ref<std::string&>()) : fields.text(field);
      comment.text = RecordText(input_.lines, raw_.markup).plain(std::move(marked), &comment.links);
      if (raw_.markup == Markup::none) comment.links = fields.text("links");
      comment.date = fields.date();
    };
    if (never_skipped || (reason.empty() && has_text)) {
      read_text_and_date();
      comment.author = read_author(fields, input_, raw_.verbatim);
      comment.url = read_url(fields, raw_.verbatim);
      if (fields.find("vector"))
        comment.vector = read_vector_field(fields, input_.lines, name_of(comment), raw_.untyped);
      return shown_.push_back(std::move(comment));
    }
    // A missing text may be a fault of the export, and so says nothing about the comment.
    input_.warn(reason.empty() ? skipped_textless : reason);
    if (reason.empty() || !input_.state.options.on_withheld) return;
    try {
      if (comment.id.empty()) read_text_and_date();
      withheld_.push_back(std::move(comment));
    } catch (const InputError&) {  // then no index holds it
    }
  }

  /// Adds each comment of a list, and its replies, as comments on the article `owner`.
  void add_list(Json* list, const std::string& owner) {
    if (list == nullptr || list->is_null()) return;
    if (!list->is_array()) {
      input_.lines.fail(R"("comments" or "replies" must be a list, not )", list->type_name(), "; ",
                        Option{"ReadOptions::fields", "comments", "text"},
                        " reads it as a comment, and ",
                        Option{"ReadOptions::fields", "", "comments"}, " not at all");
    }
    in_list_ = true;
    for (Json& item : *list) {
      if (is_from_reddit(item)) adopt_reddit_names(item, input_.state);
      const Fields fields(item, input_.state.names_in(raw_), input_.lines);
      const std::size_t position = met_ + 1;
      try {
        add_nested(item, fields, owner);
      } catch (const InputError& error) {  // one bad comment should not cost a thread the others
        if (!input_.state.options.on_bad_record) throw;
        met_ = position;
        ++input_.state.bad_nested_comments;
        input_.state.warnings.add("bad comments skipped inside a record",
                                  [&] { return error.diagnostic(); });
      }
      count_shared(owner.size() + (input_.state.options.fill_ids ? record_id_.size() : 0));
      add_replies(fields, owner);
    }
  }

  /// A comment's replies are comments on the same article. Some sites keep only a count there.
  void add_replies(const Fields& comment, const std::string& owner) {
    for (const char* field : {"replies", "comments"}) {
      if (Json* replies = comment.find(field); replies && replies->is_array())
        add_list(replies, owner);
    }
  }

  /// For an article that its site does not show.
  void withhold_all(SkipReason reason) {
    for (Comment& comment : std::exchange(shown_, {})) {
      input_.warn(reason);
      withheld_.push_back(std::move(comment));
    }
  }

  /// Gives each comment the labels of the `record`, tells of the withheld, and returns the others.
  std::vector<Comment> finish(const Fields& record) {
    const auto& on_withheld = input_.state.options.on_withheld;
    share_labels(record, shown_);
    if (on_withheld) {
      if (std::ranges::any_of(withheld_, &std::string::empty, &Comment::id))
        share_labels(record, withheld_);
      std::ranges::for_each(withheld_, std::cref(on_withheld));
    }
    return std::move(shown_);
  }

 private:
  /// How a message names the comment met last.
  std::string name_of(const Comment& comment) const {
    if (!comment.id.empty()) return comment.id;
    return in_list_ ? join(record_id_, '#', met_) : record_id_;
  }

  void add_nested(Json& item, const Fields& fields, const std::string& owner) {
    const std::size_t position = met_ + 1;
    ++input_.state.nested_comments;
    Json* text = item.is_string() || item.is_null() ? &item : fields.find("text");
    if (text == nullptr && fields.skip_reason().empty())
      input_.lines.fail("comment ", position, " has no \"text\"; name it with ",
                        Option{"ReadOptions::fields", "NAME", "text"});
    Comment comment{.article_id = owner, .fields = kept_fields(item)};
    std::tie(comment.id, comment.numeric_id) = fields.id();
    if (comment.id.empty() && input_.state.options.fill_ids)
      comment.id = join(record_id_, '#', position);
    comment.generated = fields.flag("generated");
    comment.tags = fields.tags();
    add(fields, text, "text", std::move(comment));
  }

  void share_labels(const Fields& record, std::vector<Comment>& comments) {
    if (comments.empty()) return;
    const bool generated = record.flag("generated");
    const std::vector<std::string> tags = record.tags();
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

  Input input_;
  const RawRecord& raw_;
  const std::string& record_id_;
  std::vector<Comment> shown_;
  std::vector<Comment> withheld_;
  std::size_t met_ = 0;
  bool in_list_ = false;
  std::size_t shared_bytes_ = 0;
};

}  // namespace topiccomment::detail
