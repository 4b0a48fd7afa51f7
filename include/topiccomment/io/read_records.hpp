#pragma once

// Records from streams, files, packed files and folders.

#include <concepts>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include "topiccomment/io/readers/folder.hpp"
#include "topiccomment/io/records.hpp"

namespace topiccomment {

namespace detail {

using TakeRecord = std::function<void(Record)>;

// These two are templates so that topiccomment::precompiled can hold them. They return the number
// of blank lines.

template <std::invocable<Record> Take>
std::size_t read_stream(std::istream& stream, const std::string& source, const Take& take,
                        ReadState& state, const Path& in_folder) {
  StreamRecords records(stream, source, state, in_folder);
  while (auto record = records.next()) {
    try {
      take(std::move(*record));
    } catch (const InputError& error) {
      const Diagnostic cause = compose(records.lines().place(), ": ", error.diagnostic());
      if (!state.options.on_bad_record) throw InputError(cause);
      state.options.on_bad_record(InputError(cause));
    }
  }
  return records.lines().blank_lines();
}

template <std::invocable<Record> Take>
std::size_t read_path(const Path& path, const Take& take, ReadState& state) {
  std::error_code missing;
  if (!std::filesystem::is_directory(path, missing))
    return read_stream(*open_text(path), path.string(), take, state, {});
  const Path name =
      (std::filesystem::absolute(path) / "").lexically_normal().parent_path().filename();
  const std::set<Path> files = files_in(path);
  std::size_t blank_lines = 0;
  for (const Path& file : files) {
    if (holds_no_text(file, files)) {
      state.warnings.add("files passed over as holding no article or comment",
                         [&] { return file.string(); });
      continue;
    }
    blank_lines += read_stream(*open_text(file), file.string(), take, state,
                               name / file.lexically_relative(path));
  }
  return blank_lines;
}

}  // namespace detail

/// Reads several inputs as one: positions run on, and each kind of warning comes once, at `finish`.
class Reading {
 public:
  /// Throws ArgumentError for an unknown field, or one that cannot be kept.
  explicit Reading(const ReadOptions& options = {}) : state_(options) {}

  /// Calls `take` with each record. An InputError that it throws gets the record's place, and
  /// counts as a bad record. Throws as RecordReader does.
  void read(std::istream& stream, const std::string& source,
            const std::function<void(Record)>& take) {
    blank_lines_ += detail::read_stream(stream, source, take, state_, {});
  }

  /// The same for a file, which is unpacked if its name ends in .gz or .zst, or for a folder. There
  /// a file of plain text is one record, named by its path from the folder's name on.
  void read(const std::filesystem::path& path, const std::function<void(Record)>& take) {
    blank_lines_ += detail::read_path(path, take, state_);
  }

  ReadSummary finish() {
    state_.finish();
    return {state_.records, blank_lines_, state_.nested_comments, state_.bad_nested_comments};
  }

 private:
  detail::ReadState state_;
  std::size_t blank_lines_ = 0;
};

/// A Reading of one stream.
inline ReadSummary read_records(std::istream& stream, const std::string& source,
                                const std::function<void(Record)>& take,
                                const ReadOptions& options = {}) {
  Reading reading(options);
  reading.read(stream, source, take);
  return reading.finish();
}

/// A Reading of one file or folder.
inline ReadSummary read_records(const std::filesystem::path& path,
                                const std::function<void(Record)>& take,
                                const ReadOptions& options = {}) {
  Reading reading(options);
  reading.read(path, take);
  return reading.finish();
}

}  // namespace topiccomment
