#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/text/document.hpp"
#include "topiccomment/text/tokenizer.hpp"

namespace topiccomment::detail {

/// The same for "Article ID", "articleId" and "article_id".
inline std::string field_spelling(std::string_view name) {
  std::string plain;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (name.substr(i).starts_with("\xc2\xa0")) {
      ++i;
    } else if (c != ' ' && c != '\t' && c != '\n' && c != '_' && c != '-') {
      plain += ascii::lower(c);
    }
  }
  return plain;
}

/// The fields in which a site says that it does not show a record.
inline bool is_moderation_field(std::string_view field) {
  return field == "spam" || field == "deleted" || field == "approved" || field == "status" ||
         field == "type" || field == "hidden";
}

/// Sites have many names for these two, and often give several. Here the most telling come first.
inline constexpr const char* author_names =
    "authorname author commentauthor authordisplayname displayname nickname nick username by user "
    "owner";
inline constexpr const char* url_names = "htmlurl url permalink link canonicalurl";

inline bool is_attribution_field(std::string_view field) {
  return field == "author" || field == "url";
}

/// Whether it is a field of ours that a record can have only once.
inline bool has_one_name(std::string_view field) {
  return !field.empty() && !is_moderation_field(field) && !is_attribution_field(field);
}

/// Settles which of our fields a name in the input stands for.
class FieldNames {
 public:
  using Names = std::map<std::string, std::string>;

  /// `given` is from our name to the input's. Throws ArgumentError for a field that we do not have,
  /// or a name given to two.
  explicit FieldNames(const Names& given) : given_(given) {
    for (const auto& [field, name] : given) {
      if (std::ranges::count(ours, field) == 0) refuse(field);
      if (name.empty()) continue;
      require(by_spelling_.emplace(field_spelling(name), field).second, "two fields are named ",
              name);
      unseen_.emplace(field, name);
    }
    for (const std::string field : ours) {
      if (!given.contains(field)) by_spelling_.emplace(field_spelling(field), field);
    }
    for (const auto& other : other_names) {
      if (given.contains(other.first)) continue;
      split_at_spaces(other.second,
                      [&](std::string_view name) { by_spelling_.emplace(name, other.first); });
    }
  }

  /// For records that a reader has put under our own names. What is left unread stays so.
  FieldNames without_renaming() const {
    Names unread = given_;
    std::erase_if(unread, [](const auto& entry) { return !entry.second.empty(); });
    return FieldNames(unread);
  }

  /// Our name for it, or "" if it is not read.
  std::string field(std::string_view name) {
    const auto found = by_spelling_.find(field_spelling(name));
    if (found == by_spelling_.end()) return {};
    unseen_.erase(found->second);
    return found->second;
  }

  const Names& given() const { return given_; }

  /// The given names that have not come up, each once.
  Names take_unseen() { return std::exchange(unseen_, {}); }

 private:
  static constexpr std::array ours{"id",       "article_id", "title",    "body",    "text",
                                   "comments", "prompt",     "response", "replies", "generated",
                                   "tags",     "date",       "verbatim", "spam",    "deleted",
                                   "approved", "status",     "type",     "hidden",  "links",
                                   "author",   "url",        "vector",   "linked",  "options"};
  /// Each field with its other spellings.
  static constexpr std::array other_names{
      std::pair{"tags", "tag"},
      std::pair{"author", author_names},
      std::pair{"url", url_names},
      std::pair{"spam", "isspam"},
      std::pair{"deleted", "isdeleted deletedat removed isremoved dead"},
      std::pair{"hidden", "ishidden private isprivate pending ispending isminimized draft isdraft"},
      std::pair{"approved", "isapproved commentapproved ispublic published"},
      std::pair{"status", "state visibility moderationstatus"},
      std::pair{"type", "commenttype"}};

  [[noreturn]] static void refuse(const std::string& field) {
    std::string list;
    for (const char* known : ours) list.append(list.empty() ? "" : ", ").append(known);
    throw ArgumentError(join("there is no field '", field, "' to name; the fields are ", list));
  }

  Names given_;
  Names by_spelling_;
  Names unseen_;
};

}  // namespace topiccomment::detail
