#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "terminal.hpp"
#include "topiccomment/io/records.hpp"

namespace cli {

/// Calls `take` with each record of the call's files, and adds the record's place to an
/// InputError that it throws. With a `stage`, shows progress through the files. Returns the
/// number of blank lines skipped.
std::size_t read_records(const Arguments& arguments, Terminal& terminal, const std::string& stage,
                         const std::function<void(topiccomment::Record)>& take);

/// All the articles and comments of the call's files.
topiccomment::Corpus read_corpus(const Arguments& arguments, Terminal& terminal);

/// The lines of a UTF-8 file.
std::vector<std::string> read_lines(const std::string& path);

/// Throws FileError, before any work is done, unless `path` can be written and is new, empty, or
/// a file with `mark` near its start. A slip such as `-o *.jsonl` must not destroy a corpus.
void require_replaceable(const std::string& path, std::string_view mark);

/// Throws FileError if writing the call's output would replace one of its inputs.
void require_separate_output(const Arguments& arguments);

}  // namespace cli
