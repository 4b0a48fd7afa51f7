#include "input.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <system_error>
#include <utility>

#include "topiccomment/io/corpus_builder.hpp"
#include "topiccomment/io/file.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;
namespace tc = topiccomment;

std::vector<std::string> files_of(const Arguments& arguments) {
  return arguments.files.empty() ? std::vector<std::string>{"-"} : arguments.files;
}

std::ifstream open(const std::string& path) {
  std::error_code ignored;
  tc::detail::require<tc::FileError>(!fs::is_directory(path, ignored), path,
                                     ": is a folder; name the files in it");
  std::ifstream stream(path, std::ios::binary);
  tc::detail::require_system(stream.is_open(), "open", path);
  return stream;
}

/// 0 if one of them is a pipe.
std::size_t total_bytes(const std::vector<std::string>& files) {
  std::size_t total = 0;
  for (const std::string& file : files) {
    std::error_code error;
    total += fs::file_size(file, error);
    if (error || file == "-") return 0;
  }
  return total;
}

tc::InputFormat input_format(const std::string& name) {
  if (name == "auto") return tc::InputFormat::automatic;
  return name == "jsonl" ? tc::InputFormat::jsonl : tc::InputFormat::text;
}

}  // namespace

std::size_t read_records(const Arguments& arguments, Terminal& terminal, const std::string& stage,
                         const std::function<void(tc::Record)>& take) {
  const std::vector<std::string> files = files_of(arguments);
  const std::size_t total = total_bytes(files);
  std::size_t bytes_before = 0;
  std::size_t records = 0;
  std::size_t blank_lines = 0;
  for (const std::string& file : files) {
    std::ifstream opened = file == "-" ? std::ifstream() : open(file);
    tc::RecordReader reader(file == "-" ? std::cin : opened, file == "-" ? "standard input" : file,
                            {input_format(arguments.input_format), arguments.encoding, records,
                             terminal.callbacks().on_warning});
    const auto bytes_read = [&] {
      return static_cast<std::size_t>(opened.rdbuf()->pubseekoff(0, std::ios::cur));
    };
    while (auto record = reader.next()) {
      try {
        take(std::move(*record));
      } catch (const tc::InputError& error) {
        throw tc::InputError(reader.place() + ": " + error.what());
      }
      if (++records % 64 == 0 && !stage.empty()) {
        terminal.progress({stage, total > 0 ? bytes_before + bytes_read() : records, total});
      }
    }
    if (total > 0) bytes_before += bytes_read();
    blank_lines += reader.blank_lines();
  }
  return blank_lines;
}

tc::Corpus read_corpus(const Arguments& arguments, Terminal& terminal) {
  tc::CorpusBuilder corpus;
  read_records(arguments, terminal, "reading",
               [&](tc::Record record) { corpus.add(std::move(record)); });
  return std::move(corpus).finish();
}

std::vector<std::string> read_lines(const std::string& path) {
  std::ifstream stream = open(path);
  tc::detail::LineReader reader(stream, path, "UTF-8");
  std::vector<std::string> lines;
  try {
    while (const auto line = reader.next()) lines.emplace_back(*line);
  } catch (const tc::InputError&) {  // its advice, --encoding, is for the corpus only
    reader.fail("this is not a list of words in UTF-8; save it as UTF-8");
  }
  return lines;
}

void require_replaceable(const std::string& path, std::string_view mark) {
  const tc::detail::AtomicFile trial(path);
  if (!fs::exists(path)) return;
  const tc::detail::SharedBytes old = tc::detail::map_file(path);
  const std::string_view start = tc::detail::as_text(old.bytes).substr(0, 100);
  tc::detail::require<tc::FileError>(
      start.empty() || start.find(mark) != std::string_view::npos, path,
      ": exists and is another kind of file; remove it or write to another name");
}

void require_separate_output(const Arguments& arguments) {
  std::vector<std::string> inputs = files_of(arguments);
  inputs.insert(inputs.end(), {arguments.model, arguments.stop_words});
  for (const std::string& input : inputs) {
    std::error_code missing;
    tc::detail::require<tc::FileError>(
        !fs::equivalent(input == "-" ? "/dev/stdin" : input, arguments.output, missing),
        arguments.output, ": is also an input; write to another name");
  }
}

}  // namespace cli
