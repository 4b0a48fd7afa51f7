#pragma once

// A disk that fails on cue. The linker sends the program's calls of write, fsync, close, rename and
// unlink through disk_faults.cpp.

#include <cstddef>

class DiskFault {
 public:
  enum Kind { fail_once, fail_from_then_on, kill_process };

  /// While it lives, the call that `calls_before` others come before meets the fault.
  DiskFault(Kind kind, std::size_t calls_before);
  ~DiskFault();
  DiskFault(const DiskFault&) = delete;
  DiskFault& operator=(const DiskFault&) = delete;

  bool has_struck() const { return calls_ > calls_before_; }

  /// Counts a call, and returns whether it is to fail.
  bool strikes();

 private:
  Kind kind_;
  std::size_t calls_before_;
  std::size_t calls_ = 0;
};
