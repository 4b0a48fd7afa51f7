#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "topiccomment/core/progress.hpp"
#include "topiccomment/distributed/batch_split.hpp"
#include "topiccomment/models/best_epoch.hpp"
#include "topiccomment/models/checkpointing.hpp"
#include "topiccomment/ops/add_scaled.hpp"
#include "topiccomment/ops/at_least.hpp"
#include "topiccomment/optim/adam.hpp"
#include "topiccomment/optim/gradient_sum.hpp"
#include "topiccomment/optim/schedule.hpp"

namespace topiccomment {

/// A batch's loss: the part that counts in full, and the KL, whose weight follows a schedule.
template <std::floating_point T>
struct LossTerms {
  Variable<T> reconstruction;
  Variable<T> kl;
};

/// A model with its examples. `load` brings a batch to the device, with random numbers for any
/// choices that it makes. `loss` gives 1 x 1 terms, and must do the same operations on the same
/// buffers every time, since a GPU records it once and replays it.
template <class O, class D>
concept Objective = Device<D> &&
    requires(O& objective, Tape<D>& tape, std::span<const std::size_t> batch) {
  { objective.parameters() } -> std::same_as<Parameters<D>&>;
  { objective.examples() } -> std::same_as<std::size_t>;
  { objective.batch_size() } -> std::same_as<std::size_t>;
  objective.load(batch, Random());
  { objective.loss(tape) } -> std::same_as<LossTerms<Scalar<D>>>;
};

/// An objective whose batches differ in shape, and so are never replayed. `arrange` may reorder an
/// epoch's shuffled examples, to put those of like size together.
template <class O>
concept Bucketed = requires(const O& objective, std::span<std::size_t> order) {
  objective.arrange(order, Random());
};

/// An objective that may hold examples out, and gives its loss on them.
template <class O>
concept Validated = requires(const O& objective) {
  { objective.validation_loss() } -> std::same_as<std::optional<double>>;
};

struct TrainerOptions {
  std::size_t epochs = 1;
  Ramp learning_rate = Ramp::constant(1e-3);
  Ramp kl_weight = Ramp::constant(1);
  /// A batch's KL costs nothing up to this, so the latent vector stays in use.
  double kl_floor = 0;
  std::size_t patience = 2;  ///< Epochs with no gain in validation before training stops.
  AdamOptions adam{};
  std::uint64_t seed = 0;
  Checkpointing checkpoints{};  ///< Only devices that compute in float make and take them.
};

namespace detail {

/// The library's own objectives can divide each batch among a team's ranks.
template <std::destructible O>
BatchSplit split_of(const O& objective) {
  if constexpr (requires { objective.split(); }) return objective.split();
  return {};
}

/// An AnyObjective knows only at run time.
template <std::destructible O>
bool is_bucketed(const O& objective) {
  if constexpr (requires { objective.is_bucketed(); }) return objective.is_bucketed();
  return Bucketed<O>;
}

struct LossTotals {
  double reconstruction = 0;
  double kl = 0;
};

template <std::floating_point T>
struct AddToTotals {
  const T* reconstruction;
  const T* kl;
  LossTotals* totals;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t /*index*/) const {
    totals->reconstruction += *reconstruction;
    totals->kl += *kl;
  }
};

}  // namespace detail

/// The one training loop: it minimises reconstruction + KL weight x KL with Adam.
template <Device D, Objective<D> O>
class Trainer {
 public:
  using T = Scalar<D>;

  /// The objective must outlive the trainer. Throws ArgumentError unless its batch size is from 1
  /// to its number of examples.
  Trainer(const D& device, O& objective, const TrainerOptions& options)
      : objective_(objective),
        options_(options),
        team_(detail::split_of(objective).everyone),
        tape_(device, Mode::training, detail::split_of(objective).sharing),
        adam_(objective.parameters(), options.adam),
        kl_weight_(device),
        totals_(device),
        replay_(device),
        order_(objective.examples()),
        steps_an_epoch_(batches_in(objective)) {}

  /// Trains for all epochs, and returns the last one's report. With validation it may stop early,
  /// and leaves the best epoch's weights and returns its report. Throws TrainingError if the loss
  /// stops being finite, Cancelled if asked to stop, and InputError for a checkpoint that does not
  /// fit.
  EpochReport run(const Callbacks& callbacks = {}) {
    detail::Pauses pauses(options_.checkpoints, callbacks, total_steps());
    if (options_.checkpoints.resume != nullptr) resume(*options_.checkpoints.resume);
    while (steps_ < total_steps()) {
      take_some_steps();
      EpochReport report = epoch_so_far();
      detail::require<TrainingError>(std::isfinite(report.loss),
                                     "the loss stopped being finite in epoch ", report.epoch,
                                     "; lower the learning rate");
      const bool go_on = detail::all_agree(team_, pauses.report(steps_));
      if (steps_ % steps_an_epoch_ == 0 && ends_early(report, callbacks)) steps_ = total_steps();
      pauses.keep(steps_, go_on, [&](Checkpoint& checkpoint) { save(checkpoint); });
      if (go_on) continue;
      detail::all_agree(team_, true);  // no rank ends the job before the checkpoint is kept
      detail::Pauses::stop();
    }
    return best_.restore(objective_.parameters())
        .value_or(steps_ > 0 ? epoch_so_far() : EpochReport{});
  }

  /// Trains on the next batch. It allocates nothing once it has met its largest batch.
  void step() {
    objective_.load(next_batch(), detail::stream(options_.seed, detail::Stream::batch).at(steps_));
    tape_.set_step(options_.seed, steps_);
    kl_weight_.set(static_cast<T>(options_.kl_weight.at(time(steps_))));
    adam_.prepare(options_.learning_rate.at(time(steps_)));
    if (detail::is_bucketed(objective_) || !team_.alone()) {
      tape_.reset();
      learn();
    } else {
      replay_([&] { learn(); });
    }
    ++steps_;
  }

