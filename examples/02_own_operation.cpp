// Lesson 2. An operation of your own, and how to know that its gradient is right.
//
//     softplus(x) = log(1 + exp(x))        softplus'(x) = 1 / (1 + exp(-x))
//
// A wrong gradient seldom crashes: the model just learns a little worse, and nobody finds out. So
// every operation in the library is held to central differences, as this one will be.

#include <cmath>
#include <concepts>
#include <cstdio>
#include <iostream>
#include <topiccomment/autograd.hpp>
#include <vector>

#include "claims.hpp"

namespace tc = topiccomment;

// A pass says what happens to element i. The device decides how to loop: a CPU in tiles, a GPU with
// a thread for each element. That is why it is a plain struct, which can be copied to either.
template <std::floating_point T>
struct SoftplusForward {
  tc::Variable<T> x, y;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    // The same function, arranged so that exp never overflows.
    y.value[i] = std::fmax(x.value[i], T{0}) + std::log1p(std::exp(-std::abs(x.value[i])));
  }
};

enum class Bug { none, overwrites };

template <std::floating_point T>
struct SoftplusBackward {
  tc::Variable<T> x, y;
  Bug bug;
  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t i) const {
    if (bug == Bug::overwrites) x.gradient[i] = 0;  // the classic slip: = where += belongs
    x.gradient[i] += y.gradient[i] / (1 + std::exp(-x.value[i]));
  }
};

// Compute now, and leave a note for later. The note captures by value: variables are only views,
// and this function is long gone when the note is read.
template <tc::Device D, std::same_as<tc::Scalar<D>> T>
tc::Variable<T> softplus(tc::Tape<D>& tape, tc::Variable<T> x, Bug bug) {
  const tc::Variable<T> y = tape.variable(x.shape());
  tape.device().for_each(x.value.size(), SoftplusForward<T>{x, y});
  tape.describe("softplus", {x}, y);  // names it for pictures, and checks that x has a gradient
  tape.record([=](const D& device) {
    device.for_each(x.value.size(), SoftplusBackward<T>{x, y, bug});
  });
  return y;
}

// How far the tape's gradient is from (loss(x + h) - loss(x - h)) / 2h, summed over the elements.
template <std::floating_point T>
double gradient_error(double h, Bug bug = Bug::none) {
  tc::Tape tape{tc::Cpu<T>()};
  const std::vector<T> values{-3, -1, T{0.25}, 1, 2, 5};
  const tc::Variable<T> x = tape.input({values.data(), 2, 3});
  // It uses x twice on purpose. With one use, overwriting and adding would look the same.
  const auto loss = [&] { return tc::mean(tape, tc::add(tape, softplus(tape, x, bug), x, -0.5)); };
  tape.backward(loss());

  double error = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto loss_at = [&](double shift) {
      x.value[i] = static_cast<T>(values[i] + shift);
      const double result = loss().value[0];
      x.value[i] = values[i];
      return result;
    };
    error += std::abs((loss_at(h) - loss_at(-h)) / (2 * h) - x.gradient[i]);
  }
  return error;
}

// The library's check_gradient does the same for every parameter of a model, and names the element
// that is furthest off.
tc::GradientCheck library_check(Bug bug) {
  tc::Parameters parameters{tc::Cpu<double>()};
  const auto x = parameters.add("x", {2, 3}, {.spread = 3}).variable();
  tc::GradientCheck check = tc::check_gradient(parameters, [&](auto& tape) {
    return tc::mean(tape, tc::add(tape, softplus(tape, x, bug), x, -0.5));
  });
  std::cout << check << '\n';
  return check;
}

int main() {
  // Two errors pull against each other. The curve's bend costs about h^2, and rounding about
  // epsilon / h. In float they meet so high up that a small bug could hide below them, which is
  // why the library's devices are templates on the scalar type.
  std::printf("       h     float    double\n");
  for (const double h : {1e-1, 1e-2, 1e-3, 1e-5, 1e-7, 1e-9, 1e-12}) {
    std::printf("%8.0e  %8.0e  %8.0e\n", h, gradient_error<float>(h), gradient_error<double>(h));
  }
  const double with_bug = gradient_error<double>(1e-5, Bug::overwrites);
  std::printf("with the bug, in double: %.2f\n", with_bug);

  course::Claims claims;
  // "error < limit" is false for a NaN. "Fail if error > limit" would let one through.
  claims.check(gradient_error<double>(1e-5) < 1e-9, "the gradient is right to nine places");
  claims.check(gradient_error<float>(1e-5) > 1e-4, "float could not have shown that");
  claims.check(with_bug > 0.1, "the check catches a pass that overwrites");
  claims.check(library_check(Bug::none).passed() && !library_check(Bug::overwrites).passed(),
               "and so does check_gradient");
  return claims.exit_status();
}

// Try: write swish(x) = x / (1 + exp(-x)), and let the check mark your derivative. Then write relu
// and put a 0 among the values. The check fails at every h: is the operation wrong, or the check?
