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

 private:
  std::optional<EpochReport> best_;
  std::vector<Matrix<Scalar<D>>> weights_;
};

}  // namespace topiccomment::detail
