#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "topiccomment/core/checkpoint.hpp"

namespace topiccomment {

/// How far a call has come. Each stage counts in its own units.
struct Progress {
  std::string_view stage;  ///< For people to read, such as "training". Valid during the callback.
  std::size_t done = 0;
  std::size_t total = 0;
};

/// Means over one epoch, in nats a document.
struct EpochReport {
  std::size_t epoch = 0;  ///< Counted from 1.
  std::size_t epochs = 0;
  double loss = 0;  ///< Reconstruction plus the whole KL, whatever its weight.
  double kl = 0;
  double kl_weight = 0;                     ///< At the epoch's last step.
  std::optional<double> validation_loss{};  ///< On held-out examples, after the epoch.
};

/// The ways in which a long call reports back. Each is optional, and runs on the caller's thread.
struct Callbacks {
  /// Return false to stop: the call then throws Cancelled.
  std::function<bool(const Progress&)> on_progress{};

  std::function<void(const EpochReport&)> on_epoch{};
  std::function<void(const Diagnostic&)> on_warning{};
  /// Takes the state of training, to save; Checkpointing says when.
  std::function<void(Checkpoint)> on_checkpoint{};
};

namespace detail {

inline void report(const Callbacks& callbacks, const Progress& progress) {
  require<Cancelled>(!callbacks.on_progress || callbacks.on_progress(progress), progress.stage,
                     " was cancelled");
}

/// Calls `work(first, count)` over [0, total) in pieces, and reports after each.
template <std::invocable<std::size_t, std::size_t> Work>
void in_chunks(std::string_view stage, std::size_t total, const Callbacks& callbacks,
               const Work& work) {
  constexpr std::size_t chunk = 2048;
  for (std::size_t first = 0; first < total; first += chunk) {
    const std::size_t count = total - first < chunk ? total - first : chunk;
    work(first, count);
    report(callbacks, {stage, first + count, total});
  }
}

template <Printable... Parts>
void warn(const Callbacks& callbacks, const Parts&... message) {
  if (callbacks.on_warning) callbacks.on_warning(compose(message...));
}

}  // namespace detail
}  // namespace topiccomment
