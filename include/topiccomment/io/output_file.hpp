#pragma once

// What a program does about the files that it writes, so that no slip or crash destroys one.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "topiccomment/index/file_store.hpp"
#include "topiccomment/io/checkpoint_file.hpp"
#include "topiccomment/io/model_parts_file.hpp"
#include "topiccomment/io/npy.hpp"
#include "topiccomment/storage/file.hpp"

namespace topiccomment {

/// What every file from save_model holds near its start.
inline constexpr std::string_view model_signature = detail::model_format.name;
/// The same for save_checkpoint.
inline constexpr std::string_view checkpoint_signature = detail::checkpoint_format.name;
/// The same for save_npy.
inline constexpr std::string_view npy_signature = detail::npy_magic;

/// Throws FileError unless `path` can be written and is new, empty, or a file with `signature` in
/// its first 100 bytes. Call it before long work, and so that a wrong name cannot destroy a corpus.
inline void require_replaceable(const std::filesystem::path& path, std::string_view signature) {
  const detail::AtomicFile trial(path);
  if (!std::filesystem::exists(path)) return;
  const detail::SharedBytes old = detail::map_file(path);
  const std::string_view start = detail::as_text(old.bytes).substr(0, 100);
  detail::require<FileError>(
      start.empty() || start.find(signature) != std::string_view::npos, path.string(),
      ": exists and is another kind of file; remove it or write to another name");
}

/// Whether writing an index to `folder` would replace one.
inline bool holds_index(const std::filesystem::path& folder) {
  return std::filesystem::exists(folder / detail::manifest_name);
}

/// Writes a file as the library writes its own. Throws FileError, and then leaves an older file as
/// it was.
inline void save_text(std::string_view text, const std::filesystem::path& path) {
  detail::write_file(path, std::as_bytes(std::span(text)));
}

/// Removes those that a process left when it was killed as it wrote `path`.
inline void remove_partial_copies(const std::filesystem::path& path) {
  const std::filesystem::path file = std::filesystem::absolute(path);
  const std::string start =
      detail::join(file.filename().string(), detail::AtomicFile::temporary_mark);
  std::error_code harmless;
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path(), harmless)) {
    if (entry.path().filename().string().starts_with(start))
      std::filesystem::remove(entry, harmless);
  }
}

}  // namespace topiccomment
