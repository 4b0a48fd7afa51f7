#pragma once

// The commands that need no model and no device.

#include <set>
#include <string>
#include <vector>

#include "input.hpp"
#include "messages.hpp"
#include "output.hpp"
#include "topiccomment/commenter/index_writer.hpp"
#include "topiccomment/io/file_info.hpp"

namespace cli {

inline void remove_command(const Arguments& arguments) {
  std::vector<std::string> ids = arguments.ids;
  if (ids == std::vector<std::string>{"-"}) ids.clear();
  if (ids.empty() || !arguments.id_list.empty()) {
    for (std::string& id : read_lines(arguments.id_list.empty() ? "-" : arguments.id_list))
      ids.push_back(std::move(id));
  }
  const std::size_t removed = topiccomment::remove_comments(arguments.index, ids);
  Terminal terminal(arguments.quiet);
  terminal.note(join("removed ", removed, " comments; `compact` erases their text from the files"));
  const std::size_t absent = std::set(ids.begin(), ids.end()).size() - removed;
  if (absent > 0) terminal.warning(join(absent, " of the ids are not in ", arguments.index));
}

/// Returns whether the call was for one of them.
inline bool run_file_command(const Arguments& arguments) {
  switch (arguments.command) {
    case Command::remove:
      remove_command(arguments);
      return true;
    case Command::compact:
      topiccomment::compact_index(arguments.index);
      Terminal(arguments.quiet).note("compacted " + arguments.index);
      return true;
    case Command::info:
      Output(arguments.format).facts(topiccomment::file_info(arguments.model));
      return true;
    default:
      return false;
  }
}

}  // namespace cli
