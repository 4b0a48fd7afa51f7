#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/autograd/variable.hpp"
#include "topiccomment/core/device.hpp"
#include "topiccomment/core/random.hpp"
#include "topiccomment/core/sparse_matrix.hpp"

namespace topiccomment {

/// How a parameter learns.
enum class Learning {
  dense,       ///< Every element gets a gradient.
  row_sparse,  ///< Only the rows that a batch touched get one.
  none,        ///< Saved with the model but given no gradient, like running statistics.
};

/// Row i of `values` is the gradient of row rows.ids[i]. It lives on the tape.
template <std::floating_point T>
struct RowSparseGradient {
  TouchedRows rows;
  MatrixView<T> values;
};

/// A named matrix that outlives the tape.
template <Device D>
class Parameter {
 public:
  using T = Scalar<D>;

  Parameter(const D& device, std::string name, Shape shape, Learning learning)
      : name_(std::move(name)),
        shape_(shape),
        learning_(learning),
        value_(detail::zeros<T>(device, shape.rows * shape.cols)),
        gradient_(detail::zeros<T>(device, learning == Learning::dense ? value_.size() : 0)) {}

  const std::string& name() const { return name_; }
  Learning learning() const { return learning_; }
  MatrixView<T> value() const { return {value_.data(), shape_.rows, shape_.cols}; }
  /// For use in an operation. It has a gradient only if the parameter is dense.
  Variable<T> variable() const {
    if (learning_ != Learning::dense) return {value(), {}};
    return {value(), {gradient_.data(), shape_.rows, shape_.cols}};
  }
  /// Set by a backward pass, and emptied by the optimiser that uses it. Throws ArgumentError if
  /// its tape has freed it first.
  RowSparseGradient<T>& row_gradient() {
    detail::require(row_gradient_.rows.ids == nullptr || !lease_.expired(), "the gradient of ",
                    name_,
                    " lay on a tape that has freed it; step the optimiser first, or call "
                    "Parameters::zero_gradients");
    return row_gradient_;
  }
  /// Internal: with no arguments, it empties the gradient.
  void set_row_gradient(RowSparseGradient<T> gradient = {}, detail::TapeLease lease = {}) {
    row_gradient_ = gradient;
    lease_ = std::move(lease);
  }

 private:
  std::string name_;
  Shape shape_;
  Learning learning_;
  detail::DeviceBuffer<T, D> value_;
  detail::DeviceBuffer<T, D> gradient_;
  RowSparseGradient<T> row_gradient_;
  detail::TapeLease lease_;
};

/// A new parameter's elements are uniform within `spread` of `centre`.
struct Initial {
  double centre = 0;
  double spread = 0;
};

/// Owns a model's parameters. Modules add theirs and keep references, which stay valid when the
/// store moves; optimisers and files walk the list.
template <Device D>
class Parameters {
 public:
  explicit Parameters(D device, std::uint64_t seed = 0)
      : device_(std::move(device)), random_(detail::stream(seed, detail::Stream::weights)) {}

  /// Throws ArgumentError if the name is taken or the shape is empty.
  Parameter<D>& add(const std::string& name, Shape shape, Initial initial = {},
                    Learning learning = Learning::dense) {
    detail::require(shape.rows > 0 && shape.cols > 0, "parameter ", name, " is empty: ", shape);
    for (const auto& other : list_) {
      detail::require(other->name() != name, "two parameters are named ", name);
    }
    const Random random = random_.at(list_.size());
    std::vector<Scalar<D>> values(shape.rows * shape.cols);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<Scalar<D>>(initial.centre +
                                         initial.spread * (2 * random.at(i).uniform() - 1));
    }
    list_.push_back(std::make_unique<Parameter<D>>(device_, name, shape, learning));
    device_.upload(list_.back()->value().data, std::span(values));
    return *list_.back();
  }

  /// Takes the values of `other`. Throws ArgumentError, and takes none, unless it was built the
  /// same way.
  void copy_from(const Parameters& other) {
    const auto shape = [](const auto& parameter) { return parameter->value().shape(); };
    detail::require(std::ranges::equal(list_, other.list_, {}, shape, shape),
                    "copy_from: the parameters differ in number or shape");
    auto source = other.begin();
    for (const auto& parameter : list_) {
      const auto values = to_host(device_, (*source++)->value());
      device_.upload(parameter->value().data, values.view().elements());
    }
  }

  /// Drops the gradients, to skip a step. An optimiser's step does this by itself.
  void zero_gradients() {
    for (const auto& parameter : list_) {
      device_.zero(parameter->variable().gradient.elements());
      parameter->set_row_gradient();
    }
  }

  const D& device() const { return device_; }
  auto begin() const { return list_.begin(); }
  auto end() const { return list_.end(); }

 private:
  D device_;
  Random random_;
  std::vector<std::unique_ptr<Parameter<D>>> list_;
};

}  // namespace topiccomment
