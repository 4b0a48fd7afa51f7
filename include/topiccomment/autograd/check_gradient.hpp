#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <ostream>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {

/// The defaults suit the device's type. Float can show only gross errors, so prefer `Cpu<double>`.
template <std::floating_point T>
struct GradientCheckOptions {
  double step = sizeof(T) > sizeof(float) ? 1e-6 : 1e-2;
  double tolerance = sizeof(T) > sizeof(float) ? 1e-5 : 1e-2;
  /// Of a larger parameter, half this many are those with the largest gradients, and half are
  /// random.
  std::size_t most_elements = 1000;
};

/// The element whose gradient is furthest from central differences. It prints as one line.
struct GradientCheck {
  std::string parameter{};
  std::size_t row = 0;
  std::size_t col = 0;
  double analytic = 0;  ///< What the backward pass gave.
  double numeric = 0;   ///< (loss(x + step) - loss(x - step)) / (2 step).
  /// Their gap as a share of the larger, after allowing for rounding. Infinite if either is NaN.
  double error = 0;
  double tolerance = 0;

  bool passed() const { return error <= tolerance; }

  friend std::ostream& operator<<(std::ostream& stream, const GradientCheck& check) {
    return stream << (check.passed() ? "passed" : "FAILED") << ": the worst element is "
                  << check.parameter << '(' << check.row << ", " << check.col << "), with gradient "
                  << check.analytic << " against " << check.numeric
                  << " by central differences (error " << check.error << ", tolerance "
                  << check.tolerance << ')';
  }
};

namespace detail {

/// A parameter's gradient on the host, with every row, whichever way it is held.
template <Device D>
std::vector<double> full_gradient(const D& device, Parameter<D>& parameter) {
  if (parameter.learning() != Learning::row_sparse) {
    const auto dense = to_host(device, parameter.variable().gradient);
    return {dense.view().elements().begin(), dense.view().elements().end()};
  }
  std::vector<double> full(parameter.value().size());
  const auto [rows, values] = parameter.row_gradient();
  if (rows.ids == nullptr) return full;
  std::uint32_t count = 0;
  device.download(std::span(&count, 1), rows.count);
  std::vector<std::uint32_t> ids(count);
  device.download(std::span(ids), rows.ids);
  const auto touched = to_host(device, values.slice(0, count));
  for (std::size_t i = 0; i < touched.view().size(); ++i)
    full[ids[i / values.cols] * values.cols + i % values.cols] = touched.view()[i];
  return full;
}

/// Large gradients show a wrong formula, and the random elements one that was left out.
inline std::vector<std::size_t> elements_to_check(const std::vector<double>& gradient,
                                                  std::size_t most) {
  std::vector<std::size_t> order(gradient.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() <= most) return order;
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) {
    return std::isnan(gradient[i]) ? std::numeric_limits<double>::infinity()
                                   : std::abs(gradient[i]);
  });
  for (std::size_t i = ceil_div(most, 2); i < most; ++i)
    std::swap(order[i], order[i + Random(i).below(order.size() - i)]);
  order.resize(most);
  return order;
}

/// Holds the parameters' values, and puts them back. It clears their gradients, too.
template <Device D>
class ParameterBackup {
 public:
  explicit ParameterBackup(Parameters<D>& parameters) : parameters_(&parameters) {
    for (const auto& parameter : parameters)
      values_.push_back(to_host(parameters.device(), parameter->value()));
  }

  void restore() const {
    auto value = values_.begin();
    for (const auto& parameter : *parameters_) {
      parameters_->device().upload(parameter->value().data, (value++)->view().elements());
    }
    parameters_->zero_gradients();
  }

 private:
  Parameters<D>* parameters_;
  std::vector<Matrix<Scalar<D>>> values_;
};

template <Device D, std::invocable<Tape<D>&> Loss>
GradientCheck find_worst_gradient(Parameters<D>& parameters, const Loss& loss,
                                  const GradientCheckOptions<Scalar<D>>& options) {
  using T = Scalar<D>;
  const D& device = parameters.device();
  Tape<D> tape(device);
  const Variable<T> first = loss(tape);
  tape.backward(first);
  std::vector<std::vector<double>> gradients;
  for (const auto& parameter : parameters) gradients.push_back(full_gradient(device, *parameter));

  // Rounding the loss moves a difference by up to about this, however small the gradient is.
  const double size = std::max<double>(1, std::abs(to_host(device, first.value)(0, 0)));
  constexpr double roundings = sizeof(T) > sizeof(float) ? 100 : 10;  // float has none to spare
  const double noise = roundings * std::numeric_limits<T>::epsilon() * size / options.step;

  const auto loss_with = [&](T* element, T value) -> double {
    device.upload(element, std::span(&value, 1));
    tape.rewind();  // which repeats the noise, so dropout and sampling can be checked too
    return to_host(device, loss(tape).value)(0, 0);
  };
  GradientCheck worst{.error = -1};
  bool above_noise = false;
  auto gradient = gradients.begin();
  for (const auto& parameter : parameters) {
    const MatrixView<T> value = parameter->value();
    const Matrix<T> start = to_host(device, value);
    for (const std::size_t i : elements_to_check(*gradient, options.most_elements)) {
      const T x = start.view()[i];
      const auto above = static_cast<T>(x + options.step);
      const auto below = static_cast<T>(x - options.step);
      const double numeric =
          (loss_with(value.data + i, above) - loss_with(value.data + i, below)) / (above - below);
      device.upload(value.data + i, std::span(&x, 1));

      const double analytic = (*gradient)[i];
      const double larger = std::max(std::abs(analytic), std::abs(numeric));
      double error = std::abs(analytic - numeric) / (larger + noise / options.tolerance);
      if (std::isnan(error)) error = std::numeric_limits<double>::infinity();
      above_noise = above_noise || !(larger <= 2 * noise);
      if (error <= worst.error) continue;
      worst = {parameter->name(), i / value.cols, i % value.cols,   analytic,
               numeric,           error,          options.tolerance};
    }
    ++gradient;
  }
  require(above_noise || worst.error > options.tolerance,
          "check_gradient: no gradient rises above the loss's rounding, so nothing was checked; "
          "are these the parameters that the loss uses?");
  return worst;
}

}  // namespace detail

/// Compares each parameter's gradient with central differences, and returns the worst element.
/// `loss` must compute the same 1 x 1 loss on the tape each time that it is called, which is twice
/// for each element. To check an input, make it a parameter.
///
/// Every value is left as it was, running statistics included, and the gradients are cleared. An
/// element within a step of a kink, such as relu's, fails although the operation is right. Throws
/// ArgumentError if an option is not positive, the loss is not 1 x 1 or every gradient is too small
/// to check.
template <Device D, std::invocable<Tape<D>&> Loss>
GradientCheck check_gradient(Parameters<D>& parameters, const Loss& loss,
                             const GradientCheckOptions<Scalar<D>>& options = {}) {
  detail::require(options.step > 0 && options.tolerance > 0 && options.most_elements > 0,
                  "check_gradient: the step, the tolerance and most_elements must be positive");
  const detail::ParameterBackup<D> backup(parameters);
  backup.restore();  // or earlier gradients would count
  try {
    GradientCheck worst = detail::find_worst_gradient(parameters, loss, options);
    backup.restore();
    return worst;
  } catch (...) {
    backup.restore();
    throw;
  }
}

}  // namespace topiccomment
