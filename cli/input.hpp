#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "terminal.hpp"
#include "topiccomment/io/record.hpp"

namespace cli {

/// Calls `take` with each record of the call's files; an InputError that it throws makes the record
/// a bad one. With a `stage`, shows progress through the files. Before waiting for more input it
/// calls `catch_up`, and flushes the output. Returns the number of blank lines skipped.
std::size_t read_records(const Arguments& arguments, Terminal& terminal, const std::string& stage,
                         const std::function<void(topiccomment::Record)>& take,
                         const std::function<void()>& catch_up = {});

/// All the articles and comments of the call's files.
topiccomment::Corpus read_corpus(const Arguments& arguments, Terminal& terminal);

/// The trimmed lines of a UTF-8 file, or of standard input for "-".
std::vector<std::string> read_lines(const std::string& path);

/// Throws FileError, before any work is done, unless `path` can be written and is new, empty, or
/// a file with `mark` near its start. A slip such as `-o *.jsonl` must not destroy a corpus.
void require_replaceable(const std::string& path, std::string_view mark);

/// Throws FileError if writing the call's output would replace one of its inputs.
void require_separate_output(const Arguments& arguments);

}  // namespace cli
