#pragma once

// One list of cases for every operation. It drives the gradient checks, and the comparison of
// each device and instruction set with the CPU in double.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <deque>
#include <functional>
#include <limits>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/nn/batch_norm.hpp"
#include "topiccomment/nn/dirichlet_prior.hpp"
#include "topiccomment/ops/add_bias.hpp"
#include "topiccomment/ops/add_scaled.hpp"
#include "topiccomment/ops/batched_dot.hpp"
#include "topiccomment/ops/decoder_loss.hpp"
#include "topiccomment/ops/dropout.hpp"
#include "topiccomment/ops/in_batch_loss.hpp"
#include "topiccomment/ops/linear.hpp"
#include "topiccomment/ops/mean.hpp"
#include "topiccomment/ops/relu.hpp"
#include "topiccomment/ops/softmax_loss.hpp"
#include "topiccomment/ops/sparse_linear.hpp"
#include "topiccomment/ops/tanh.hpp"
#include "topiccomment/ops/unit_rows.hpp"
#include "topiccomment/ops/window_max.hpp"
#include "topiccomment/text/sparse_batch.hpp"

namespace topiccomment::detail {

using Numbers = std::vector<double>;

/// The largest gap, as a share of the largest expected value or of 1. Infinite if the sizes differ
/// or anything is NaN, so that no tolerance lets those pass.
inline double relative_error(const Numbers& actual, const Numbers& expected) {
  constexpr double mismatch = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size()) return mismatch;
  double gap = 0;
  double scale = 1;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (!std::isfinite(actual[i] - expected[i])) return mismatch;
    gap = std::max(gap, std::abs(actual[i] - expected[i]));
    scale = std::max(scale, std::abs(expected[i]));
  }
  return gap / scale;
}

template <Device D>
Numbers numbers(const D& device, MatrixView<const Scalar<D>> values) {
  const auto host = to_host(device, values);
  return {host.view().elements().begin(), host.view().elements().end()};
}

/// A parameter's gradient in full, whichever way it is held.
template <Device D>
Numbers gradient_numbers(const D& device, Parameter<D>& parameter) {
  if (parameter.learning() != Learning::row_sparse)
    return numbers(device, parameter.variable().gradient);
  const auto [rows, values] = parameter.row_gradient();
  std::uint32_t count = 0;
  device.download(std::span(&count, 1), rows.count);
  std::vector<std::uint32_t> ids(count);
  device.download(std::span(ids), rows.ids);
  const Numbers touched = numbers(device, values.slice(0, count));
  Numbers full(parameter.value().size());
  for (std::size_t i = 0; i < touched.size(); ++i)
    full[ids[i / values.cols] * values.cols + i % values.cols] = touched[i];
  return full;
}

/// Row 1 is empty, row 2 holds every word, and the others a few.
template <std::floating_point T>
SparseMatrix<T> case_bags(Shape shape) {
  SparseMatrix<T> corpus(shape.cols);
  for (std::size_t r = 0; r < shape.rows; ++r) {
    std::vector<typename SparseMatrix<T>::Entry> row;
    for (std::uint32_t c = 0; c < shape.cols && r != 1; ++c) {
      const Random random = Random(2).at(r).at(c);
      if (r == 2 || random.below(shape.cols) < 5) row.push_back({c, random.uniform() + 0.5F});
    }
    corpus.add_row(row);
  }
  return corpus;
}

/// Seeded inputs for one case, the same on every device.
template <Device D>
class CaseInputs {
 public:
  using T = Scalar<D>;

  explicit CaseInputs(const D& device) : parameters(device, 1), factor(device) {
    factor.set(static_cast<T>(0.375));
  }

  Parameter<D>& parameter(Shape shape, Learning learning, double spread = 1) {
    return parameters.add(std::to_string(++names_), shape, {.spread = spread}, learning);
  }
  Variable<T> dense(Shape shape, double spread = 1) {
    return parameter(shape, Learning::dense, spread).variable();
  }

  SparseBatchView<T> bags(Shape shape) {
    const SparseMatrix<T>& corpus = corpora_.emplace_back(case_bags<T>(shape));
    batches_.emplace_back(parameters.device(), corpus, shape.rows).load(all_rows(corpus));
    return batches_.back().view();
  }

  /// Three groups in turn.
  MatrixView<const std::uint32_t> groups(std::size_t count) {
    auto& staged = groups_.emplace_back(count);
    for (std::uint32_t i = 0; i < count; ++i) staged.host.push_back(i % 3);
    staged.upload(parameters.device());
    return {staged.resident.data(), count, 1};
  }

  const DirichletPrior<D>& prior(std::size_t topics) {
    std::vector<double> alpha(topics);
    for (std::size_t k = 0; k < topics; ++k) alpha[k] = 0.2 + 2 * Random(3).at(k).uniform();
    return priors_.emplace_back(parameters.device(), alpha);
  }

  Parameters<D> parameters;
  DeviceValue<T, D> factor;

 private:
  std::size_t names_ = 0;
  std::deque<SparseMatrix<T>> corpora_;
  std::deque<SparseBatch<D>> batches_;
  std::deque<DirichletPrior<D>> priors_;
  std::deque<Staged<std::uint32_t, D>> groups_;
};

struct CaseSizes {
  std::size_t documents;
  std::size_t columns;
  std::size_t words;
};

/// The first suits central differences. The rest lie on and off every tile's edge.
inline constexpr std::array<CaseSizes, 5> case_sizes{
    {{5, 3, 7}, {1, 2, 1}, {16, 64, 192}, {67, 131, 203}, {3, 28, 1700}}};

