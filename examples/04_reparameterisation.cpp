// Lesson 4. The reparameterisation trick, and its variance.
//
// The topic model draws a sample in the middle of its forward pass, and the loss of Eq. 8 is an
// average over such samples. How does a gradient get past a roll of dice? For z ~ N(m, v) there
// are two answers, and both are right on average:
//
//     d/dm E[f(z)] = E[f(z) (z - m) / v]        (the score function)
//     d/dm E[f(z)] = E[f'(z)]        z = m + sqrt(v) e        e ~ N(0, 1)        (reparameterised)
//
// The first only sees how good a sample was. The second moves the dice into e, which depends on no
// weight, and so sees which way is better. Training takes one sample a document, so what counts is
// how far one sample strays. We use f(z) = |z|^2, whose true gradient is known: 2m.

#include <cmath>
#include <cstdio>
#include <topiccomment/cpu/cpu.hpp>
#include <topiccomment/ops/l2_penalty.hpp>
#include <topiccomment/ops/reparameterize.hpp>

#include "claims.hpp"

namespace tc = topiccomment;

constexpr std::size_t samples = 10'000;
constexpr float m = 1;
constexpr float v = 1;

// Gathers one-sample estimates of the gradient.
struct Estimates {
  void add(double estimate) {
    mean += estimate / samples;
    mean_square += estimate * estimate / samples;
  }
  double variance() const { return mean_square - mean * mean; }
  bool near(double truth) const {
    return std::abs(mean - truth) < 4 * std::sqrt(variance() / samples);  // four standard errors
  }

  double mean = 0;
  double mean_square = 0;
};

struct Contest {
  Estimates score_function;
  Estimates reparameterised;
};

// Estimates the gradient for the first of z's dimensions.
Contest estimate(std::size_t dimensions) {
  tc::Tape tape{tc::Cpu()};
  // Noise is a function of (seed, step, operation, row, column), not a generator's next number, so
  // any thread on any device draws the same e.
  tape.set_step(/*seed=*/1, /*step=*/0);

  // One row a sample. Eq. 10's layer gives log v, since its output can be negative and v cannot.
  const tc::Gaussian<float> gaussian{tape.variable({samples, dimensions}),
                                     tape.variable({samples, dimensions})};
  for (float& each : gaussian.mean.value.elements()) each = m;
  for (float& each : gaussian.log_variance.value.elements()) each = std::log(v);
  const auto z = tc::reparameterize(tape, gaussian);
  tape.backward(tc::l2_penalty(tape, z));  // the mean of f over the rows

  Contest contest;
  for (std::size_t row = 0; row < samples; ++row) {
    float f = 0;
    for (std::size_t d = 0; d < dimensions; ++d) f += z.value(row, d) * z.value(row, d);
    contest.score_function.add(f * (z.value(row, 0) - m) / v);
    contest.reparameterised.add(gaussian.mean.gradient(row, 0) * samples);  // undoes the mean
  }
  return contest;
}

int main() {
  std::printf("The true gradient is %.0f.\n\n", 2 * m);
  std::printf("                score function    reparameterised\n");
  std::printf("dimensions     mean   variance    mean   variance\n");
  bool unbiased = true;
  Contest last;
  for (const std::size_t dimensions : {1U, 10U, 100U}) {
    last = estimate(dimensions);
    const auto& [score, path] = last;
    std::printf("%10zu  %7.2f %10.1f %7.2f %10.1f\n", dimensions, score.mean, score.variance(),
                path.mean, path.variance());
    unbiased = unbiased && score.near(2 * m) && path.near(2 * m);
  }

  // The score function blames each dimension for the noise of all the others. With the paper's 100
  // topics, even the mean of all these samples may have the wrong sign.
  course::Claims claims;
  claims.check(unbiased, "both are right on average");
  claims.check(std::abs(last.reparameterised.variance() / (4 * v) - 1) < 0.1,
               "the reparameterised variance stays at 4v");
  claims.check(last.score_function.variance() > 1000 * last.reparameterised.variance(),
               "in 100 dimensions the score function's is over 1,000 times that");
  return claims.exit_status();
}

// Try: set v to 0.01. Why does less noise make the score function worse? Then subtract f's average,
// dimensions * (m * m + v), from f. This "baseline" keeps the score function right on average; how
// much of the gap does it close?
