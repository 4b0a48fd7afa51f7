#pragma once

#include <algorithm>
#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/io/readers/folder.hpp"

namespace topiccomment {

/// The lines of UTF-8 text that is no corpus, such as a list of ids, read as records are: with any
/// line end, with or without a byte order mark, and less the blank ones.
class TextLines {
 public:
  /// `source` names the stream, which must outlive this. Throws FileError if it has failed.
  TextLines(std::istream& stream, const std::string& source) : lines_(stream, source) {}

  /// A file is unpacked if its name ends in .gz or .zst. Throws FileError.
  explicit TextLines(const std::filesystem::path& path)
      : file_(detail::open_text(path)), lines_(*file_, path.string()) {}

  /// Valid until the next call. It has a zero byte wherever the bytes were not UTF-8. Throws
  /// InputError for a line of over 64 MiB, and FileError.
  std::optional<std::string_view> next() {
    const std::optional<std::string_view> line = lines_.next();
    if (!line || detail::is_text(*line)) return line;
    marked_ = *line;
    std::ranges::replace(marked_, detail::wrong_byte, '\0');
    return marked_;
  }

  /// All that are left. Throws InputError also for bytes that are not UTF-8.
  std::vector<std::string> exact_lines() {
    std::vector<std::string> lines;
    try {
      while (const auto line = next()) {
        detail::require<InputError>(line->find('\0') == std::string_view::npos, "not UTF-8");
        lines.emplace_back(*line);
      }
    } catch (const InputError&) {
      throw InputError(place() + ": this is not a list in UTF-8; save it as UTF-8");
    }
    return lines;
  }

  /// The same without their padding.
  std::vector<std::string> trimmed_lines() {
    std::vector<std::string> lines = exact_lines();
    for (std::string& line : lines) line = without_padding(line);
    return lines;
  }

  /// A line that is not blank, less the spaces and tabs round it.
  static std::string without_padding(std::string_view line) {
    const std::size_t first = line.find_first_not_of(" \t");
    return std::string(line.substr(first, line.find_last_not_of(" \t") + 1 - first));
  }

  /// Where the last line is, as "source:line".
  std::string place() const { return lines_.place(); }

 private:
  std::unique_ptr<std::istream> file_;
  detail::LineReader lines_;
  std::string marked_;
};

}  // namespace topiccomment
