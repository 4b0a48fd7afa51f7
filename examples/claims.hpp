#pragma once

#include <cstdio>

namespace course {

/// What a lesson says, checked against what it has just computed. When you change a lesson, a
/// claim that turns to "NO" is often the point.
class Claims {
 public:
  void check(bool holds, const char* claim) {
    std::printf("[%s] %s\n", holds ? "yes" : "NO", claim);
    ++(holds ? held_ : failed_);
  }

  int exit_status() const { return held_ > 0 && failed_ == 0 ? 0 : 1; }

 private:
  int held_ = 0;
  int failed_ = 0;
};

}  // namespace course
