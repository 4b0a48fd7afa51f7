#pragma once

#include <cmath>
#include <cstdint>

#include "topiccomment/autograd/parameter.hpp"

namespace topiccomment::detail {

template <std::floating_point T>
struct SquaresOfRow {
  MatrixView<const T> gradient;
  const std::uint32_t* live_rows;  ///< Null if all are.
  T* squares;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const bool live = live_rows == nullptr || row < *live_rows;
    const T* x = gradient.row(row);
    const T sum =
        sum_columns(lanes, live ? gradient.cols : 0, [=](std::size_t c) { return x[c] * x[c]; });
    if (lanes.index == 0) squares[row] = sum;
  }
};

template <std::floating_point T>
struct ClippingFactor {
  const T* squares;
  std::size_t count;
  T longest;
  T* factor;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t /*row*/, Lanes auto lanes) const {
    const T length =
        std::sqrt(sum_columns(lanes, count, [&](std::size_t i) { return squares[i]; }));
    if (lanes.index == 0) *factor = length <= longest ? 1 : longest / length;
  }
};

/// Finds the factor that brings all gradients together within a length. It stays on the device, and
/// the optimiser applies it as it reads them.
template <Device D>
class GradientClip {
 public:
  using T = Scalar<D>;

  /// The parameters must outlive it.
  GradientClip(const Parameters<D>& parameters, double longest)
      : parameters_(&parameters), longest_(static_cast<T>(longest)) {
    std::size_t rows = 0;
    for (const auto& parameter : parameters) rows += parameter->value().rows;
    squares_ = DeviceBuffer<T, D>(rows, memory_of(parameters.device()));
  }

  void write_factor(T* factor) const {
    const D& device = parameters_->device();
    std::size_t rows = 0;
    for (const auto& parameter : *parameters_) {
      const RowSparseGradient<T>& sparse = parameter->row_gradient();
      const MatrixView<T> gradient =
          sparse.rows.ids != nullptr ? sparse.values : parameter->variable().gradient;
      device.for_each_row(gradient.shape(),
                          SquaresOfRow<T>{gradient, sparse.rows.count, squares_.data() + rows});
      rows += gradient.rows;
    }
    device.for_each_row({1, rows}, ClippingFactor<T>{squares_.data(), rows, longest_, factor});
  }

 private:
  const Parameters<D>* parameters_;
  T longest_;
  DeviceBuffer<T, D> squares_;
};

}  // namespace topiccomment::detail
