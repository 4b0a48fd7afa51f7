#pragma once

// How the options that a user gave change a preset's schedule.

#include <algorithm>
#include <concepts>
#include <optional>

#include "topiccomment/models/train_options.hpp"
#include "topiccomment/models/trainer.hpp"

namespace topiccomment::detail {

template <std::copyable T>
void take_given(const std::optional<T>& given, T& setting) {
  setting = given.value_or(setting);
}

/// A given rate keeps the shape of the preset's schedule.
inline void take_schedule(const TrainOptions& options, TrainerOptions& trainer) {
  take_given(options.epochs, trainer.epochs);
  trainer.seed = options.seed;
  trainer.checkpoints = options.checkpoints;
  if (Ramp& rate = trainer.learning_rate; options.learning_rate) {
    rate.to *= *options.learning_rate / rate.from;
    rate.from = *options.learning_rate;
  }
}

/// For weights that are trained already: few and gentle steps, so that what they know is kept.
inline void soften_schedule(const TrainOptions& options, TrainerOptions& trainer) {
  if (!options.epochs) trainer.epochs = std::min<std::size_t>(trainer.epochs, 5);
  if (!options.learning_rate) trainer.learning_rate.from /= 5;
  trainer.learning_rate.to = 0;
  trainer.kl_weight = Ramp::constant(trainer.kl_weight.to);
}

}  // namespace topiccomment::detail
