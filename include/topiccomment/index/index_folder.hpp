#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "topiccomment/index/staging.hpp"
#include "topiccomment/index/stored_index.hpp"

namespace topiccomment::detail {

/// The right to write an index folder, which one writer holds at a time. Until `commit` the old
/// index is whole, and without it the folder is put back as it was. At its end it deletes the files
/// that the index does not need, whoever left them. Throws FileError.
class IndexFolderWriter {
 public:
  /// To replace whatever index is there. It does not wait for another writer.
  IndexFolderWriter(Path folder, std::string model_fingerprint)
      : model(std::move(model_fingerprint)),
        folder_(std::move(folder)),
        created_(prepare(folder_)) {
    lock(std::chrono::seconds(0));
    keep_ = list_folder(folder_);
  }

  /// To change an index, which `contents` then holds. Updates are brief, so it waits its turn. A
  /// change that needs a model gives its fingerprint, and is refused if the index is another's.
  explicit IndexFolderWriter(const StoredIndex& seen,
                             const std::optional<std::string>& model_fingerprint = {})
      : folder_(seen.folder) {
    lock(std::chrono::seconds(60));
    const StoredIndex now =
        seen.is_current() ? seen : StoredIndex(folder_, Mapping::when_read, seen.contents);
    if (model_fingerprint) now.require_model(*model_fingerprint);
    model = now.model;
    contents = now.contents;
    keep_ = listed_files();
  }

  ~IndexFolderWriter() {
    std::error_code ignored;  // what cannot be removed now goes with the next writer
    std::set<std::string> slots;
    for (const std::string& name : list_folder(folder_)) {
      if (!slot_of(name).empty()) {
        if (is_ours(name)) slots.insert(slot_of(name));
      } else if (!keep_.contains(name) && is_ours(name)) {
        std::filesystem::remove(folder_ / name, ignored);
      }
    }
    for (const std::string& slot : slots) Staging::clear_if_abandoned(folder_, slot);
    if (!created_ || keep_.contains(std::string(manifest_name))) return;
    std::filesystem::remove(folder_ / lock_name, ignored);
    lock_.reset();
    std::filesystem::remove(folder_, ignored);  // succeeds only if it is empty
  }

  IndexFolderWriter(const IndexFolderWriter&) = delete;
  IndexFolderWriter& operator=(const IndexFolderWriter&) = delete;

  const Path& folder() const { return folder_; }

  /// Where a copy of the model may go, to make the folder complete in itself.
  Path model_path() const { return folder_ / model_name(model); }

  FileStore store() const { return store_in(folder_); }

  /// Writes the files of a part from elsewhere, unless `commit` will convert it.
  void copy(const IndexPart& part) const {
    if (part.segment->is_outdated()) return;
    const auto write = [&](const std::string& name, const TensorFile& file) {
      file.verify_all();  // a copy must not spread damage
      // A file of the right name may be damaged, so its bytes are compared.
      if (!holds_bytes(folder_ / name, file.bytes())) write_index_file(folder_, name, file.bytes());
    };
    write(segment_name(part.segment->fingerprint()), part.segment->file());
    for (const SharedCommentFile& file : part.comments.files())
      write(comments_name(file->entry().fingerprint), file->columns().file());
  }

  /// It first erases what has been removed, and so any write upgrades an index of an older format.
  void commit() {
    for (PartList* list : contents.lists()) list->erase_removed(store());
    const std::string text = manifest_text(model, contents);
    const Bytes bytes = std::as_bytes(std::span(text));
    std::set<std::string> needed = listed_files();
    try {
      write_file(folder_ / manifest_name, bytes);
    } catch (const FileError&) {
      // NFS may report a rename that it has made as failed.
      if (!holds_bytes(folder_ / manifest_name, bytes)) throw;
    }
    keep_ = std::move(needed);
  }

  /// What `commit` will list. Each file must be in the folder already, or come from `store` or
  /// `copy`.
  IndexContents contents;
  std::string model;  ///< The fingerprint of the one that made them.

 private:
  void lock(std::chrono::seconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!(lock_ = FileLock::try_take(folder_ / lock_name))) {
      require<FileError>(std::chrono::steady_clock::now() < deadline, folder_.string(),
                         ": another process is writing this index");
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    const Descriptor opened(folder_);  // makes NFS forget what it knew of the folder
  }

  std::set<std::string> listed_files() const {
    std::set names{std::string(manifest_name), std::string(lock_name), model_name(model)};
    for (const PartList* list : contents.lists()) {
      for (const IndexPart& part : list->parts) {
        names.insert(segment_name(part.segment->fingerprint()));
        for (const SharedCommentFile& file : part.comments.files())
          names.insert(comments_name(file->entry().fingerprint));
      }
    }
    return names;
  }

  static bool is_ours(const std::string& name) {
    const std::string final_name =
        name.substr(0, std::min(name.find(staged_mark), name.find(AtomicFile::temporary_mark)));
    const std::string middle = final_name.substr(final_name.find('-') + 1, 16);
    return final_name == manifest_name || final_name == lock_name ||
           (is_fingerprint(middle) &&
            (final_name == segment_name(middle) || final_name == comments_name(middle) ||
             final_name == model_name(middle)));
  }

  /// Returns whether it made the folder. One that holds someone else's files is refused.
  static bool prepare(const Path& folder) {
    std::error_code error;
    const bool created = std::filesystem::create_directory(folder, error);
    require<FileError>(!error, folder.string(), ": cannot make an index folder: ", error.message());
    const std::set<std::string> names = list_folder(folder);
    bool is_index = std::ranges::all_of(names, is_ours);
    if (names.contains(std::string(manifest_name))) {
      // A damaged manifest may be replaced, but only where other files show that it is ours.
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
  std::unique_ptr<FileLock> lock_;
  std::set<std::string> keep_;
};

}  // namespace topiccomment::detail
