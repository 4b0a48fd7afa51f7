#pragma once

// The commands that need no model and no device.

#include <cstddef>
#include <iostream>
#include <string>
#include <vector>

#include "input.hpp"
#include "messages.hpp"
#include "output.hpp"
#include "topiccomment/commenter/index_writer.hpp"
#include "topiccomment/io/export_index.hpp"
#include "topiccomment/io/file_info.hpp"

namespace cli {

namespace tc = topiccomment;

/// Spaces round a line of a list are a slip, unless the index has an id with just those. Such
/// comments are removed here, and counted in `removed`.
inline std::vector<std::string> ids_to_remove(const Arguments& arguments, std::size_t& removed) {
  std::vector<std::string> ids = arguments.ids;
  if (ids == std::vector<std::string>{"-"}) ids.clear();
  if (!ids.empty() && arguments.id_list.empty()) return ids;
  std::vector<std::string> padded;
  for (const std::string& line :
       read_exact_lines(arguments.id_list.empty() ? "-" : arguments.id_list))
    (without_padding(line) == line ? ids : padded).push_back(line);
  if (padded.empty()) return ids;
  removed = tc::remove_comments(arguments.index, padded, [&](const std::string& line) {
    ids.push_back(without_padding(line));
  });
  return ids;
}

inline void remove_command(const Arguments& arguments) {
  constexpr std::size_t most_named = 10;
  std::size_t removed = 0;
  const std::vector<std::string> ids = ids_to_remove(arguments, removed);
  require<tc::InputError>(!ids.empty() || removed > 0, "no id was given, so nothing is removed");
  std::size_t missing = 0;
  std::string names;
  removed += tc::remove_comments(arguments.index, ids, [&](const std::string& id) {
    if (++missing <= most_named) names += join(missing > 1 ? ", '" : "'", id, "'");
  });
  if (missing > most_named) names += join(" and ", missing - most_named, " more");
  const std::string absent = join(missing, " of the ids are not in ", arguments.index, ": ", names);
  require<tc::InputError>(removed > 0, "nothing is removed, since ", absent);
  Terminal terminal(arguments.quiet);
  terminal.note(join("removed ", removed, " comments"));
  if (missing > 0) terminal.warning(absent);
}

inline void export_command(const Arguments& arguments) {
  std::size_t count = 0;
  const auto require_good = [](const std::ostream& written) {
    require<tc::FileError>(written.good(), "cannot write to standard output");
  };
  tc::for_each_comment(arguments.index, [&](const tc::Comment& comment) {
    require_good(std::cout << printable(tc::comment_json(comment)) << '\n');
    ++count;
  });
  require_good(std::cout.flush());
  Terminal(arguments.quiet).note(join("exported ", count, " comments"));
}

/// Returns whether the call was for one of them.
inline bool run_file_command(const Arguments& arguments) {
  switch (arguments.command) {
    case Command::remove:
      remove_command(arguments);
      return true;
    case Command::compact:
      tc::compact_index(arguments.index);
      Terminal(arguments.quiet).note("compacted " + arguments.index);
      return true;
    case Command::export_index:
      export_command(arguments);
      return true;
    case Command::info:
      Output(arguments.format).facts(tc::file_info(arguments.model));
      return true;
    default:
      return false;
  }
}

}  // namespace cli
