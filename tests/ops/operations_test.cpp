#include "support/instruction_sets.hpp"
#include "support/test.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/operation_cases.hpp"
#include "topiccomment/nn/gaussian_softmax.hpp"

using namespace tc::detail;
using Exact = tc::Cpu<double>;

TEST_CASE("no tolerance lets NaN pass", "[operations]") {
  CHECK(std::isinf(relative_error(Numbers{NAN, 1}, Numbers{1, 1})));
  CHECK(std::isinf(relative_error(Numbers{1}, Numbers{NAN})));
  CHECK(relative_error(Numbers{1, 3}, Numbers{1, 4}) == 0.25);
}

TEST_CASE("every gradient matches central differences", "[operations]") {
  for (const char* name : operation_names) {
    for (const auto& [sizes, most] : {std::pair{case_sizes[0], 100U}, {case_sizes[3], 6U}}) {
      CaseInputs<Exact> inputs{Exact()};
      const Forward<Exact> forward = make_operation(name, sizes, inputs);
      const tc::GradientCheck check = check_gradient(
          inputs.parameters, [&](tc::Tape<Exact>& tape) { return probe(tape, forward(tape)); },
          {.tolerance = 2e-6, .most_elements = most});
      CAPTURE(name, check);
      CHECK(check.passed());
    }
  }
}

TEST_CASE("float agrees with double on each instruction set, and to the bit across threads",
          "[operations]") {
  for (const char* name : operation_names) {
    for (const CaseSizes sizes : case_sizes) {
      const auto expected = run_operation(Exact(), name, sizes);
      for (const auto set : instruction_sets()) {
        CAPTURE(name, sizes.documents, set);
        const auto alone = run_operation(tc::Cpu<float>(1, set), name, sizes);
        CHECK(relative_error(alone, expected) < 1e-4);
        CHECK((run_operation(tc::Cpu<float>(3, set), name, sizes) == alone));
      }
    }
  }
}

TEST_CASE("a sparse product large enough to read ahead sums each row", "[operations]") {
  tc::Matrix<float> dense(7000, 301);
  for (std::size_t i = 0; i < dense.view().size(); ++i)
    dense.view()[i] = static_cast<float>(i % 13);
  const std::vector<std::uint32_t> offsets{0, 0, 1, 9, 18, 18, 47};
  std::vector<std::uint32_t> indices(offsets.back());
  for (std::uint32_t i = 0; i < indices.size(); ++i) indices[i] = 7 + 152 * i;  // to the last row
  const std::vector<float> values(indices.size(), 2);
  tc::Matrix<float> expected(offsets.size() - 1, dense.cols());
  for (std::size_t r = 0; r < expected.rows(); ++r) {
    for (std::size_t i = offsets[r]; i < offsets[r + 1]; ++i) {
      for (std::size_t c = 0; c < dense.cols(); ++c) expected(r, c) += 2 * dense(indices[i], c);
    }
  }
  for (const auto set : instruction_sets()) {
    tc::Matrix<float> result(expected.rows(), expected.cols());
    std::ranges::fill(result.view().elements(), NAN);
    cpu::sum_rows<float>(set, {{offsets.data(), indices.data(), values.data()},
                               dense.view(),
                               result.view(),
                               {0, result.rows(), 0, 0}});
    CHECK(std::ranges::equal(result.view().elements(), expected.view().elements()));
  }
}

TEST_CASE("the fused decoder equals its parts, with logits that would overflow", "[operations]") {
  const Exact device;
  CaseInputs<Exact> in(device);
  const auto x = in.dense({19, 5}, 500);
  const auto weight = in.dense({1700, 5});
  const auto bags = in.bags({19, 1700});
  tc::Matrix<double> transposed(5, 1700);
  for (std::size_t i = 0; i < weight.value.size(); ++i) transposed(i % 5, i / 5) = weight.value[i];
  tc::Tape<Exact> tape(device);
  const auto fused = decoder_loss(tape, x, weight, in.dense({1, 1700}, 0), bags);
  const auto separate = softmax_loss(tape, linear(tape, x, tape.input(transposed.view())), bags);
  CHECK(relative_error(numbers(device, fused.value), numbers(device, separate.value)) < 1e-12);
}

