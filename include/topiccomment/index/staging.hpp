#pragma once

// Files that a writer prepares before it takes its turn. It first takes a numbered slot, by locking
// "writer.lock.staged-N", and its files' names end in ".staged-N" too. So whoever can take a slot
// knows that any files in it were left by a writer that died.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "topiccomment/index/file_store.hpp"
#include "topiccomment/storage/file_lock.hpp"

namespace topiccomment::detail {

inline constexpr std::string_view staged_mark = ".staged-";

/// The ".staged-N" in a file's name, or nothing.
inline std::string slot_of(const std::string& name) {
  const std::size_t start = name.find(staged_mark);
  if (start == std::string::npos) return {};
  return name.substr(start, name.find('.', start + 1) - start);
}

/// One slot of an index folder. What is still in it at the end is deleted. Throws FileError.
class Staging {
 public:
  /// Takes the first slot that is free.
  explicit Staging(Path folder) : folder_(std::move(folder)) {
    for (std::size_t number = 0; !try_take(join(staged_mark, number));) ++number;
  }

  ~Staging() {
    if (!lock_) return;
    delete_files();
    ::unlink(lock_path().c_str());
  }

  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  /// Empties a slot, unless a living writer has it. A failure leaves that to the next writer.
  static void clear_if_abandoned(const Path& folder, const std::string& slot) {
    try {
      const Staging taken(folder, slot);
    } catch (const FileError&) {
      return;
    }
  }

  FileStore store() const { return store_in(folder_, slot_); }

  /// Gives its files their own names. The caller must have the writers' turn.
  void publish() const {
    for (const std::string& name : files()) {
      const Path path = folder_ / name.substr(0, name.find(staged_mark));
      require_system(::rename((folder_ / name).c_str(), path.c_str()) == 0, "write", path);
    }
  }

 private:
  Staging(Path folder, const std::string& slot) : folder_(std::move(folder)) { try_take(slot); }

  bool try_take(const std::string& slot) {
    slot_ = slot;
    lock_ = FileLock::try_take(lock_path());
    if (lock_) delete_files();
    return lock_ != nullptr;
  }

  Path lock_path() const { return folder_ / (std::string(lock_name) + slot_); }

  std::set<std::string> files() const {
    std::set<std::string> names = list_folder(folder_);
    std::erase_if(names, [&](const std::string& name) {
      return slot_of(name) != slot_ || name.starts_with(lock_name);
    });
    return names;
  }

  void delete_files() const {
    for (const std::string& name : files()) ::unlink((folder_ / name).c_str());
  }

  Path folder_;
  std::string slot_;
  std::unique_ptr<FileLock> lock_;
};

}  // namespace topiccomment::detail
