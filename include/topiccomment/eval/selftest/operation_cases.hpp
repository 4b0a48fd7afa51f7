#pragma once

// One list of cases for every operation. It drives the gradient checks, and the comparison of
// each device and instruction set with the CPU in double.

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/eval/selftest/numbers.hpp"
#include "topiccomment/eval/selftest/sequence_cases.hpp"
#include "topiccomment/nn/batch_norm.hpp"
#include "topiccomment/ops/add.hpp"
#include "topiccomment/ops/add_bias.hpp"
#include "topiccomment/ops/add_scaled.hpp"
#include "topiccomment/ops/batched_dot.hpp"
#include "topiccomment/ops/cross_entropy.hpp"
#include "topiccomment/ops/decoder_loss.hpp"
#include "topiccomment/ops/dropout.hpp"
#include "topiccomment/ops/exp.hpp"
#include "topiccomment/ops/in_batch_loss.hpp"
#include "topiccomment/ops/l2_penalty.hpp"
#include "topiccomment/ops/layer_norm.hpp"
#include "topiccomment/ops/linear.hpp"
#include "topiccomment/ops/linear_transposed.hpp"
#include "topiccomment/ops/masked_fill.hpp"
#include "topiccomment/ops/mean.hpp"
#include "topiccomment/ops/mixture_loss.hpp"
#include "topiccomment/ops/multiply.hpp"
#include "topiccomment/ops/mutual_angular.hpp"
#include "topiccomment/ops/relu.hpp"
#include "topiccomment/ops/sigmoid.hpp"
#include "topiccomment/ops/sigmoid_loss.hpp"
#include "topiccomment/ops/softmax_loss.hpp"
#include "topiccomment/ops/sparse_linear.hpp"
#include "topiccomment/ops/sparse_product.hpp"
#include "topiccomment/ops/tanh.hpp"
#include "topiccomment/ops/transpose.hpp"
#include "topiccomment/ops/unit_rows.hpp"
#include "topiccomment/ops/window_max.hpp"

namespace topiccomment::detail {

inline constexpr std::array operation_names{"linear",
                                            "sparse_linear",
                                            "sparse_product",
                                            "batch_norm",
                                            "tanh",
                                            "dropout",
                                            "softmax",
                                            "softmax_loss",
                                            "decoder_loss",
                                            "sampled_loss",
                                            "reparameterize",
                                            "gaussian_kl",
                                            "batched_dot",
                                            "add_scaled",
                                            "mean",
                                            "relu",
                                            "add_bias",
                                            "unit_rows",
                                            "in_batch_loss",
                                            "window_max",
                                            "add",
                                            "mixture_loss",
                                            "concat",
                                            "sigmoid_loss",
                                            "learned_kl",
                                            "l2_penalty",
                                            "mutual_angular",
                                            "embedding",
                                            "gather_rows",
                                            "gather_columns",
                                            "add_at",
                                            "lstm",
                                            "additive_attention",
                                            "gated_softmax_loss",
                                            "cross_entropy",
                                            "transpose",
                                            "linear_transposed",
                                            "multiply",
                                            "masked_fill",
                                            "layer_norm",
                                            "exp",
                                            "sigmoid"};

/// Makes the inputs of the named operation, and returns a call to it.
template <Device D>
Forward<D> make_operation(std::string_view name, CaseSizes sizes, CaseInputs<D>& in) {
  using G = Gaussian<Scalar<D>>;
  const Shape shape{sizes.documents, sizes.columns};
  const Shape bag_shape{sizes.documents, sizes.words};
  const Shape table{sizes.words, sizes.columns};
  if (Forward<D> found = make_sequence_operation(name, sizes, in)) return found;
  if (name == "mutual_angular")
    return [x = in.dense({sizes.documents + 1, sizes.columns + 2})](Tape<D>& t) {
      return mutual_angular(t, x);
    };
  if (name == "sparse_linear") {
    return [bags = in.bags(bag_shape), &weight = in.parameter(table, Learning::row_sparse)](
               Tape<D>& t) { return sparse_linear(t, bags, weight); };
  }
  if (name == "sparse_product") {
    return [bags = in.bags(bag_shape), weight = in.dense(table)](Tape<D>& t) {
      return sparse_product(t, bags, weight);
    };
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
  if (name == "cross_entropy") {
    return [logits = in.dense(bag_shape, 3), labels = case_ids(shape.rows, sizes.words)](
               Tape<D>& t) { return cross_entropy(t, logits, labels); };
  }
  if (name == "layer_norm") {
    const Shape row{1, sizes.words + 2};  // fewer than three columns leave no gradient to check
    return [x = in.dense({shape.rows, row.cols}, 2), scale = in.dense(row),
            shift = in.dense(row)](Tape<D>& t) { return layer_norm(t, x, scale, shift); };
  }
  const auto x = in.dense(shape, 2);
  if (name == "exp") return [=](Tape<D>& t) { return exp(t, x); };
  if (name == "sigmoid") return [=](Tape<D>& t) { return sigmoid(t, x); };
  if (name == "transpose") return [=](Tape<D>& t) { return transpose(t, x); };
  if (name == "linear_transposed")
    return [=, w = in.dense(table)](Tape<D>& t) { return linear_transposed(t, x, w); };
  if (name == "masked_fill") {
    return
        [=, columns = case_ids(shape.cols, 2), elements = case_ids(x.value.size(), 2)](Tape<D>& t) {
          return add(t, masked_fill(t, x, columns, -3), masked_fill(t, x, elements, 2));
        };
  }
  if (name == "relu") return [=](Tape<D>& t) { return relu(t, x); };
  if (name == "mixture_loss") {
    return [=, topics = in.dense({sizes.columns, sizes.words}),
            bags = in.bags(bag_shape)](Tape<D>& t) {
      const auto theta = softmax(t, x);
      return mixture_loss(t, theta, softmax(t, topics), bags);
    };
  }
  if (name == "l2_penalty") return [=](Tape<D>& t) { return l2_penalty(t, x); };
  if (name == "concat")
    return [=, y = in.dense({shape.rows, 5})](Tape<D>& t) { return concat(t, x, y); };
  if (name == "sigmoid_loss")
    return [=, labels = case_ids(x.value.size(), 2)](Tape<D>& t) {
      return sigmoid_loss(t, x, labels);
    };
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
  if (name == "decoder_loss" || name == "sampled_loss") {
    const auto weight = in.dense(table);
    const Shape row{1, sizes.words};
    const auto* drops =
        name == "sampled_loss" ? in.parameter(row, Learning::none).value().data : nullptr;
    return [=, bias = in.dense(row), bags = in.bags(bag_shape)](Tape<D>& t) {
      return decoder_loss_with_drops(t, x, weight, bias, bags, drops);
    };
  }
  const auto y = in.dense(shape);
  if (name == "in_batch_loss")
    return [=, groups = in.groups(sizes.documents)](Tape<D>& t) {
      return in_batch_loss(t, x, y, groups, 0.5);
    };
  if (name == "multiply") return [=](Tape<D>& t) { return multiply(t, x, y); };
  if (name == "add") return [=](Tape<D>& t) { return add(t, x, y, -1.5); };
  if (name == "learned_kl")
    return [=, prior = G{in.dense(shape), in.dense(shape)}](Tape<D>& t) {
      return gaussian_kl(t, G{x, y}, prior);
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
                                                          : full_gradient(device, *input));
  }
  return results;
}

}  // namespace topiccomment::detail
