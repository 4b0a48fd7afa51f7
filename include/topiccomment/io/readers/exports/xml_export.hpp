#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/format_reader.hpp"

namespace topiccomment::detail {

/// A name less its namespace's prefix, which each file may choose for itself.
inline std::string_view local_name(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

inline std::string_view last_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

class XmlAttributes {
 public:
  explicit XmlAttributes(const char** pairs) : pairs_(pairs) {}

  /// Null if there is none.
  Json operator[](std::string_view name) const {
    for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
      if (local_name(pair[0]) == name) return pair[1];
    }
    return {};
  }

  template <std::invocable<std::string_view, const char*> Take>
  void for_each(const Take& take) const {
    for (const char** pair = pairs_; *pair != nullptr; pair += 2)
      take(local_name(pair[0]), pair[1]);
  }

 private:
  const char** pairs_;
};

/// One site's kind of XML. It is told of each element by its path below the root, such as
/// "channel/item". Text that it does not ask for, such as an e-mail address, is never kept.
class XmlExport {
 public:
  struct Found {
    RawRecord record;
    std::size_t line;
  };

  explicit XmlExport(const Input& input) : input_(input) {}
  virtual ~XmlExport() = default;

  /// Returns where the element's text is to go, or null.
  virtual std::string* open(std::string_view path, const XmlAttributes& attributes) = 0;
  virtual void close(std::string_view /*path*/) {}

  std::deque<Found> found;

 protected:
  const Input& input() const { return input_; }

  /// Whether the user keeps the export's field `name`, or has named it as the author or the url.
  bool is_asked_for(std::string_view name) const {
    ReadState& state = input_.state;
    if (state.kept.has(name)) return true;
    return std::ranges::any_of(state.names.given(), [&](const auto& entry) {
      return is_attribution_field(entry.first) &&
             field_spelling(entry.second) == field_spelling(name);
    });
  }

  /// Completes a record with the fields that were asked for, by the export's own names.
  void add_asked_for(Json& record, Json asked) const {
    FieldNames& names = input_.state.names;
    for (const char* field : {"author", "url"}) {
      if (names.given().contains(field)) record.erase(field);
    }
    if (asked.empty()) return;
    for (const auto& item : asked.items()) {
      const std::string field = names.field(item.key());
      if (is_attribution_field(field) && names.given().contains(field))
        record[field] = item.value();
    }
    record["fields"] = std::move(asked);
  }

  void add(Json record, std::size_t line, Markup markup = Markup::unknown) {
    found.push_back({{.value = std::move(record),
                      .markup = markup,
                      .has_our_names = true,
                      .comments_are_apart = true},
                     line});
  }

 private:
  Input input_;
};

[[noreturn]] inline void refuse_xml(const LineReader& lines, std::string_view root) {
  lines.fail<Unreadable>("this XML, with the root <", root.substr(0, 40),
                         ">, is no export of WordPress or Disqus, nor the Posts or Comments of a "
                         "Stack Exchange dump; convert it to JSON Lines or CSV, with xq or "
                         "xmlstarlet, say");
}

}  // namespace topiccomment::detail
