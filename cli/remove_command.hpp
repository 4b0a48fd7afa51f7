#pragma once

// The command `remove`.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "input.hpp"
#include "messages.hpp"
#include "topiccomment/commenter/index_writer.hpp"

namespace cli {

namespace tc = topiccomment;

/// The file of ids that the call names, "-" for standard input, or "".
inline std::string id_list_of(const Arguments& arguments) {
  if (!arguments.id_list.empty()) return arguments.id_list;
  const bool names_nothing =
      arguments.ids.empty() && arguments.article_ids.empty() && arguments.authors.empty();
  return names_nothing || arguments.ids == std::vector<std::string>{"-"} ? "-" : "";
}

/// Spaces round a line of a list are a slip, unless the index has an id with just those. Such
/// comments are removed here, and counted in `removed`.
inline std::vector<std::string> ids_to_remove(const Arguments& arguments, std::size_t& removed) {
  std::vector<std::string> ids = arguments.ids;
  if (ids == std::vector<std::string>{"-"}) ids.clear();
  const std::string list = id_list_of(arguments);
  if (list.empty()) return ids;
  std::vector<std::string> padded;
  for (const std::string& line : open_lines(list).exact_lines())
    (tc::TextLines::without_padding(line) == line ? ids : padded).push_back(line);
  if (padded.empty()) return ids;
  removed = tc::remove_comments(arguments.index, padded, [&](const std::string& line) {
    ids.push_back(tc::TextLines::without_padding(line));
  });
  return ids;
}

/// What the index does not hold, or "".
inline std::string absent_text(const tc::Removal& missing, const std::string& index) {
  constexpr std::size_t most_named = 10;
  std::string text;
  const auto add = [&](const char* kind, const std::vector<std::string>& names) {
    if (names.empty()) return;
    text += join(text.empty() ? "" : "; ", names.size(), " of the ", kind, " are not in ", index);
    for (std::size_t i = 0; i < std::min(names.size(), most_named); ++i)
      text += join(i == 0 ? ": '" : ", '", names[i], "'");
    if (names.size() > most_named) text += join(" and ", names.size() - most_named, " more");
  };
  add("ids", missing.ids);
  add("articles", missing.articles);
  add("authors", missing.authors);
  return text;
}

inline void remove_command(const Arguments& arguments) {
  // An unset variable in a script must not stand for every comment that has no author or article.
  require(std::ranges::count(arguments.article_ids, "") == 0, "--article needs an id");
  require(std::ranges::count(arguments.authors, "") == 0, "--author needs a name");
  std::size_t comments = 0;
  const tc::Removal wanted{ids_to_remove(arguments, comments), arguments.article_ids,
                           arguments.authors};
  require<tc::InputError>(
      wanted.ids.size() + wanted.articles.size() + wanted.authors.size() + comments > 0,
      "no id was given, so nothing is removed");
  const tc::RemovalSummary removed = tc::remove_from_index(arguments.index, wanted);
  comments += removed.comments;
  const std::string absent = absent_text(removed.missing, arguments.index);
  require<tc::InputError>(comments + removed.articles > 0, "nothing is removed, since ", absent);
  Terminal terminal(arguments.quiet);
  terminal.note(join("removed ", comments, " comments", and_articles(removed.articles)));
  if (!absent.empty()) terminal.warning(absent);
}

}  // namespace cli
