#pragma once

// Reading by memory map, and writing so that a crash leaves the old file or the new one.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "topiccomment/core/error.hpp"

namespace topiccomment::detail {

using Path = std::filesystem::path;
using Bytes = std::span<const std::byte>;

/// Throws FileError with the system's reason unless the call before it `succeeded`.
inline void require_system(bool succeeded, const char* action, const Path& path) {
  if (succeeded) return;
  const std::string reason = std::generic_category().message(errno);
  throw FileError(join(path.string(), ": cannot ", action, ": ", reason));
}

class Descriptor {
 public:
  /// Takes the result of open(2), and throws FileError if it failed.
  Descriptor(int descriptor, const char* action, const Path& path) : descriptor_(descriptor) {
    require_system(descriptor >= 0, action, path);
  }
  explicit Descriptor(const Path& path)
      : Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), "open", path) {}
  ~Descriptor() { close(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return descriptor_; }

  /// Returns whether it succeeded. A network file system may report a failed write only here.
  bool close() { return descriptor_ < 0 || ::close(std::exchange(descriptor_, -1)) == 0; }

 private:
  int descriptor_;
};

/// Read-only bytes, and whatever keeps them alive.
struct SharedBytes {
  Bytes bytes;
  std::shared_ptr<const void> owner;
  ino_t inode = 0;  ///< Of a mapped file. No other file can take it while the map lives.

  /// Hands back the memory that reading a mapped file took. It stays readable.
  void release_pages() const {
    if (inode != 0) ::madvise(const_cast<std::byte*>(bytes.data()), bytes.size(), MADV_DONTNEED);
  }
};

inline SharedBytes map_file(const Path& path) {
  const Descriptor file(path);
  struct stat status {};
  require_system(::fstat(file.get(), &status) == 0, "read", path);
  require<FileError>(S_ISREG(status.st_mode), path.string(), ": is a folder or a pipe, not a file");
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return {};
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  require_system(start != MAP_FAILED, "read", path);
  return {{static_cast<const std::byte*>(start), size},
          std::shared_ptr<void>(start, [size](void* mapped) { ::munmap(mapped, size); }),
          status.st_ino};
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline bool holds_bytes(const Path& path, Bytes bytes) {
  try {
    return as_text(map_file(path).bytes) == as_text(bytes);
  } catch (const FileError&) {
    return false;
  }
}

/// The names in a folder, or none if it cannot be read.
inline std::set<std::string> list_folder(const Path& folder) {
  std::set<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end; file != end;
       file.increment(error)) {
    names.insert(file->path().filename().string());
  }
  return names;
}

/// Writes under a temporary name; `commit` syncs and renames. Without it nothing is left behind.
class AtomicFile {
 public:
  static constexpr std::string_view temporary_mark = ".partial-";

  /// It takes the permissions of the file that it replaces, or of `like`.
  explicit AtomicFile(const Path& path, const Path& like = {})
      : target_(resolve(path)), file_(create_temporary(), "write", path) {
    struct stat status {};
    if (::stat((like.empty() ? target_ : like).c_str(), &status) == 0)
      ::fchmod(file_.get(), status.st_mode & 0777);
  }
  ~AtomicFile() {
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
  }
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(Bytes bytes) {
    while (!bytes.empty()) {
      const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
      if (written < 0 && errno == EINTR) continue;
      require_system(written > 0, "write", target_);
      bytes = bytes.subspan(static_cast<std::size_t>(written));
    }
  }

  /// If it throws, the older file is still in place. So the folder is synced before the rename,
  /// when a failure can be reported, and again after it, when the new file stands regardless.
  void commit() {
    const Descriptor folder(target_.parent_path());
    // Some file systems have no way to sync a folder.
    require_system(::fsync(folder.get()) == 0 || errno == EINVAL, "write", target_);
    put_in_place();
    ::fsync(folder.get());
  }

  /// Quicker, for a file that counts only once another in its folder is committed.
  void put_in_place() {
    require_system(::fsync(file_.get()) == 0 && file_.close(), "write", target_);
    require_system(::rename(temporary_.c_str(), target_.c_str()) == 0, "write", target_);
    temporary_.clear();
  }

 private:
  /// Follows links, and refuses what a rename would destroy, such as a device.
  static Path resolve(const Path& path) {
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    require<FileError>(!fs::exists(status) || fs::is_regular_file(status), path.string(),
                       ": cannot write: it is a folder or a device, not a file");
    Path target = fs::weakly_canonical(fs::absolute(path, error), error);
    require<FileError>(!error && target.has_filename(), path.string(),
                       ": cannot write a file there");
    return target;
  }

  int create_temporary() {
    for (std::size_t attempt = 0;; ++attempt) {
      temporary_ = join(target_.string(), temporary_mark, ::getpid(), '-', attempt);
      const int file = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (file >= 0 || errno != EEXIST) return file;
    }
  }

  Path target_;
  std::string temporary_;
  Descriptor file_;
};

inline void write_file(const Path& path, Bytes bytes, const Path& like = {}) {
  AtomicFile file(path, like);
  file.write(bytes);
  file.commit();
}

}  // namespace topiccomment::detail
