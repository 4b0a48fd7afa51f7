#pragma once

#include <sys/file.h>

#include <memory>

#include "topiccomment/storage/file.hpp"

namespace topiccomment::detail {

/// A lock that one holder has at a time, be the others threads, processes or hosts, and that ends
/// with its process. It is on a file, since NFS keeps a lock on a folder to its own host.
class FileLock {
 public:
  /// Null if another has it. It makes the file if need be. Throws FileError.
  static std::unique_ptr<FileLock> try_take(const Path& path) {
    auto lock = std::make_unique<FileLock>(path);
    if (::flock(lock->file_.get(), LOCK_EX | LOCK_NB) != 0) {
      require_system(errno == EWOULDBLOCK, "lock", path);
      return nullptr;
    }
    // The last holder may have deleted the file since it was opened.
    struct stat opened {};
    struct stat named {};
    const bool is_named = ::fstat(lock->file_.get(), &opened) == 0 &&
                          ::stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
    return is_named ? std::move(lock) : nullptr;
  }

  /// It is not taken yet.
  explicit FileLock(const Path& path) : file_(open(path), "lock", path) {}

  /// Closing would not be enough if a forked child shares the descriptor.
  ~FileLock() { ::flock(file_.get(), LOCK_UN); }

 private:
  /// NFS locks only a file that is open for writing. Elsewhere another user's file will do.
  static int open(const Path& path) {
    constexpr int flags = O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    const int file = ::open(path.c_str(), O_RDWR | flags, 0666);
    return file < 0 && errno == EACCES ? ::open(path.c_str(), O_RDONLY | flags, 0666) : file;
  }

  Descriptor file_;
};

}  // namespace topiccomment::detail
