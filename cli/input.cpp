#include "input.hpp"

#include <filesystem>
#include <iostream>
#include <system_error>
#include <utility>

#include "bad_records.hpp"
#include "messages.hpp"
#include "output.hpp"
#include "ranks.hpp"
#include "topiccomment/io/corpus_builder.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;
namespace tc = topiccomment;

std::vector<std::string> files_of(const Arguments& arguments) {
  return arguments.files.empty() ? std::vector<std::string>{"-"} : arguments.files;
}

bool is_pipe(const std::string& file) {
  std::error_code missing;
  return file == "-" || fs::is_other(fs::status(file, missing));
}

bool answers_each_record(Command command) {
  return command == Command::comment || command == Command::rank || command == Command::reply;
}

tc::ReadOptions reading_options(const Arguments& arguments) {
  const Command command = arguments.command;
  tc::ReadOptions options = arguments.reading;
  // A position will do to show which comment is which, but never to store one.
  options.fill_ids = command == Command::rank;
  options.keep_every_record =
      answers_each_record(command) || command == Command::embed || command == Command::report;
  return options;
}

/// 0 if one of them is a pipe, a folder or compressed.
std::size_t total_bytes(const std::vector<std::string>& files) {
  std::size_t total = 0;
  for (const std::string& file : files) {
    std::error_code error;
    total += fs::file_size(file, error);
    if (error || file == "-" || file.ends_with(".gz") || file.ends_with(".zst")) return 0;
  }
  return total;
}

/// Never 0, so that empty records are shared out too.
std::size_t weight_of(const tc::Record& record) {
  constexpr std::size_t overhead = 64;
  std::size_t bytes = overhead;
  if (record.article) bytes += record.article->title.size() + record.article->body.size();
  for (const tc::Comment& comment : record.comments) bytes += overhead + comment.text.size();
  return bytes;
}

/// A first pass over the files, which every rank must find the same.
std::size_t total_weight(const Arguments& arguments, const FirstPass& pass) {
  tc::ReadOptions options = reading_options(arguments);
  if (arguments.skip_bad) options.on_bad_record = [](const tc::InputError& /*told later*/) {};
  std::size_t total = 0;
  const auto weigh = [&](const tc::Record& record) {
    total += weight_of(record);
    if (pass.look) pass.look(record);
  };
  tc::Reading reading(options);
  for (const std::string& file : files_of(arguments)) {
    require(!is_pipe(file),
            "ranks cannot share a pipe or standard input; name files that all can read");
    reading.read(file, weigh);
    const auto totals = tc::all_gather_one(arguments.team, total);
    for (std::size_t rank = 0; rank < totals.size(); ++rank) {
      require<tc::InputError>(totals[rank] == totals[0], file, ": rank ", rank,
                              " finds other text in it than rank 0");
    }
  }
  if (pass.done) pass.done();
  return total;
}

}  // namespace

InputCounts read_records(const Arguments& arguments, Terminal& terminal, const std::string& stage,
                         const std::function<void(tc::Record)>& take,
                         const std::function<void()>& catch_up) {
  const std::vector<std::string> files = files_of(arguments);
  const std::size_t total = total_bytes(files);
  std::size_t bytes = 0;
  std::size_t taken = 0;
  const auto take_and_report = [&](tc::Record record) {
    take(std::move(record));
    require<tc::FileError>(std::cout.good(), "cannot write to standard output");
    if (++taken % 64 == 0 && !stage.empty())
      terminal.progress({stage, total > 0 ? bytes : taken, total});
  };

  BadRecords bad;
  bool caller_waits = false;
  tc::ReadOptions options = reading_options(arguments);
  options.on_warning = terminal.callbacks().on_warning;
  options.on_read = [&](std::size_t count) { bytes += count; };
  options.on_wait = [&] {
    if (catch_up) catch_up();
    require<tc::FileError>(std::cout.flush().good(), "cannot write to standard output");
  };
  const auto skip = [&](const tc::InputError& error) {
    const std::string message = with_flags(error.diagnostic());
    bad.add(message);
    if (!caller_waits) return;
    if (catch_up) catch_up();  // the answers keep the order of the lines
    Output(arguments.format).bad_record(message);
  };
  if (arguments.skip_bad) options.on_bad_record = skip;

  tc::Reading reading(options);
  for (const std::string& file : files) {
    caller_waits = answers_each_record(arguments.command) && is_pipe(file);
    file == "-" ? reading.read(std::cin, "standard input", take_and_report)
                : reading.read(file, take_and_report);
  }
  const tc::ReadSummary read = reading.finish();
  bad.sum_up(terminal, read.records);
  // Whichever has the greater share of bad ones, since a few threads may hold all the comments.
  if (read.bad_nested_comments * read.records > bad.count() * read.nested_comments)
    return {read.nested_comments, read.bad_nested_comments, read.blank_lines};
  return {read.records, bad.count(), read.blank_lines};
}

InputCounts read_share(const Arguments& arguments, Terminal& terminal, const std::string& stage,
                       const std::function<void(tc::Record, bool)>& take,
                       const FirstPass& first_pass) {
  const tc::Team& team = arguments.team;
  const std::size_t total = team.alone() ? 0 : total_weight(arguments, first_pass);
  const OwnRun share(team, total);
  std::size_t before = 0;
  const InputCounts counts = read_records(arguments, terminal, stage, [&](tc::Record record) {
    const bool is_mine = team.alone() || share.holds(before);
    before += weight_of(record);
    take(std::move(record), is_mine);
  });
  require<tc::InputError>(team.alone() || before == total, "the input changed while it was read");
  return counts;
}

tc::Corpus read_corpus(const Arguments& arguments, Terminal& terminal) {
  tc::CorpusBuilder corpus;
  read_share(arguments, terminal, "reading", [&](tc::Record record, bool is_mine) {
    is_mine ? corpus.add(std::move(record)) : corpus.pass_over(record);
  });
  return std::move(corpus).finish();
}

std::vector<tc::Article> articles_of(std::span<const tc::Record> records) {
  std::vector<tc::Article> articles;
  for (const tc::Record& record : records) articles.push_back(record.as_article());
  return articles;
}

tc::TextLines open_lines(const std::string& path) {
  return path == "-" ? tc::TextLines(std::cin, "standard input") : tc::TextLines(path);
}

std::vector<std::string> read_lines(const std::string& path, const tc::Team& team) {
  return tc::broadcast(
      team, team.leads() ? open_lines(path).trimmed_lines() : std::vector<std::string>());
}

void require_separate_output(const Arguments& arguments) {
  std::vector<std::string> inputs = files_of(arguments);
  inputs.insert(inputs.end(), {arguments.model, arguments.index, arguments.stop_words});
  inputs.insert(inputs.end(), arguments.results.begin(), arguments.results.end());
  for (const std::string& input : inputs) {
    std::error_code missing;
    require<tc::FileError>(
        !fs::equivalent(input == "-" ? "/dev/stdin" : input, arguments.output, missing),
        arguments.output, ": is also an input; write to another name");
  }
}

}  // namespace cli
