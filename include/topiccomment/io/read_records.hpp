#pragma once

// Records from a stream, a file, a gzip file or a folder.

#include <concepts>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include "topiccomment/io/readers/gzip_stream.hpp"
#include "topiccomment/io/records.hpp"
#include "topiccomment/storage/file.hpp"

namespace topiccomment {

struct ReadSummary {
  std::size_t records = 0;  ///< Skipped ones included.
  std::size_t blank_lines = 0;
};

namespace detail {

inline std::unique_ptr<std::istream> open_text(const Path& path) {
  if (ascii_lower(path.extension().string()) == ".gz") {
#ifdef TOPICCOMMENT_HAS_READERS
    return std::make_unique<GzipStream>(path);
#else
    throw FileError(path.string() + without_readers);
#endif
  }
  auto stream = std::make_unique<std::ifstream>(path, std::ios::binary);
  require_system(stream->is_open(), "open", path);
  return stream;
}

/// By name, at any depth, less those that are hidden.
inline std::set<Path> files_in(const Path& folder) {
  std::set<Path> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator
           entry(folder, std::filesystem::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    std::error_code broken_link;  // it is listed, so that opening it names the cause
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(broken_link) || broken_link) {
      files.insert(entry->path());
    }
  }
  require<FileError>(!error, folder.string(), ": cannot list it: ", error.message());
  return files;
}

using TakeRecord = std::function<void(Record)>;

// These two are templates so that topiccomment::precompiled can hold them.

template <std::invocable<Record> Take>
ReadSummary read_stream(std::istream& stream, const std::string& source, const Take& take,
                        const ReadOptions& options) {
  RecordReader reader(stream, source, options);
  while (auto record = reader.next()) {
    try {
      take(std::move(*record));
    } catch (const InputError& error) {
      const Diagnostic cause = compose(reader.place(), ": ", error.diagnostic());
      if (!options.on_bad_record) throw InputError(cause);
      options.on_bad_record(InputError(cause));
    }
  }
  return {reader.position() - options.records_before, reader.blank_lines()};
}

template <std::invocable<Record> Take>
ReadSummary read_path(const Path& path, const Take& take, const ReadOptions& options) {
  std::error_code missing;
  if (!std::filesystem::is_directory(path, missing))
    return read_stream(*open_text(path), path.string(), take, options);
  const Path name =
      (std::filesystem::absolute(path) / "").lexically_normal().parent_path().filename();
  ReadSummary summary;
  for (const Path& file : files_in(path)) {
    ReadOptions own = options;
    own.records_before += summary.records;
    if (own.format == InputFormat::automatic) own.format = format_by_name(file.string());
    if (own.format == InputFormat::automatic) own.format = InputFormat::document;
    const auto named = [&](Record record) {
      if (own.format == InputFormat::document)
        record.id = record.comments.front().id =
            (name / file.lexically_relative(path)).generic_string();
      take(std::move(record));
    };
    const ReadSummary read = read_stream(*open_text(file), file.string(), TakeRecord(named), own);
    summary.records += read.records;
    summary.blank_lines += read.blank_lines;
  }
  return summary;
}

}  // namespace detail

/// Calls `take` with each record. An InputError that it throws gets the record's place, and counts
/// as a bad record. Throws as RecordReader does.
inline ReadSummary read_records(std::istream& stream, const std::string& source,
                                const std::function<void(Record)>& take,
                                const ReadOptions& options = {}) {
  return detail::read_stream(stream, source, take, options);
}

/// The same for a file, which is unpacked if its name ends in .gz, or for a folder. There a file
/// whose name gives no format is one text, and its id is its path from the folder's name on.
inline ReadSummary read_records(const std::filesystem::path& path,
                                const std::function<void(Record)>& take,
                                const ReadOptions& options = {}) {
  return detail::read_path(path, take, options);
}

}  // namespace topiccomment