inline constexpr std::array operation_names{
    "linear",      "sparse_linear", "batch_norm",   "tanh",           "dropout",
    "softmax",     "softmax_loss",  "decoder_loss", "reparameterize", "gaussian_kl",
    "batched_dot", "add_scaled",    "mean",         "relu",           "add_bias",
    "unit_rows",   "in_batch_loss", "window_max"};

template <Device D>
using Forward = std::function<Variable<Scalar<D>>(Tape<D>&)>;

/// Makes the inputs of the named operation, and returns a call to it.
template <Device D>
Forward<D> make_operation(std::string_view name, CaseSizes sizes, CaseInputs<D>& in) {
  using G = Gaussian<Scalar<D>>;
  const Shape shape{sizes.documents, sizes.columns};
  const Shape bag_shape{sizes.documents, sizes.words};
  const Shape table{sizes.words, sizes.columns};
  if (name == "sparse_linear") {
    return [bags = in.bags(bag_shape), &weight = in.parameter(table, Learning::row_sparse)](
               Tape<D>& t) { return sparse_linear(t, bags, weight); };
  }
  if (name == "softmax_loss") {
    return [logits = in.dense(bag_shape, 3), bags = in.bags(bag_shape)](Tape<D>& t) {
      return softmax_loss(t, logits, bags);
    };
  }
  if (name == "window_max") {
    const Windows windows{2, 4, ceil_div(sizes.columns, 3)};
    return [=, taps = in.dense({5 * sizes.documents, windows.taps()})](Tape<D>& t) {
      return window_max(t, taps, 5, windows);
    };
  }
  const auto x = in.dense(shape, 2);
  if (name == "relu") return [=](Tape<D>& t) { return relu(t, x); };
  if (name == "unit_rows") return [=](Tape<D>& t) { return unit_rows(t, x); };
  if (name == "add_bias")
    return [=, bias = in.dense({1, sizes.columns})](Tape<D>& t) { return add_bias(t, x, bias); };
  if (name == "linear")
    return [=, w = in.dense({sizes.columns, sizes.words})](Tape<D>& t) { return linear(t, x, w); };
  if (name == "tanh") return [=](Tape<D>& t) { return tanh(t, x); };
  if (name == "dropout") return [=](Tape<D>& t) { return dropout(t, x, 0.25); };
  if (name == "softmax") return [=](Tape<D>& t) { return softmax(t, x); };
  if (name == "mean") return [=](Tape<D>& t) { return mean(t, x); };
  if (name == "batched_dot") {
    return [=, y = in.dense({3 * shape.rows, shape.cols})](Tape<D>& t) {
      return batched_dot(t, x, y);
    };
  }
  if (name == "batch_norm") {
    const Shape row{1, sizes.columns};
    const BatchNormWeights<Scalar<D>> weights{in.dense(row), in.dense(row),
                                              in.parameter(row, Learning::none).value(),
                                              in.parameter(row, Learning::none).value()};
    return [=](Tape<D>& t) { return batch_norm(t, x, weights); };
  }
  if (name == "decoder_loss") {
    const auto weight = in.dense(table);
    return [=, bias = in.dense({1, sizes.words}), bags = in.bags(bag_shape)](Tape<D>& t) {
      return decoder_loss(t, x, weight, bias, bags);
    };
  }
  const auto y = in.dense(shape);
  if (name == "in_batch_loss")
    return [=, groups = in.groups(sizes.documents)](Tape<D>& t) {
      return in_batch_loss(t, x, y, groups, 0.5);
    };
  if (name == "reparameterize") return [=](Tape<D>& t) { return reparameterize(t, G{x, y}); };
  if (name == "add_scaled") return [=, &in](Tape<D>& t) { return add_scaled(t, x, y, in.factor); };
  require(name == "gaussian_kl", "there is no case named ", name);
  return [=, &prior = in.prior(sizes.columns)](Tape<D>& t) { return prior.kl(t, G{x, y}); };
}

/// A loss that weighs each element of `output` differently.
template <Device D>
Variable<Scalar<D>> probe(Tape<D>& tape, Variable<Scalar<D>> output) {
  Matrix<Scalar<D>> weights(output.rows(), output.cols());
  for (std::size_t i = 0; i < output.value.size(); ++i) {
    weights.view()[i] = (Random(4).at(i).uniform() - 0.25F) * static_cast<float>(output.rows());
  }
  return mean(tape, batched_dot(tape, output, tape.input(weights.view())));
}

/// The operation's output, then each input's gradient or, for running statistics, its new value.
template <Device D>
std::vector<Numbers> run_operation(const D& device, std::string_view name, CaseSizes sizes) {
  CaseInputs<D> inputs(device);
  Tape<D> tape(device);
  tape.set_step(5, 0);
  const auto output = make_operation(name, sizes, inputs)(tape);
  tape.backward(probe(tape, output));
  std::vector<Numbers> results{numbers(device, output.value)};
  for (const auto& input : inputs.parameters) {
    results.push_back(input->learning() == Learning::none ? numbers(device, input->value())
                                                          : gradient_numbers(device, *input));
  }
  return results;
}

inline double relative_error(const std::vector<Numbers>& actual,
                             const std::vector<Numbers>& expected) {
  if (actual.size() != expected.size()) return std::numeric_limits<double>::infinity();
  double worst = 0;
  for (std::size_t i = 0; i < actual.size(); ++i)
    worst = std::max(worst, relative_error(actual[i], expected[i]));
  return worst;
}

}  // namespace topiccomment::detail
