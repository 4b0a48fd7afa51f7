#pragma once

// Which files of a folder are read, and how a file is opened.

#include <filesystem>
#include <fstream>
#include <memory>
#include <set>
#include <string>
#include <system_error>
#include <vector>

#include "topiccomment/io/readers/formats.hpp"
#include "topiccomment/io/readers/unpacked_stream.hpp"
#include "topiccomment/storage/file.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

inline std::unique_ptr<std::istream> open_text(const Path& path) {
  const std::string ending = ascii_lower(path.extension().string());
#ifdef TOPICCOMMENT_HAS_READERS
  if (ending == ".gz") return std::make_unique<UnpackedStream<Gzip>>(path);
  if (ending == ".zst") return std::make_unique<UnpackedStream<Zstandard>>(path);
#else
  require<FileError>(!is_one_of(ending, {".gz", ".zst"}), path.string(), ": ", without_readers);
#endif
  auto stream = std::make_unique<std::ifstream>(path, std::ios::binary);
  require_system(stream->is_open(), "open", path);
  return stream;
}

/// By name, at any depth, less those that are hidden. What several links lead to comes once, under
/// its own name if it has one here.
inline std::set<Path> files_in(const Path& folder) {
  namespace fs = std::filesystem;
  std::set<Path> files;
  std::set<Path> reached;
  std::set<std::pair<bool, Path>> waiting{{false, folder}};  // links last
  while (!waiting.empty()) {
    const Path path = waiting.extract(waiting.begin()).value().second;
    std::error_code error;
    const Path real = fs::canonical(path, error);
    if (!error && !reached.insert(real).second) continue;
    if (error || fs::is_regular_file(real, error)) {
      files.insert(path);  // a broken link too, so that opening it names the cause
    } else if (fs::is_directory(real, error)) {
      for (fs::directory_iterator entry(path, error), end; !error && entry != end;
           entry.increment(error)) {
        if (!entry->path().filename().string().starts_with('.'))
          waiting.emplace(entry->is_symlink(), entry->path());
      }
      require<FileError>(!error, path.string(), ": cannot list it: ", error.message());
    }
  }
  return files;
}

/// What lies beside a site's texts: its media, and the other tables of a Stack Exchange dump.
inline bool holds_no_text(const Path& file, const std::set<Path>& all) {
  const std::string name = ascii_lower(file.filename().string());
  if (is_one_of(ending_of(name), {".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico",
                                  ".css", ".js", ".woff", ".woff2", ".ttf", ".mp3", ".mp4"}) ||
      is_one_of(name, {"thumbs.db", "desktop.ini"}))
    return true;
  const bool in_dump = all.contains(Path(file).replace_filename("Posts.xml"));
  if (in_dump && is_one_of(name, {"readme.txt", "license.txt"})) return true;
  const std::string stem = file.filename().string().substr(0, name.find(".xml"));
  const auto beside = [&](const char* table) {
    return all.contains(
        Path(file).replace_filename(table + file.filename().string().substr(stem.size())));
  };
  return is_one_of(stem, {"Badges", "PostHistory", "PostLinks", "Tags", "Users", "Votes"}) &&
         stem.size() < name.size() && (beside("Posts") || beside("Comments"));
}

}  // namespace topiccomment::detail
