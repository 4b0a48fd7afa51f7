#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>

#include "topiccomment/core/matrix.hpp"
#include "topiccomment/core/progress.hpp"

namespace topiccomment::detail {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// What a training loop does between steps: report, keep a checkpoint if one is due, and stop if
/// asked to.
class Pauses {
 public:
  /// Throws InputError if the checkpoint to resume is of a run of another length.
  Pauses(const Checkpointing& options, const Callbacks& callbacks, std::size_t steps)
      : callbacks_(callbacks), every_seconds_(options.every_seconds), steps_(steps) {
    require<InputError>(options.resume == nullptr ||
                            (options.resume->steps == steps && options.resume->step <= steps),
                        "the checkpoint is of a run with another number of steps");
  }

  /// Returns whether to go on.
  bool report(std::size_t step) const {
    return !callbacks_.on_progress || callbacks_.on_progress({"training", step, steps_});
  }

  /// `fill` puts the state in a checkpoint. Throws TrainingError in place of passing on weights
  /// that are not finite.
  template <std::invocable<Checkpoint&> Fill>
  void keep(std::size_t step, bool go_on, const Fill& fill) {
    if (callbacks_.on_checkpoint &&
        (!go_on || step == steps_ || since_.seconds() >= every_seconds_)) {
      Checkpoint checkpoint{.run = {}, .step = step, .steps = steps_};
      fill(checkpoint);
      for (const auto& tensor : checkpoint.tensors) {
        require<TrainingError>(all_finite(tensor.second.view().elements()),
                               "the weights stopped being finite; lower the learning rate");
      }
      callbacks_.on_checkpoint(std::move(checkpoint));
      since_ = {};
    }
  }

  [[noreturn]] static void stop() { throw Cancelled("training was cancelled"); }

 private:
  const Callbacks& callbacks_;
  double every_seconds_;
  std::size_t steps_;
  Stopwatch since_;
};

}  // namespace topiccomment::detail