TEST_CASE("a variable used twice gets both gradients", "[operations]") {
  const Exact device;
  CaseInputs<Exact> in(device);
  const auto x = in.dense({1, 3});
  tc::Tape<Exact> tape(device);
  const auto square = batched_dot(tape, x, x);
  CHECK(std::abs(square.value[0] - (x.value[0] * x.value[0] + x.value[1] * x.value[1] +
                                    x.value[2] * x.value[2])) < 1e-14);
  tape.backward(square);
  CHECK(relative_error(numbers(device, x.gradient),
                       {2 * x.value[0], 2 * x.value[1], 2 * x.value[2]}) < 1e-14);
}

TEST_CASE("a wrong call names the operation and both shapes", "[operations]") {
  const Exact device;
  CaseInputs<Exact> in(device);
  tc::Tape<Exact> tape(device);
  CHECK_FAILS(tc::ArgumentError, "linear: shapes 2 x 3 and 4 x 5",
              linear(tape, in.dense({2, 3}), in.dense({4, 5})));
  CHECK_FAILS(tc::ArgumentError, "backward", tape.backward(in.dense({2, 1})));
  tc::Tape<Exact> inference(device, tc::Mode::inference);
  const auto loss = mean(inference, in.dense({2, 2}));
  CHECK(loss.gradient.size() == 0);
  CHECK_FAILS(tc::ArgumentError, "inference", inference.backward(loss));
}

TEST_CASE("the KL matches a Monte Carlo estimate", "[operations]") {
  const std::vector<double> alpha =
      GENERATE(std::vector<double>{1, 1, 1}, std::vector<double>{0.3, 2, 5});
  constexpr std::size_t draws = 100'000;
  const Exact device;
  const tc::DirichletPrior<Exact> prior(device, alpha);
  tc::Tape<Exact> tape(device);
  const tc::Gaussian<double> q{tape.variable({draws, 3}), tape.variable({draws, 3})};
  for (std::size_t i = 0; i < 3 * draws; ++i) {
    q.mean.value[i] = std::array{0.5, -1.0, 0.2}[i % 3];
    q.log_variance.value[i] = std::array{-1.0, 0.3, -2.0}[i % 3];
  }
  const auto log_density = [](double z, double mean, double log_variance) {
    return -(log_variance + (z - mean) * (z - mean) / std::exp(log_variance)) / 2;
  };
  const auto z = reparameterize(tape, q);
  double estimate = 0;
  for (std::size_t i = 0; i < 3 * draws; ++i) {
    estimate += log_density(z.value[i], q.mean.value[i], q.log_variance.value[i]) -
                log_density(z.value[i], prior.mean()[i % 3], prior.log_variance()[i % 3]);
  }
  const double kl = prior.kl(tape, q).value[0];
  CHECK(std::abs(estimate / draws - kl) < 0.015 * kl);
}

TEST_CASE("the quick exp is close, level past its range, and keeps NaN", "[operations]") {
  for (int i = -800; i <= 800; ++i) {
    const float x = static_cast<float>(i) / 10;
    REQUIRE(std::abs(quick_exp(x) / std::exp(double{x}) - 1) < 1e-6);
  }
  CHECK(quick_exp(-INFINITY) == quick_exp(-80.0F));
  CHECK(quick_tanh(1e30F) == 1);
  CHECK(std::isnan(quick_exp(NAN)));
}

TEST_CASE("the Gaussian-softmax model mixes its topics' words", "[operations]") {
  const Exact device;
  CaseInputs<Exact> in(device);
  const tc::GaussianSoftmax<Exact> topics(in.parameters, "topics", {2, 3, 7}, 100);
  tc::Tape<Exact> tape(device);
  const auto latent = in.dense({3, 2});
  const auto theta = topics.proportions(tape, latent).value;
  const auto bags = case_bags<double>({3, 7});
  double expected = 0;
  for (const auto& word : bags.row(2)) {
    double chance = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      double total = 0;
      for (std::size_t w = 0; w < 7; ++w) total += std::exp(100 * topics.beta()(k, w));
      chance += theta(2, k) * std::exp(100 * topics.beta()(k, word.column)) / total;
    }
    expected -= word.value * std::log(chance);
  }
  CHECK(std::abs(topics.loss(tape, latent, in.bags({3, 7})).value[2] - expected) < 1e-12);
}
