#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "topiccomment/core/error.hpp"
#include "topiccomment/core/matrix_types.hpp"
#include "topiccomment/core/option_table.hpp"

namespace topiccomment {

/// Training between two steps. With the same text and options it is all that is needed to go on,
/// since every random number is a function of the seed and the step.
struct Checkpoint {
  /// The options and a checksum of the text, for the models that the library trains.
  std::string run;
  std::size_t step = 0;
  std::size_t steps = 0;  ///< In the whole run.
  std::map<std::string, Matrix<float>> tensors{};
  std::map<std::string, double> numbers{};
};

struct Checkpointing {
  /// Callbacks::on_checkpoint is called this often, when training is cancelled, and at its end.
  double every_seconds = 60;
  const Checkpoint* resume = nullptr;  ///< Where to go on from. It must outlive the call.
};

template <MaybeConst<Checkpointing> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(options.every_seconds, {"Checkpointing::every_seconds",
                                 "Seconds between checkpoints",
                                 {0, 1e9},
                                 "checkpoint-every"});
}

namespace detail {

/// Throws InputError unless it is there, with this shape.
inline MatrixView<const float> saved_tensor(const Checkpoint& checkpoint, const std::string& name,
                                            Shape shape) {
  const auto found = checkpoint.tensors.find(name);
  require<InputError>(found != checkpoint.tensors.end() && found->second.view().shape() == shape,
                      "the checkpoint is of another network: it has no ", name, " of ", shape);
  return found->second.view();
}

inline double saved_number(const Checkpoint& checkpoint, const std::string& name) {
  const auto found = checkpoint.numbers.find(name);
  require<InputError>(found != checkpoint.numbers.end(), "the checkpoint has no ", name);
  return found->second;
}

}  // namespace detail
}  // namespace topiccomment
