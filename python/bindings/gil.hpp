#pragma once

// Letting go of the GIL and taking it back.
//
// When Python exits, it ends each daemon thread that asks for the GIL by unwinding its stack. That
// would abort the process at the first destructor, so such a thread sleeps here instead.

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

#include <concepts>

namespace bindings {

template <std::invocable Step>
void unless_exiting(const Step& step) {
  try {
    step();
#ifdef __GLIBCXX__
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
#endif
  } catch (...) {
    throw;
  }
}

/// Other Python threads run while it lives. Even a short call needs one: it may wait for a lock
/// whose holder waits for the GIL.
class GilReleased {
 public:
  GilReleased() : state_(PyEval_SaveThread()) {}
  ~GilReleased() {
    unless_exiting([this] { PyEval_RestoreThread(state_); });
  }
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;

  /// Takes the GIL back for a callback. PyGILState_Ensure would crash once Python has exited.
  template <std::invocable Work>
  void with_gil(const Work& work) const {
    struct Held {
      ~Held() { PyEval_SaveThread(); }
    };
    unless_exiting([this] { PyEval_RestoreThread(state_); });
    const Held held;
    unless_exiting(work);
  }

 private:
  PyThreadState* state_;
};

template <std::invocable Work>
auto without_gil(const Work& work) {
  const GilReleased released;
  return work();
}

}  // namespace bindings
