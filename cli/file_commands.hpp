#pragma once

// The commands that need no model and no device.

#include <cstddef>
#include <iostream>
#include <string>

#include "messages.hpp"
#include "output.hpp"
#include "remove_command.hpp"
#include "topiccomment/commenter/index_writer.hpp"
#include "topiccomment/io/export_index.hpp"
#include "topiccomment/io/file_info.hpp"

namespace cli {

namespace tc = topiccomment;

inline void export_command(const Arguments& arguments) {
  std::size_t articles = 0;
  std::size_t comments = 0;
  const auto require_good = [](const std::ostream& written) {
    require<tc::FileError>(written.good(), "cannot write to standard output");
  };
  const auto print = [&](const std::string& json, std::size_t& count) {
    require_good(std::cout << printable(json) << '\n');
    ++count;
  };
  tc::for_each_record(
      arguments.index,
      [&](const tc::Article& article) { print(tc::article_json(article), articles); },
      [&](const tc::Comment& comment) { print(tc::comment_json(comment), comments); });
  require_good(std::cout.flush());
  Terminal(arguments.quiet).note(join("exported ", comments, " comments", and_articles(articles)));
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
