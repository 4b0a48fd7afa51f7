#include "topiccomment/optim/adam.hpp"

#include "support/test.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/operation_cases.hpp"
#include "topiccomment/optim/schedule.hpp"

using namespace tc::detail;
using Exact = tc::Cpu<double>;

TEST_CASE("Adam follows its equations, and leaves untouched rows alone", "[optim]") {
  const Exact device;
  CaseInputs<Exact> in(device);
  auto& table = in.parameter({40, 70}, tc::Learning::row_sparse);
  auto& dense = in.parameter({70, 3}, tc::Learning::dense);
  const std::array batches{in.bags({3, 40}), in.bags({2, 40}),
                           in.bags({4, 40})};  // all, some, all rows
  tc::Adam<Exact> adam(in.parameters);

  struct Plain {
    tc::Parameter<Exact>* parameter;
    Numbers x, m = Numbers(x.size()), v = m;
  };
  std::array plain{Plain{&table, numbers(device, table.value())},
                   Plain{&dense, numbers(device, dense.value())}};
  double t = 0;
  for (const auto& batch : batches) {
    tc::Tape<Exact> tape(device);
    tape.backward(probe(tape, linear(tape, sparse_linear(tape, batch, table), dense.variable())));
    ++t;
    for (Plain& p : plain) {
      const Numbers g = full_gradient(device, *p.parameter);
      for (std::size_t i = 0; i < g.size(); ++i) {
        if (g[i] == 0) continue;
        p.m[i] = 0.9 * p.m[i] + 0.1 * g[i];
        p.v[i] = 0.999 * p.v[i] + 0.001 * g[i] * g[i];
        p.x[i] -= 0.01 * p.m[i] / (1 - std::pow(0.9, t)) /
                  (std::sqrt(p.v[i] / (1 - std::pow(0.999, t))) + 1e-8);
      }
    }
    adam.step(0.01);
    for (const Plain& p : plain)
      CHECK(relative_error(numbers(device, p.parameter->value()), p.x) < 1e-12);
    CHECK(full_gradient(device, dense) == Numbers(dense.value().size()));
  }
}

TEST_CASE("clipping scales dense and sparse gradients together", "[optim]") {
  const Exact device;
  CaseInputs<Exact> in(device);
  auto& table = in.parameter({40, 70}, tc::Learning::row_sparse);
  auto& dense = in.parameter({70, 3}, tc::Learning::dense);
  tc::Tape<Exact> tape(device);
  tape.backward(
      probe(tape, linear(tape, sparse_linear(tape, in.bags({2, 40}), table), dense.variable())));
  double squares = 0;
  for (auto* parameter : {&table, &dense}) {
    for (const double g : full_gradient(device, *parameter)) squares += g * g;
  }
  // With a huge epsilon, Adam's first step is rate x gradient / epsilon.
  const double longest = std::sqrt(squares) * GENERATE(0.25, 2.0);
  const double expected =
      dense.value()[0] - dense.variable().gradient[0] * std::min(1.0, longest / std::sqrt(squares));
  tc::Adam<Exact>(in.parameters, {.epsilon = 1e9, .clip_norm = longest}).step(1e9);
  CHECK(std::abs(dense.value()[0] - expected) < 1e-6);
}

TEST_CASE("annealing rises from 0 and then holds", "[optim]") {
  const tc::Ramp ramp = tc::Ramp::annealing(0.5, 0.25);
  CHECK(Numbers{ramp.at(0), ramp.at(0.125), ramp.at(0.25), ramp.at(1)} ==
        Numbers{0, 0.25, 0.5, 0.5});
}
