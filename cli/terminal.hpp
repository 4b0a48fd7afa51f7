#pragma once

// What the program says to a person: safe text, warnings, and a progress bar.

#include <chrono>
#include <string>
#include <string_view>

#include "topiccomment/core/progress.hpp"

namespace cli {

/// `text` on one line, with control characters and direction overrides written as \uXXXX, so that
/// a terminal shows them and does not obey them. Valid JSON stays valid and equal.
std::string printable(std::string_view text);

/// Reports on standard error. The bar is drawn only on a terminal.
class Terminal {
 public:
  explicit Terminal(bool quiet);
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  /// A total of 0 stands for an unknown one.
  void progress(const topiccomment::Progress& progress);
  void note(const std::string& line);
  void warning(const std::string& line);
  void erase_bar();
  /// They refer to this object.
  topiccomment::Callbacks callbacks();

 private:
  using Clock = std::chrono::steady_clock;

  bool quiet_;
  bool draws_;
  bool bar_shown_ = false;
  std::string stage_;
  Clock::time_point stage_start_ = Clock::now();
  Clock::time_point last_report_ = stage_start_;
  Clock::time_point last_drawn_;
  std::string time_left_;
};

}  // namespace cli
