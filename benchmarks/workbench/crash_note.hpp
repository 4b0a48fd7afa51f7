#pragma once

#include <unistd.h>

#include <csignal>
#include <string>
#include <utility>

namespace bench {

/// The exit status when a result is wrong.
inline constexpr int wrong_status = 3;

/// While it lives, a crash ends the program with `note`, so that the user learns which kernel and
/// shape it was.
class CrashNote {
 public:
  explicit CrashNote(std::string text) {
    note = std::move(text);
    handle([](int /*signal*/) {
      [[maybe_unused]] const auto written = write(STDERR_FILENO, note.data(), note.size());
      _exit(wrong_status);
    });
  }
  ~CrashNote() { handle(SIG_DFL); }
  CrashNote(const CrashNote&) = delete;
  CrashNote& operator=(const CrashNote&) = delete;

 private:
  static void handle(void (*handler)(int)) {
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
      std::signal(signal, handler);
  }

  static inline std::string note;
};

}  // namespace bench
