#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/core/tasks.hpp"
#include "topiccomment/optim/gradient_clip.hpp"

namespace topiccomment {

struct AdamOptions {
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  /// If positive, a step's gradients are scaled together so that their length is at most this.
  double clip_norm = 0;
};

/// Adam (Kingma and Ba, 2014): x -= rate m / (sqrt(v) + epsilon), where m and v are bias-corrected
/// running means of the gradient and its square.
///
/// A row-sparse parameter is updated lazily: rows that the batch did not touch keep their values
/// and their moments. It trains the parameters that exist when it is made, which must outlive it.
template <Device D>
class Adam {
 public:
  using T = Scalar<D>;

  /// Throws ArgumentError unless both betas are in [0, 1) and epsilon is positive.
  explicit Adam(Parameters<D>& parameters, AdamOptions options = {})
      : device_(parameters.device()), options_(options), coefficients_(device_) {
    for (const double beta : {options.beta1, options.beta2}) {
      detail::require(beta >= 0 && beta < 1, "Adam's betas must be in [0, 1), not ", beta);
    }
    detail::require(options.epsilon > 0, "Adam's epsilon must be positive");
    if (options.clip_norm > 0) clip_.emplace(parameters, options.clip_norm);
    for (const auto& parameter : parameters) {
      if (parameter->learning() == Learning::none) continue;
      const std::size_t size = parameter->value().size();
      slots_.push_back(
          {parameter.get(), detail::zeros<T>(device_, size), detail::zeros<T>(device_, size)});
    }
  }

  /// Updates the parameters and clears their gradients.
  void step(double learning_rate) {
    for (const Slot& slot : slots_) slot.parameter->row_gradient();  // throws before any update
    prepare(learning_rate);
    apply();
  }

  /// Internal: the host's half of `step`, which cannot be part of a replay.
  void prepare(double learning_rate) {
    const auto step = static_cast<double>(++steps_);
    const double first_correction = 1 - std::pow(options_.beta1, step);
    const double second_correction = std::sqrt(1 - std::pow(options_.beta2, step));
    coefficients_.set({static_cast<T>(options_.beta1), static_cast<T>(options_.beta2),
                       static_cast<T>(learning_rate * second_correction / first_correction),
                       static_cast<T>(options_.epsilon * second_correction)});
  }

  /// Internal: the device's half of `step`.
  void apply() {
    if (clip_) clip_->write_factor(&coefficients_.pointer()->gradient_factor);
    for (const Slot& slot : slots_) {
      Parameter<D>& parameter = *slot.parameter;
      const detail::AdamState<T> state{parameter.value(), slot.first_moment.data(),
                                       slot.second_moment.data(), coefficients_.pointer()};
      if (parameter.learning() == Learning::dense) {
        device_.run(detail::AdamUpdate<T>{state, parameter.variable().gradient.data});
      } else if (RowSparseGradient<T>& gradient = parameter.row_gradient(); gradient.rows.ids) {
        device_.run(detail::AdamRowUpdate<T>{state, gradient.rows, gradient.values.data});
        gradient = {};
      }
    }
  }

  /// Internal: calls `visit` with a name and a view of each moment, to save or restore it.
  template <std::invocable<std::string, MatrixView<T>> Visit>
  void for_each_moment(const Visit& visit) const {
    for (const Slot& slot : slots_) {
      const auto [rows, cols] = slot.parameter->value().shape();
      visit("first_moment." + slot.parameter->name(),
            MatrixView<T>{slot.first_moment.data(), rows, cols});
      visit("second_moment." + slot.parameter->name(),
            MatrixView<T>{slot.second_moment.data(), rows, cols});
    }
  }

  /// Internal: for restored moments, how many steps made them.
  void set_steps(std::size_t steps) { steps_ = steps; }

 private:
  struct Slot {
    Parameter<D>* parameter;
    detail::DeviceBuffer<T, D> first_moment;
    detail::DeviceBuffer<T, D> second_moment;
  };

  D device_;
  AdamOptions options_;
  DeviceValue<detail::AdamCoefficients<T>, D> coefficients_;
  std::optional<detail::GradientClip<D>> clip_;
  std::vector<Slot> slots_;
  std::size_t steps_ = 0;
};

}  // namespace topiccomment
