#pragma once

// How sites say that they do not show a record.

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "topiccomment/io/readers/field_names.hpp"

namespace topiccomment::detail {

/// Each is also the name of its warning. Empty for a record that is shown.
using SkipReason = std::string_view;

inline constexpr SkipReason skipped_spam = "skipped as spam";
inline constexpr SkipReason skipped_deleted = "skipped as deleted";
inline constexpr SkipReason skipped_unapproved = "skipped as unapproved or private";
inline constexpr SkipReason skipped_pingback = "skipped as a pingback or a site's own note";
inline constexpr SkipReason skipped_textless = "skipped for having no text";

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// These take a word in lower case.
inline bool means_yes(std::string_view word) {
  return is_one_of(word, {"true", "yes", "1", "1.0", "t", "y"});
}
inline bool means_no(std::string_view word) {
  return is_one_of(word, {"false", "no", "0", "0.0", "f", "n"});
}

/// What a moderation field says by `value`, in any spelling. One that we do not know says nothing.
inline SkipReason skip_reason(std::string_view field, std::string_view value) {
  const std::string word = field_spelling(value);
  if (field == "type") {
    return is_one_of(word, {"pingback", "trackback", "ordernote", "webhookdelivery", "actionlog"})
               ? skipped_pingback
               : "";
  }
  if (field == "spam") return means_yes(word) ? skipped_spam : "";
  if (field == "hidden") return means_yes(word) ? skipped_unapproved : "";
  if (field == "deleted") {
    const bool is_moment = word.size() >= 8 && !word.starts_with("000") &&
                           word.find_first_of("123456789") != std::string_view::npos;
    return means_yes(word) || is_moment ? skipped_deleted : "";
  }
  if (is_one_of(word, {"spam", "likelyspam"})) return skipped_spam;
  if (is_one_of(word, {"deleted", "removed", "trash", "trashed", "posttrashed"}))
    return skipped_deleted;
  const bool waits = is_one_of(word, {"unapproved",  "pending",    "pendingreview",
                                      "hold",        "held",       "heldforreview",
                                      "waiting",     "moderation", "awaitingmoderation",
                                      "premod",      "flagged",    "rejected",
                                      "declined",    "blocked",    "hidden",
                                      "private",     "direct",     "draft",
                                      "unpublished", "future",     "scheduled"});
  return waits || (field == "approved" && means_no(word)) ? skipped_unapproved : "";
}

/// What sites leave in place of a comment.
inline bool is_deletion_notice(std::string_view text) {
  return is_one_of(text, {"[deleted]", "[removed]", "[dead]", "[flagged]", "[deleted by user]"}) ||
         text.starts_with("[ Removed by Reddit");
}

}  // namespace topiccomment::detail
