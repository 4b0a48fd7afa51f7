#include <sstream>

#include "support/test.hpp"
#include "topiccomment/autograd.hpp"

using Exact = tc::Cpu<double>;

namespace {

/// The identity, but one element's gradient is multiplied by `factor`.
tc::Variable<double> spoiled(tc::Tape<Exact>& tape, tc::Variable<double> x, std::size_t element,
                             double factor) {
  const auto y = scale(tape, x, 1);
  tape.record([=](const Exact&) { y.gradient[element] *= factor; });
  return y;
}

}  // namespace

TEST_CASE("check_gradient names the one wrong element", "[autograd]") {
  tc::Parameters parameters{Exact()};
  const auto first = parameters.add("first", {3, 4}, {.centre = 2, .spread = 1}).variable();
  const auto second = parameters.add("second", {3, 4}, {.centre = 2, .spread = 1}).variable();
  const double factor = GENERATE(1.0, 1.001, 0.0, std::nan(""));
  const tc::GradientCheck check = check_gradient(parameters, [&](tc::Tape<Exact>& tape) {
    return mean(tape, multiply(tape, first, spoiled(tape, second, 6, factor)));
  });
  std::ostringstream line;
  line << check;
  CHECK(check.passed() == (factor == 1));
  CHECK(line.str().starts_with(factor == 1 ? "passed: "
                                           : "FAILED: the worst element is second(1, 2)"));
}

TEST_CASE("check_gradient finds a wrong row among many unused ones", "[autograd]") {
  tc::Parameters parameters{Exact()};
  const tc::Embedding table(parameters, "table", {5000, 2});
  const tc::Embedding unused(parameters, "unused", {2, 2});
  const std::vector<std::uint32_t> words{17, 4321};
  const auto check = check_gradient(
      parameters, [&](auto& tape) { return mean(tape, spoiled(tape, table(tape, words), 3, 2)); },
      {.most_elements = 20});
  CHECK_FALSE(check.passed());
  CHECK((check.parameter == "table.weight" && check.row == 4321 && check.col == 1));
}

TEST_CASE("check_gradient repeats the noise, and leaves only the values as they were",
          "[autograd]") {
  tc::Parameters parameters{Exact()};
  const tc::Embedding table(parameters, "table", {6, 3});
  const tc::BatchNorm norm(parameters, "norm", 3);
  const std::vector<std::uint32_t> words{0, 2, 2, 5};
  const auto loss = [&](auto& tape) {
    return l2_penalty(tape, dropout(tape, tanh(tape, norm(tape, table(tape, words))), 0.3));
  };
  const auto values = [&] {
    std::vector<tc::Matrix<double>> all;
    for (const auto& parameter : parameters) all.emplace_back(parameter->value());
    return all;
  };
  tc::Tape earlier(parameters.device());
  earlier.backward(loss(earlier));
  const auto before = values();
  CHECK(check_gradient(parameters, loss).passed());
  CHECK((values() == before));

  int calls = 0;
  CHECK_FAILS(tc::Error, "stop", check_gradient(parameters, [&](auto& tape) {
                if (++calls == 3) throw tc::Error("stop");
                return loss(tape);
              }));
  CHECK((values() == before));
  tc::Adam(parameters).step(1);  // with no gradient, it moves nothing
  CHECK((values() == before));
}

TEST_CASE("check_gradient refuses a check that could not fail", "[autograd]") {
  tc::Parameters parameters{Exact()};
  parameters.add("frozen", {1, 1}, {}, tc::Learning::none);
  const auto constant = [](auto& tape) { return tape.zeros({1, 1}); };
  CHECK_FAILS(tc::ArgumentError, "nothing was checked", check_gradient(parameters, constant));
  parameters.add("unused", {1, 1});
  CHECK_FAILS(tc::ArgumentError, "nothing was checked", check_gradient(parameters, constant));
  CHECK_FAILS(tc::ArgumentError, "positive",
              check_gradient(parameters, constant, {.most_elements = 0}));
}

TEST_CASE("in float, check_gradient notices a missing pass under a large mean", "[autograd]") {
  tc::Parameters parameters{tc::Cpu()};
  const auto x = parameters.add("x", {32, 32}, {.spread = 1}).variable();
  const bool missing = GENERATE(false, true);
  const auto check = check_gradient(parameters, [&](auto& tape) {
    const auto y = tanh(tape, x);
    return mean(tape, missing ? tape.input(y.value) : y);
  });
  CHECK(check.passed() != missing);
}
