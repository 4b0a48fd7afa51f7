#pragma once

// Batch norm for a batch whose rows lie on several ranks. Each runs the usual kernel on its own
// rows, which yields their sums, and then corrects the result by the sums over all.

#include <algorithm>
#include <cmath>
#include <vector>

#include "topiccomment/distributed/on_host.hpp"
#include "topiccomment/ops/add.hpp"
#include "topiccomment/ops/batch_norm.hpp"

namespace topiccomment::detail {

template <Device D>
class BatchNormOverRanks {
 public:
  using T = Scalar<D>;

  BatchNormOverRanks(Tape<D>& tape, Variable<T> input, const BatchNormWeights<T>& weights)
      : tape_(&tape),
        input_(input),
        output_(tape.variable(input.shape())),
        weights_(weights),
        columns_(tape.zeros({kinds, input.cols()}).value) {}

  Variable<T> forward() {
    const D& device = tape_->device();
    device.run(own_rows());
    const Matrix<T> scale = to_host(device, weights_.scale.value);
    Matrix<T> known = to_host(device, columns_);

    const std::size_t cols = input_.cols();
    const auto own = static_cast<double>(input_.rows());
    std::vector<double> sums(2 * cols + 1, own);
    for (std::size_t c = 0; c < cols; ++c) {
      sums[c] = own * known(mean, c);
      sums[cols + c] = known(variance, c) * std::max(own - 1, 1.0) + sums[c] * known(mean, c);
    }
    sum_over(tape_->team(), std::span(sums));
    rows_ = sums.back();
    for (std::size_t c = 0; c < cols; ++c) {
      const double squares = std::max(0.0, sums[cols + c] - sums[c] * sums[c] / rows_);
      known(mean, c) = static_cast<T>(sums[c] / rows_);
      known(variance, c) = static_cast<T>(squares / (rows_ - 1));
      known(inverse_deviation, c) =
          static_cast<T>(1 / std::sqrt(squares / rows_ + weights_.epsilon));
      known(gain, c) = scale(0, c) * known(inverse_deviation, c);
    }
    device.upload(columns_.data, known.view().elements());

    move_toward(weights_.running_mean, mean);
    move_toward(weights_.running_variance, variance);
    stretch_input(output_.value, gain, weights_.shift.value.data);
    return output_;
  }

  /// The usual kernel takes out of each gradient its mean over this rank's rows, and its slope on
  /// the input. They should be the whole batch's, so the differences are put back.
  void operator()(const D& device) const {
    device.run(BatchNormBackward<T>{own_rows(), output_.gradient, input_.gradient,
                                    columns_.row(slope), columns_.row(offset)});
    add_to(weights_.shift.gradient, columns_.slice(offset, 1));
    add_to(weights_.scale.gradient, columns_.slice(slope, 1));

    const std::size_t cols = input_.cols();
    const auto own = static_cast<double>(input_.rows());
    Matrix<T> known = to_host(device, columns_);
    std::vector<double> sums(&known(offset, 0), &known(offset, 0) + 2 * cols);
    sum_over(tape_->team(), std::span(sums));
    for (std::size_t c = 0; c < cols; ++c) {
      known(offset, c) = known(gain, c) * static_cast<T>(known(offset, c) / own - sums[c] / rows_);
      known(slope, c) = known(gain, c) * known(inverse_deviation, c) *
                        static_cast<T>(known(slope, c) / own - sums[cols + c] / rows_);
    }
    device.upload(columns_.data, known.view().elements());
    stretch_input(output_.gradient, slope, columns_.row(offset));  // which is used up by now
    add_to(input_.gradient, output_.gradient);
  }

 private:
  /// The rows of `columns_`.
  enum Kind : std::size_t { mean, variance, inverse_deviation, gain, offset, slope, kinds };

  /// With a momentum of 1, the running variance is this step's.
  BatchNormForward<T> own_rows() const {
    return {.input = input_.value,
            .output = output_.value,
            .scale = weights_.scale.value.data,
            .shift = weights_.shift.value.data,
            .mean = columns_.row(mean),
            .inverse_deviation = columns_.row(inverse_deviation),
            .running_mean = columns_.row(gain),
            .running_variance = columns_.row(variance),
            .momentum = 1,
            .epsilon = weights_.epsilon};
  }

  /// to = factor (input - mean) + shift.
  void stretch_input(MatrixView<T> to, Kind factor, const T* shift) const {
    tape_->device().for_each_row(
        to.shape(),
        BatchNormInference<T>{input_.value, to, columns_.row(mean), columns_.row(factor), shift});
  }

  void add_to(MatrixView<T> to, MatrixView<const T> from, T factor = 1) const {
    tape_->device().for_each(to.size(), AddMultiple<T>{from, to, factor});
  }

  void move_toward(MatrixView<T> running, Kind now) const {
    add_to(running, running, -weights_.momentum);
    add_to(running, columns_.slice(now, 1), weights_.momentum);
  }

  Tape<D>* tape_;
  Variable<T> input_;
  Variable<T> output_;
  BatchNormWeights<T> weights_;
  MatrixView<T> columns_;
  double rows_ = 0;  ///< Of the whole batch.
};

/// batch_norm, which in training takes its statistics over all the tape's ranks.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> batch_norm_over_ranks(Tape<D>& tape, Variable<T> input,
                                  const BatchNormWeights<T>& weights) {
  if (!tape.training() || tape.team().alone()) return batch_norm(tape, input, weights);
  BatchNormOverRanks<D> norm(tape, input, weights);
  const Variable<T> output = norm.forward();
  tape.describe("batch_norm_over_ranks", {input, weights.scale.value, weights.shift}, output);
  tape.record(norm);
  return output;
}

}  // namespace topiccomment::detail
