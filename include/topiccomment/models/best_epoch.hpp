#pragma once

#include <optional>
#include <vector>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/core/progress.hpp"

namespace topiccomment::detail {

/// For early stopping: a host copy of the weights at the lowest validation loss so far.
template <Device D>
class BestEpoch {
 public:
  /// Takes note of an epoch that has a validation loss. Returns 0 if it is the best.
  std::size_t epochs_since_best(const EpochReport& report, const Parameters<D>& parameters) {
    if (!best_ || report.validation_loss < best_->validation_loss) {
      best_ = report;
      weights_.clear();
      for (const auto& parameter : parameters)
        weights_.push_back(to_host(parameters.device(), parameter->value()));
    }
    return report.epoch - best_->epoch;
  }

  /// Puts the best weights back, if there are any, and returns their epoch's report.
  std::optional<EpochReport> restore(const Parameters<D>& parameters) const {
    auto parameter = parameters.begin();
    for (const auto& weight : weights_)
      parameters.device().upload((*parameter++)->value().data, weight.view().elements());
    return best_;
  }

  void save(Checkpoint& checkpoint, const Parameters<D>& parameters) const {
    if (!best_) return;
    checkpoint.numbers.insert({{"best.epoch", static_cast<double>(best_->epoch)},
                               {"best.loss", best_->loss},
                               {"best.kl", best_->kl},
                               {"best.kl_weight", best_->kl_weight},
                               {"best.validation_loss", *best_->validation_loss}});
    auto weight = weights_.begin();
    for (const auto& parameter : parameters)
      checkpoint.tensors["best." + parameter->name()] = *weight++;
  }

  void load(const Checkpoint& checkpoint, const Parameters<D>& parameters, std::size_t epochs) {
    if (!checkpoint.numbers.contains("best.epoch")) return;
    const auto number = [&](const std::string& name) {
      return saved_number(checkpoint, "best." + name);
    };
    const double epoch = std::clamp(number("epoch"), 1.0, static_cast<double>(epochs));
    best_ = {
        static_cast<std::size_t>(epoch), epochs, number("loss"), number("kl"), number("kl_weight"),
        number("validation_loss")};
    for (const auto& parameter : parameters)
      weights_.emplace_back(
          saved_tensor(checkpoint, "best." + parameter->name(), parameter->value().shape()));
  }

 private:
  std::optional<EpochReport> best_;
  std::vector<Matrix<Scalar<D>>> weights_;
};

}  // namespace topiccomment::detail
