#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/option_table.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment {

enum class InputFormat {
  automatic,  ///< By the name's ending; failing that, by how the first line starts.
  jsonl,
  text,      ///< One document a line.
  csv,       ///< With a header, whose separator is a comma, semicolon, tab or bar.
  document,  ///< The whole input is one text.
  json,      ///< Arrays of records, or records that span lines.
  xml,       ///< An export of WordPress, Disqus or Stack Exchange.
  yaml,
  markdown,  ///< One article, with or without front matter.
  html,      ///< The same.
};

inline constexpr Names<InputFormat, 11> input_format_names{{{"auto", InputFormat::automatic},
                                                            {"jsonl", InputFormat::jsonl},
                                                            {"text", InputFormat::text},
                                                            {"csv", InputFormat::csv},
                                                            {"tsv", InputFormat::csv},
                                                            {"json", InputFormat::json},
                                                            {"xml", InputFormat::xml},
                                                            {"yaml", InputFormat::yaml},
                                                            {"markdown", InputFormat::markdown},
                                                            {"html", InputFormat::html},
                                                            {"document", InputFormat::document}}};

struct ReadOptions {
  InputFormat format = InputFormat::automatic;
  std::string encoding = "UTF-8";  ///< Any that iconv knows. It is never guessed.
  /// From our name for a field to the input's, as in {"text", "message"} or, for a nested one,
  /// {"text", "content.rendered"}. "" leaves one unread.
  std::map<std::string, std::string> fields{};
  std::string date_format{};  ///< For strptime.
  bool quotes = true;
  /// Whether a comment with no id gets one from its position. Not for an index, where it could meet
  /// a real one.
  bool fill_ids = false;
  /// For a caller that answers each record in turn: one marked as spam or deleted, or with a null
  /// text, is then not skipped. Comments inside an article still are.
  bool keep_every_record = false;

  /// Told at the end, once for each kind, of what was skipped and of what seems a slip.
  std::function<void(const Diagnostic&)> on_warning{};
  /// If set, a bad record is passed to this and skipped.
  std::function<void(const InputError&)> on_bad_record{};
  /// Told of each comment that is skipped as spam, unapproved or deleted, with enough of it to find
  /// it in an index: its id, or else what `checksum_id` reads.
  std::function<void(const Comment&)> on_withheld{};
  /// The same for the id of an article, and of one whose body is now a notice of its deletion.
  std::function<void(const std::string& id)> on_withheld_article{};
  /// Called before the reader may wait for more input, so that a server can answer what it has.
  std::function<void()> on_wait{};
  std::function<void(std::size_t bytes)> on_read{};

  /// More fields of each comment, for Comment::fields: "likes", a nested one such as "user.karma",
  /// or "votes=score" for one under a new name. None may have a reserved name.
  std::vector<std::string> keep{};
  /// Gives an id to an article that has comments inside it but no id, before they take that as
  /// their article_id. For an index, pass `checksum_id`.
  std::function<std::string(const Article&)> name_article{};
};

template <MaybeConst<ReadOptions> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(options.format, {"ReadOptions::format", "How to read the input", {}, "input-format"},
         input_format_names);
  option(options.encoding,
         {"ReadOptions::encoding", "The input's encoding, such as GBK or UTF-16"});
  option(options.fields, {"ReadOptions::fields",
                          "The input's own name for a field, such as text=message",
                          {},
                          "field"});
  option(options.quotes,
         {"ReadOptions::quotes", "Let a table's fields be quoted", {}, "no-quotes"});
  option(options.date_format,
         {"ReadOptions::date_format", "How the input writes dates, such as %d/%m/%Y"});
  option(options.keep,
         {"ReadOptions::keep", "More fields to keep with each comment; NEW=NAME renames one"});
}

namespace detail {

/// Bad input that leaves it unclear where the next record starts, and so cannot be skipped.
struct Unreadable : InputError {
  using InputError::InputError;
};

inline constexpr const char* without_readers =
    "this program was built without topiccomment::readers, so it reads only JSON and plain text";

}  // namespace detail
}  // namespace topiccomment
