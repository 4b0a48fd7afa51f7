#pragma once

#include <optional>
#include <string>

#include "arguments.hpp"
#include "terminal.hpp"

namespace cli {

/// A training run's checkpoint file, and the signals that stop the run at one.
class CheckpointFile {
 public:
  /// Loads it to resume. Otherwise one that is there is moved aside, never overwritten.
  CheckpointFile(const Arguments& arguments, Terminal& terminal);

  topiccomment::Checkpointing options() const;

  /// They refer to this object. From now on a signal to stop cancels training; a second one kills.
  topiccomment::Callbacks callbacks();

  /// What to tell someone whose run has stopped.
  std::string advice() const;

  /// For when the model is saved.
  void remove() const;

 private:
  Terminal& terminal_;
  bool writes_;  ///< Of several ranks, one does.
  std::string path_;
  double every_seconds_;
  std::optional<topiccomment::Checkpoint> resumed_;
};

}  // namespace cli
