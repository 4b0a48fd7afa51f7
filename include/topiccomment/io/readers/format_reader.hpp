#pragma once

// What the readers of all formats share. Each gives its records as JSON values, from which one
// RecordMaker makes articles and comments.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/fields.hpp"
#include "topiccomment/io/readers/kept_fields.hpp"
#include "topiccomment/io/readers/warnings.hpp"

namespace topiccomment::detail {

enum class Markup {
  unknown,   ///< It may be HTML.
  markdown,  ///< A tag is text.
  none,
};

struct RawRecord {
  Json value;  ///< An object, or a string for a lone text.
  Markup markup = Markup::unknown;
  /// Its reader has renamed the fields, and put any that the user may keep under "fields".
  bool has_our_names = false;
  bool comments_are_apart = false;  ///< Of an article: its format keeps them elsewhere.
  bool untyped = false;             ///< Its numbers come as text.
  bool verbatim = false;            ///< It says that an index has exported it.
};

/// What runs on from one file to the next.
struct ReadState {
  explicit ReadState(ReadOptions given)
      : options(std::move(given)),
        names(options.fields),
        our_names(names.without_renaming()),
        kept(options.keep) {}

  FieldNames& names_in(const RawRecord& raw) { return raw.has_our_names ? our_names : names; }

  /// Gives the warnings.
  void finish() {
    if (!options.on_warning) return;
    warnings.tell(options.on_warning);
    for (const auto& [field, name] : names.take_unseen())
      options.on_warning(compose("no record has \"", name, "\", the name given for ", field));
    for (const auto& unseen : kept.take_unseen())
      options.on_warning(compose("no comment has \"", unseen.second, "\", which was to be kept"));
  }

  ReadOptions options;
  FieldNames names;
  FieldNames our_names;
  KeptFields kept;
  Warnings warnings;
  std::size_t records = 0;
  std::size_t nested_comments = 0;
  std::size_t bad_nested_comments = 0;
};

/// One file as it is being read.
struct Input {
  template <Printable... Parts>
  void warn(std::string_view kind, const Parts&... advice) const {
    state.warnings.add(kind, [&] { return compose(lines.place(), advice...); });
  }

  /// Counts a comment that its site does not show.
  void withhold(SkipReason reason, const Comment& comment) const {
    warn(reason);
    if (state.options.on_withheld) state.options.on_withheld(comment);
  }

  void withhold_article(const std::string& id) const {
    if (!id.empty() && state.options.on_withheld_article) state.options.on_withheld_article(id);
  }

  LineReader& lines;
  ReadState& state;
};

class FormatReader {
 public:
  virtual ~FormatReader() = default;

  /// Nothing at the end. After an InputError that is not Unreadable, it can go on.
  virtual std::optional<RawRecord> next() = 0;
};

}  // namespace topiccomment::detail
