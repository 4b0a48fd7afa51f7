// Solution to lesson 2.
//
// With s = sigmoid(x), the product rule gives
//
//     swish(x) = x s        swish'(x) = s + x s (1 - s)
//
// At 0, relu has a kink and no derivative. Central differences straddle the kink and give the mean
// of its two slopes, 0.5, however small h is. The operation may choose 0 or 1, so neither it nor
// the check is wrong: keep the checked values away from kinks.

#include <cmath>
#include <iostream>
#include <topiccomment/autograd.hpp>

#include "../claims.hpp"

namespace tc = topiccomment;
using Cpu = tc::Cpu<double>;
using Variable = tc::Variable<double>;

// On the CPU a lambda can be a pass too.
Variable swish(tc::Tape<Cpu>& tape, Variable x) {
  const Variable y = tape.variable(x.shape());
  const auto sigmoid = [=](std::size_t i) { return 1 / (1 + std::exp(-x.value[i])); };
  tape.device().for_each(x.value.size(),
                         [=](std::size_t i) { y.value[i] = x.value[i] * sigmoid(i); });
  tape.record([=](const Cpu& device) {
    device.for_each(x.value.size(), [=](std::size_t i) {
      const double s = sigmoid(i);
      x.gradient[i] += y.gradient[i] * (s + x.value[i] * s * (1 - s));
    });
  });
  return y;
}

int main() {
  tc::Parameters parameters{Cpu()};
  const Variable x = parameters.add("x", {2, 3}, {.spread = 3}).variable();
  const auto check = [&](Variable (*operation)(tc::Tape<Cpu>&, Variable)) {
    tc::GradientCheck result = tc::check_gradient(
        parameters, [&](auto& tape) { return tc::mean(tape, operation(tape, x)); });
    std::cout << result << '\n';
    return result;
  };

  course::Claims claims;
  claims.check(check(swish).passed(), "swish's derivative is right");
  claims.check(check(tc::relu).passed(), "so is relu's, away from 0");
  x.value(1, 2) = 0;
  const tc::GradientCheck kink = check(tc::relu);
  claims.check(!kink.passed() && kink.row == 1 && kink.col == 2, "the check fails at the kink");
  claims.check(std::abs(kink.numeric - 0.5 / 6) < 1e-6,
               "where it sees half a slope, in a mean of six");
  return claims.exit_status();
}
