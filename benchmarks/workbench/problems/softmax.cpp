// The vocabulary softmax with its loss, forward and backward.

#include <algorithm>

#include "data/room.hpp"
#include "data/synthetic.hpp"
#include "problem.hpp"
#include "problems/expected.hpp"

namespace bench {
namespace {

class SoftmaxProblem : public Problem {
 public:
  SoftmaxProblem(Inputs& in, Threads& threads) : n_(in.sizes) {
    require_room(40 * times(n_.words + n_.batch, n_.dim) +
                 32 * times(n_.batch, n_.words + n_.tokens));
    const tc::Random random(in.seed);
    if (in.sparse.contains("--targets")) in.sizes.tokens = 0;
    targets_ = in.take_sparse("--targets", n_.batch, [&] {
      return zipf_counts(threads, {n_.batch, n_.words}, n_.tokens, random.at(0), n_.edge_cases);
    });
    input_ = in.take_dense("--input", n_.batch, [&] {
      return unit_vectors(threads, {n_.batch, n_.dim}, random.at(1));
    });
    weights_ = in.take_dense("--weights", n_.words, [&] {
      return gaussian(threads, {n_.words, n_.dim}, random.at(2));
    });
    // exp(100) overflows a float, unless the peak is taken off first.
    for (std::size_t w = 0; w < n_.words; ++w)
      bias_.push_back(random.at(3).at(w).normal() + (n_.edge_cases ? 100.0F : 0.0F));
    solve();
  }

  std::vector<AnyTask> place(Arrays& arrays) const override {
    return {Softmax{arrays.copy(input_.view()), arrays.copy(weights_.view()), arrays.copy(bias_),
                    Batch(targets_).place(arrays), arrays.output(n_.batch, 1),
                    arrays.sums(n_.batch, n_.dim), arrays.sums(n_.words, n_.dim),
                    arrays.sums(n_.words, 1)}};
  }

  void check(std::size_t /*turn*/, const AnyTask& any, const Arrays& arrays) const override {
    const auto& task = std::get<Softmax>(any);
    check_matrix("loss", arrays.fetch(task.loss), loss_);
    check_matrix("input_gradient", arrays.fetch(task.input_gradient), input_gradient_);
    check_matrix("weight_gradient", arrays.fetch(task.weight_gradient), weight_gradient_);
    check_matrix("bias_gradient", arrays.fetch(task.bias_gradient), bias_gradient_);
  }

  /// Three products. The logits need not reach memory, so they are not counted.
  Cost cost(Codes /*codes*/) const override {
    const double gradients = 4 * times(n_.words + n_.batch, n_.dim + 1);
    Cost cost =
        steady_cost(2 * gradients + targets_.bytes(), 0, 3 * times(n_.batch, n_.words, n_.dim));
    cost.writes.bytes = gradients;
    return cost;
  }

 private:
  void solve() {
    loss_ = {n_.batch, 1};
    input_gradient_ = {n_.batch, n_.dim};
    weight_gradient_ = {n_.words, n_.dim};
    bias_gradient_ = {n_.words, 1};
    for (std::size_t d = 0; d < n_.batch; ++d) {
      std::vector<double> logits;
      for (std::size_t w = 0; w < n_.words; ++w)
        logits.push_back(dot(&input_(d, 0), &weights_(w, 0), n_.dim) + bias_[w]);
      const double peak = std::ranges::max(logits);
      double total = 0;
      for (const double logit : logits) total += std::exp(logit - peak);
      const double normaliser = peak + std::log(total);

      std::vector<Expected> gradient(n_.words);
      Expected length;
      for (std::size_t i = targets_.offsets[d]; i < targets_.offsets[d + 1]; ++i) {
        const double count = targets_.values[i];
        loss_(d, 0).add(count * normaliser);
        loss_(d, 0).add(-count * logits[targets_.indices[i]]);
        gradient[targets_.indices[i]].add(-count);
        length.add(count);
      }
      for (std::size_t w = 0; w < n_.words; ++w) {
        gradient[w].add(length, std::exp(logits[w] - normaliser));
        bias_gradient_(w, 0).add(gradient[w], 1);
        for (std::size_t c = 0; c < n_.dim; ++c) {
          input_gradient_(d, c).add(gradient[w], weights_(w, c));
          weight_gradient_(w, c).add(gradient[w], input_(d, c));
        }
      }
    }
  }

  Sizes n_;
  SparseRows targets_;
  tc::Matrix<float> input_, weights_;
  std::vector<float> bias_;
  tc::Matrix<Expected> loss_, input_gradient_, weight_gradient_, bias_gradient_;
};

}  // namespace

Kernel softmax_kernel() {
  return {"softmax",
          "The vocabulary softmax with its loss, forward and backward",
          kernel_id<Softmax>,
          {{"--batch", &Sizes::batch, "Documents in a batch", "--rows"},
           {"--words", &Sizes::words, "Words in the vocabulary", "--cols"},
           {"--dim", &Sizes::dim, "Topics"},
           {"--tokens", &Sizes::tokens, "Mean length of a document"}},
          {{"--input", FileFlag::dense, &Sizes::batch, &Sizes::dim, "batch x dim"},
           {"--weights", FileFlag::dense, &Sizes::words, &Sizes::dim, "words x dim"},
           {"--targets", FileFlag::sparse, &Sizes::batch, &Sizes::words, "Counts, batch x words"}},
          {.batch = 64, .dim = 100, .words = 30'000, .tokens = 30},
          {{.batch = 1, .dim = 1, .words = 1, .tokens = 1},
           {.batch = 2, .dim = 3, .words = 7, .tokens = 2, .edge_cases = true},
           {.batch = 67, .dim = 17, .words = 101, .tokens = 9, .edge_cases = true},
           {.batch = 3, .dim = 131, .words = 33, .tokens = 40},
           {.batch = 5, .dim = 16, .words = 1543, .tokens = 30}},
          make_problem<SoftmaxProblem>};
}

}  // namespace bench
