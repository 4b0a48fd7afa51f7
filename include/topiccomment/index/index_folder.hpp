#pragma once

#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "topiccomment/index/manifest.hpp"

namespace topiccomment::detail {

/// Segment::fingerprint for a file just made, with no need to parse it: its checksums end it.
inline std::string fingerprint_of_new(Bytes file) {
  constexpr std::size_t each = sizeof(std::uint64_t);
  return hexadecimal(checksum(file.last(each * ceil_div(file.size(), checksum_block + each))));
}

/// A file of the right name may be damaged, so its bytes are compared.
inline bool holds_bytes(const Path& path, Bytes bytes) {
  try {
    return as_text(map_file(path).bytes) == as_text(bytes);
  } catch (const FileError&) {
    return false;
  }
}

/// Writes a new segment, and maps it. Throws FileError.
inline SharedSegment store_segment(const Path& folder, SharedBytes bytes) {
  const std::string fingerprint = fingerprint_of_new(bytes.bytes);
  write_file(folder / segment_name(fingerprint), bytes.bytes, folder / manifest_name);
  bytes = {};
  return open_segment(folder, fingerprint);
}

/// The right to write an index folder, which one writer holds at a time. Until `commit` the old
/// index is whole, and without it the folder is put back as it was. Throws FileError.
class IndexFolderWriter {
 public:
  /// To replace whatever index is there. It does not wait for another writer.
  IndexFolderWriter(Path folder, std::string model_fingerprint)
      : folder_(std::move(folder)),
        created_(prepare(folder_)),
        lock_(folder_),
        model_(std::move(model_fingerprint)) {
    lock(std::chrono::seconds(0));
  }

  /// To change an index, which `contents` then holds. Updates are brief, so it waits its turn.
  explicit IndexFolderWriter(const StoredIndex& seen)
      : folder_(seen.folder), lock_(folder_), model_(seen.model) {
    lock(std::chrono::seconds(60));
    const StoredIndex now = seen.is_current() ? seen : StoredIndex(folder_, seen.contents);
    now.require_model(model_);
    contents = now.contents;
  }

  ~IndexFolderWriter() {
    std::error_code ignored;  // what cannot be removed now goes with the next commit
    for (const std::string& name : list(folder_)) {
      if (is_ours(name) && !keep_.contains(name)) std::filesystem::remove(folder_ / name, ignored);
    }
    if (created_) std::filesystem::remove(folder_, ignored);  // succeeds only if it is empty
  }

  IndexFolderWriter(const IndexFolderWriter&) = delete;
  IndexFolderWriter& operator=(const IndexFolderWriter&) = delete;

  /// Where a copy of the model may go, to make the folder complete in itself.
  Path model_path() const { return folder_ / model_name(model_); }

  SegmentStore store() const {
    return [this](SharedBytes bytes) { return store_segment(folder_, std::move(bytes)); };
  }

  /// Writes a segment from elsewhere, unless the folder has it already or `commit` will convert it.
  void copy(const Segment& segment) const {
    if (segment.is_outdated()) return;
    segment.file().verify_all();  // a copy must not spread damage
    const Path path = folder_ / segment_name(segment.fingerprint());
    const Bytes bytes = segment.file().bytes();
    if (!holds_bytes(path, bytes)) write_file(path, bytes, folder_ / manifest_name);
  }

  /// Segments of an older format are converted here, so that any write upgrades the whole index.
  void commit() {
    contents.upgrade(store());
    const std::string text = manifest_text(model_, contents);
    AtomicFile file(folder_ / manifest_name);
    file.write(std::as_bytes(std::span(text)));
    keep_ = list(folder_);  // should the rename half fail, either manifest must find its files
    file.commit();
    keep_ = {std::string(manifest_name), model_name(model_)};
    for (const IndexPart& part : contents.parts)
      keep_.insert(segment_name(part.segment->fingerprint()));
  }

  /// What `commit` will list. Each segment must be in the folder already, or come from `store` or
  /// `copy`.
  IndexContents contents;

 private:
  void lock(std::chrono::seconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
      require_system(errno == EWOULDBLOCK, "lock", folder_);
      require<FileError>(std::chrono::steady_clock::now() < deadline, folder_.string(),
                         ": another process is writing this index");
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    keep_ = list(folder_);
  }

  static std::set<std::string> list(const Path& folder) {
    std::set<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator file(folder, error), end; file != end;
         file.increment(error)) {
      names.insert(file->path().filename().string());
    }
    return names;
  }

  static bool is_ours(const std::string& name) {
    const std::string final_name = name.substr(0, name.find(AtomicFile::temporary_mark));
    const std::string middle = final_name.substr(final_name.find('-') + 1, 16);
    return final_name == manifest_name ||
           (is_fingerprint(middle) &&
            (final_name == segment_name(middle) || final_name == model_name(middle)));
  }

  /// Returns whether it made the folder. One that holds someone else's files is refused.
  static bool prepare(const Path& folder) {
    std::error_code error;
    const bool created = std::filesystem::create_directory(folder, error);
    require<FileError>(!error, folder.string(), ": cannot make an index folder: ", error.message());
    const std::set<std::string> names = list(folder);
    bool is_index = std::ranges::all_of(names, is_ours);
    if (names.contains(std::string(manifest_name))) {
      // A damaged manifest may be replaced, but only where segments show that it is ours.
      const SharedBytes manifest = map_file(folder / manifest_name);
      is_index = (is_index && names.size() > 1) ||
                 as_text(manifest.bytes).find(index_format.name) != std::string_view::npos;
    }
    require<FileError>(is_index, folder.string(),
                       ": holds other files and is not an index; name a new or empty folder");
    return created;
  }

  Path folder_;
  bool created_ = false;
  Descriptor lock_;
  std::string model_;
  std::set<std::string> keep_;
};

}  // namespace topiccomment::detail
