#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arguments.hpp"
#include "terminal.hpp"
#include "topiccomment/io/read_records.hpp"
#include "topiccomment/io/text_lines.hpp"

namespace cli {

/// What the call's files held.
struct InputCounts {
  std::size_t records = 0;  ///< Or the comments inside them. Bad ones included.
  std::size_t bad = 0;      ///< Those that --skip-bad passed over.
  std::size_t blank_lines = 0;
};

/// Calls `take` with each record of the call's files; an InputError that it throws makes the record
/// a bad one. With a `stage`, shows progress through the files. Before waiting for more input it
/// calls `catch_up`, and flushes the output.
InputCounts read_records(const Arguments& arguments, Terminal& terminal, const std::string& stage,
                         const std::function<void(topiccomment::Record)>& take,
                         const std::function<void()>& catch_up = {});

/// For a caller that has a use for the ranks' first pass. One process makes no such pass.
struct FirstPass {
  std::function<void(const topiccomment::Record&)> look{};
  std::function<void()> done{};
};

/// read_records for a call that ranks may share. Each has one run of the records, of about equal
/// text, in the order of the ranks; `take` is told whether the record is this rank's. Ranks pass
/// over the files twice, so a pipe is refused.
InputCounts read_share(const Arguments& arguments, Terminal& terminal, const std::string& stage,
                       const std::function<void(topiccomment::Record, bool is_mine)>& take,
                       const FirstPass& first_pass = {});

/// This rank's share of the articles and comments of the call's files.
topiccomment::Corpus read_corpus(const Arguments& arguments, Terminal& terminal);

/// The records as queries.
std::vector<topiccomment::Article> articles_of(std::span<const topiccomment::Record> records);

/// A file, or standard input for "-".
topiccomment::TextLines open_lines(const std::string& path);

/// Its lines without their padding, on every rank, though only rank 0 reads them.
std::vector<std::string> read_lines(const std::string& path, const topiccomment::Team& team);

/// Throws FileError if writing the call's output would replace one of its inputs.
void require_separate_output(const Arguments& arguments);

}  // namespace cli
