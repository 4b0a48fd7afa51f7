#pragma once

#include <concepts>
#include <exception>
#include <utility>

namespace topiccomment::detail {

/// Carries an exception round a C library, which could not clean up if one passed through it.
class CallbackGuard {
 public:
  /// Does nothing once a call has thrown. Returns whether the library should go on.
  template <std::invocable Work>
  bool run(const Work& work) noexcept {
    try {
      if (!error_) work();
    } catch (...) {
      error_ = std::current_exception();
    }
    return !error_;
  }

  void rethrow() {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  std::exception_ptr error_;
};

}  // namespace topiccomment::detail
