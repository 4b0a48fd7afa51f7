#include "support/disk_faults.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace {

thread_local DiskFault* active = nullptr;

bool fails() {
  if (active == nullptr || !active->strikes()) return false;
  errno = EIO;
  return true;
}

}  // namespace

DiskFault::DiskFault(Kind kind, std::size_t calls_before)
    : kind_(kind), calls_before_(calls_before) {
  active = this;
}

DiskFault::~DiskFault() { active = nullptr; }

bool DiskFault::strikes() {
  const std::size_t call = calls_++;
  if (kind_ == kill_process && call == calls_before_) std::raise(SIGKILL);
  return kind_ == fail_from_then_on ? call >= calls_before_ : call == calls_before_;
}

// NOLINTBEGIN(readability-identifier-naming): the linker's names
extern "C" {

ssize_t __real_write(int file, const void* bytes, std::size_t count);
int __real_fsync(int file);
int __real_close(int file);
int __real_rename(const char* from, const char* to);
int __real_unlink(const char* path);

ssize_t __wrap_write(int file, const void* bytes, std::size_t count) {
  return fails() ? -1 : __real_write(file, bytes, count);
}
int __wrap_fsync(int file) { return fails() ? -1 : __real_fsync(file); }
int __wrap_rename(const char* from, const char* to) {
  return fails() ? -1 : __real_rename(from, to);
}

/// As on Linux, the descriptor is gone even if it fails.
int __wrap_close(int file) {
  const int result = __real_close(file);
  return fails() ? -1 : result;
}

/// It is a place to be killed at, but never fails.
int __wrap_unlink(const char* path) {
  fails();
  return __real_unlink(path);
}
}
// NOLINTEND(readability-identifier-naming)