  /// The means over the current epoch's steps. Throws ArgumentError before the first step.
  EpochReport epoch_so_far() const {
    detail::require(steps_ > 0, "no step has been taken");
    const std::size_t last = steps_ - 1;
    const auto count = static_cast<double>(last % steps_an_epoch_ + 1);
    const detail::LossTotals totals = totals_.get();
    return {last / steps_an_epoch_ + 1, options_.epochs,
            (totals.reconstruction + totals.kl) / count, totals.kl / count,
            options_.kl_weight.at(time(last))};
  }

 private:
  static std::size_t batches_in(O& objective) {
    const std::size_t size = objective.batch_size();
    detail::require(size >= 1 && size <= objective.examples(), "cannot take a batch of ", size,
                    " from ", objective.examples(), " examples");
    return detail::ceil_div(objective.examples(), size);
  }

  /// Several at a time, since reading the loss makes a GPU wait; but few if they are slow. Ranks
  /// take one, since their clocks differ.
  void take_some_steps() {
    const detail::Stopwatch watch;
    do {
      step();
    } while (team_.alone() && steps_ % steps_an_epoch_ != 0 && steps_ % 16 != 0 &&
             watch.seconds() < 0.5);
  }

  bool ends_early(EpochReport& report, const Callbacks& callbacks) {
    if constexpr (Validated<O>) report.validation_loss = objective_.validation_loss();
    if (auto& loss = report.validation_loss)  // unlike processors might round it apart
      loss = all_gather_one(team_, *loss).front();
    detail::require<TrainingError>(
        std::isfinite(report.validation_loss.value_or(0)),
        "the validation loss stopped being finite; lower the learning rate");
    if (callbacks.on_epoch) callbacks.on_epoch(report);
    return report.validation_loss &&
           best_.epochs_since_best(report, objective_.parameters()) >= options_.patience;
  }

  template <std::invocable<std::string, MatrixView<T>> Visit>
  void for_each_tensor(const Visit& visit) const {
    for (const auto& parameter : objective_.parameters())
      visit(parameter->name(), parameter->value());
    adam_.for_each_moment(visit);
  }

  void save(Checkpoint& checkpoint) const {
    if constexpr (FloatDevice<D>) {
      for_each_tensor([&](const std::string& name, MatrixView<T> tensor) {
        checkpoint.tensors[name] = to_host(tape_.device(), tensor);
      });
      const detail::LossTotals totals = totals_.get();
      checkpoint.numbers = {{"epoch.reconstruction", totals.reconstruction},
                            {"epoch.kl", totals.kl}};
      best_.save(checkpoint, objective_.parameters());
    }
  }

  void resume(const Checkpoint& checkpoint) {
    detail::require(FloatDevice<D>, "only a device that computes in float takes a checkpoint");
    if constexpr (FloatDevice<D>) {
      for_each_tensor([&](const std::string& name, MatrixView<T> tensor) {
        tape_.device().upload(tensor.data,
                              detail::saved_tensor(checkpoint, name, tensor.shape()).elements());
      });
      steps_ = checkpoint.step;
      adam_.set_steps(steps_);
      shuffle(steps_ - steps_ % steps_an_epoch_);
      totals_.set({detail::saved_number(checkpoint, "epoch.reconstruction"),
                   detail::saved_number(checkpoint, "epoch.kl")});
      best_.load(checkpoint, objective_.parameters(), options_.epochs);
    }
  }

  void shuffle(std::size_t first_step) {
    const Random random = detail::stream(options_.seed, detail::Stream::order).at(first_step);
    detail::permute(order_, random);
    if constexpr (Bucketed<O>) objective_.arrange(order_, random.at(0));
  }

  void learn() {
    tape_.rewind();
    const auto terms = objective_.loss(tape_);
    const Variable<T> kl =
        options_.kl_floor > 0 ? at_least(tape_, terms.kl, options_.kl_floor) : terms.kl;
    tape_.backward(add_scaled(tape_, terms.reconstruction, kl, kl_weight_));
    detail::sum_gradients(tape_, objective_.parameters());
    adam_.apply();
    tape_.device().for_each(1, detail::AddToTotals<T>{terms.reconstruction.value.data,
                                                      terms.kl.value.data, totals_.pointer()});
  }

  std::size_t total_steps() const { return options_.epochs * steps_an_epoch_; }
  double time(std::size_t step) const {
    return static_cast<double>(step) / static_cast<double>(std::max<std::size_t>(total_steps(), 1));
  }

  /// An epoch's last batch reaches back into the one before, so that all have one shape: batch
  /// norm never sees a lone document, and one recording serves every step.
  std::span<const std::size_t> next_batch() {
    const std::size_t position = steps_ % steps_an_epoch_;
    if (position == 0) {
      shuffle(steps_);
      totals_.set({});
    }
    const std::size_t size = objective_.batch_size();
    return std::span(order_).subspan(std::min(position * size, order_.size() - size), size);
  }

  O& objective_;
  TrainerOptions options_;
  Team team_;
  Tape<D> tape_;
  Adam<D> adam_;
  DeviceValue<T, D> kl_weight_;
  DeviceValue<detail::LossTotals, D> totals_;
  typename D::Replay replay_;
  detail::BestEpoch<D> best_;
  std::vector<std::size_t> order_;
  std::size_t steps_an_epoch_;
  std::size_t steps_ = 0;
};

}  // namespace topiccomment
