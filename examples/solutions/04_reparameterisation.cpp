// Solution to lesson 4.
//
// The score function multiplies f by (z - m) / v, whose spread is 1 / sqrt(v). With less noise the
// samples' values of f differ less, so it learns less from each, and yet it multiplies all of f by
// a larger number. The reparameterised variance, 4v, falls instead.
//
// A baseline takes away the part of f that every sample shares. In 100 dimensions that removes
// about 98% of the variance. What is left is the noise of the other 99 dimensions, which is still
// over a hundred times the reparameterised variance.

#define main run_lesson
#include "../04_reparameterisation.cpp"
#undef main

Estimates score_function(std::size_t dimensions, double variance, bool with_baseline) {
  const double baseline = with_baseline ? static_cast<double>(dimensions) * (m * m + variance) : 0;
  Estimates estimates;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const auto z = [&](std::size_t d) {
      return m + std::sqrt(variance) * tc::Random(sample).at(d).normal();
    };
    double f = 0;
    for (std::size_t d = 0; d < dimensions; ++d) f += z(d) * z(d);
    estimates.add((f - baseline) * (z(0) - m) / variance);
  }
  std::printf("v = %4.2f, baseline %3.0f: mean %6.2f, variance %9.1f\n", variance, baseline,
              estimates.mean, estimates.variance());
  return estimates;
}

int main() {
  const Estimates plain = score_function(100, 1, false);
  const Estimates quiet = score_function(100, 0.01, false);
  const Estimates centred = score_function(100, 1, true);
  course::Claims claims;
  claims.check(quiet.variance() > 10 * plain.variance(),
               "less noise makes the score function worse");
  claims.check(centred.near(2 * m), "a baseline keeps it right on average");
  claims.check(centred.variance() < 0.03 * plain.variance(), "and removes most of its variance");
  claims.check(centred.variance() > 100 * estimate(100).reparameterised.variance(),
               "but the trick is still far better");
  return claims.exit_status();
}
