// Solution to lesson 5.
//
// A topic's mean share under the Dirichlet is its alpha over the sum of all, here 5 / 14. The
// logistic normal favours the same topic, but by less.
//
// With equal alphas, Eq. 6 and 7 give every topic
//
//     mean = 0        variance = (1 - 1/K) / alpha
//
// So without the softmax nothing of the Dirichlet is left. The prior is a plain round Gaussian, and
// alpha only sets its width.

#define main run_lesson
#include "../05_dirichlet.cpp"
#undef main

double first_topics_share(const char* name, const tc::Matrix<float>& theta) {
  show(name, theta);
  double share = 0;
  for (std::size_t row = 0; row < samples; ++row) share += theta(row, 0) / samples;
  std::printf("  the first topic's mean share is %.2f\n", share);
  return share;
}

int main() {
  std::vector<double> alpha(topics, 1);
  alpha[0] = 5;
  const double real = first_topics_share("Dirichlet", dirichlet(alpha));
  const double stand_in = first_topics_share("logistic normal", logistic_normal(alpha));
  course::Claims claims;
  claims.check(std::abs(real - 5.0 / 14) < 0.01, "the Dirichlet gives it 5 / 14");
  claims.check(stand_in > 0.2 && stand_in < real,
               "the logistic normal favours it too, but by less");

  const tc::Cpu cpu;
  const Prior prior(cpu, std::vector<double>(topics, 0.5));
  bool round = true;
  for (std::size_t k = 0; k < topics; ++k) {
    round &= std::abs(prior.mean()[k]) < 1e-6F;
    round &= std::abs(std::exp(prior.log_variance()[k]) - (1 - 1.0 / topics) / 0.5) < 1e-5;
  }
  claims.check(round, "equal alphas give a round Gaussian at 0");
  return claims.exit_status();
}
