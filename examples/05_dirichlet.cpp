// Lesson 5. The Dirichlet, against the logistic normal that stands in for it.
//
// A document's topic proportions are positive and sum to 1. The classic prior for them is the
// Dirichlet, whose alpha says how many topics a document tends to mix. But its sample is not
// a shifted and scaled piece of fixed noise, so lesson 4's trick does not apply. The way round is
// to draw a Gaussian and take its softmax, with Eq. 6 and 7 choosing the Gaussian:
//
//     mean_k = log alpha_k - 1/K sum_j log alpha_j
//     variance_k = (1 - 2/K) / alpha_k + 1/K^2 sum_j 1 / alpha_j
//
// How good is the likeness?

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <topiccomment/cpu/cpu.hpp>
#include <topiccomment/nn/dirichlet_prior.hpp>
#include <topiccomment/ops/softmax.hpp>
#include <vector>

#include "claims.hpp"
#include "picture.hpp"

namespace tc = topiccomment;
using Prior = tc::DirichletPrior<tc::Cpu<float>>;
using Tape = tc::Tape<tc::Cpu<float>>;

constexpr std::size_t topics = 10;
constexpr std::size_t samples = 4000;

// The real thing: a gamma sample for each topic, over their sum. The gamma sampler rejects and
// retries, and no gradient passes through that.
tc::Matrix<float> dirichlet(const std::vector<double>& alpha) {
  std::mt19937 generator(1);
  tc::Matrix<float> theta(samples, alpha.size());
  for (std::size_t row = 0; row < samples; ++row) {
    std::vector<double> gammas;
    double sum = 0;
    for (const double a : alpha) sum += gammas.emplace_back(std::gamma_distribution(a)(generator));
    for (std::size_t k = 0; k < alpha.size(); ++k)
      theta(row, k) = static_cast<float>(gammas[k] / sum);
  }
  return theta;
}

// The prior's Gaussian in each of `rows` rows, with its log variance raised by `widening`.
tc::Gaussian<float> gaussian(Tape& tape, const Prior& prior, std::size_t rows, float widening = 0) {
  const std::size_t cols = prior.mean().cols;
  const tc::Gaussian<float> result{tape.variable({rows, cols}), tape.variable({rows, cols})};
  for (std::size_t i = 0; i < rows * cols; ++i) {
    result.mean.value[i] = prior.mean()[i % cols];
    result.log_variance.value[i] = prior.log_variance()[i % cols] + widening;
  }
  return result;
}

tc::Matrix<float> logistic_normal(const std::vector<double>& alpha) {
  Tape tape{tc::Cpu()};
  const Prior prior(tape.device(), alpha);
  const auto z = tc::reparameterize(tape, gaussian(tape, prior, samples));
  return tc::to_host(tape.device(), tc::softmax(tape, z).value);
}

// The mean share of a document's largest topic, and of its smallest.
struct Shares {
  double largest = 0;
  double smallest = 0;
};

// Draws the first few documents as bar charts, and sums up all of them.
Shares show(const char* name, const tc::Matrix<float>& theta) {
  const char* const bars[] = {".", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::printf("  %-16s", name);
  for (std::size_t i = 0; i < 4 * topics; ++i) {
    std::printf("%s%s", bars[std::lround(8 * theta.view()[i])], (i + 1) % topics == 0 ? "  " : "");
  }
  Shares shares;
  for (std::size_t row = 0; row < samples; ++row) {
    const auto [least, most] = std::ranges::minmax(theta.view().slice(row, 1).elements());
    shares.largest += most / samples;
    shares.smallest += least / samples;
  }
  std::printf("largest %.2f, smallest %.0e\n", shares.largest, shares.smallest);
  return shares;
}

// Three proportions that sum to 1 are a point in a triangle, the simplex. A corner is one topic
// alone.
void draw_simplices() {
  course::Picture picture("Above: the Dirichlet. Below: the logistic normal.", 470);
  double left = 20;
  for (const char* each : {"10", "1", "0.1"}) {
    const std::vector<double> alpha(3, std::stod(each));
    double base = 230;
    for (const tc::Matrix<float>& theta : {dirichlet(alpha), logistic_normal(alpha)}) {
      const auto at = [&](double b, double c) {
        return course::Point{left + 210 * b + 105 * c, base - 182 * c};
      };
      picture.line({at(0, 0), at(1, 0), at(0, 1), at(0, 0)});
      for (std::size_t row = 0; row < 600; ++row) picture.dot(at(theta(row, 1), theta(row, 2)));
      base += 200;
    }
    picture.text({left + 105, 454}, std::string("alpha = ") + each, "middle");
    left += 235;
  }
  picture.save_as("05_simplex.svg");
}

int main() {
  draw_simplices();
  std::vector<Shares> real;
  std::vector<Shares> stand_in;
  bool alike = true;
  for (const double each : {10.0, 1.0, 0.1}) {
    const std::vector<double> alpha(topics, each);
    std::printf("alpha = %g\n", each);
    real.push_back(show("Dirichlet", dirichlet(alpha)));
    stand_in.push_back(show("logistic normal", logistic_normal(alpha)));
    alike = alike && std::abs(real.back().largest - stand_in.back().largest) < 0.03;
  }
  course::Claims claims;
  claims.check(real[2].largest > 3 * real[0].largest, "a small alpha gives a document few topics");
  claims.check(alike, "the two agree on how large the largest topic is");
  // The log of a gamma sample has a long tail to the left, which a Gaussian lacks.
  claims.check(stand_in[2].smallest > 10 * real[2].smallest,
               "but only the Dirichlet makes a topic all but vanish");

  // The second prize: between two Gaussians the KL of Eq. 8 has a closed form.
  //
  //     KL = 1/2 sum (v / v_0 + (m - m_0)^2 / v_0 - 1 + log v_0 - log v)
  //
  // The paper prints log v - log v_0. That goes negative for a narrow posterior, and would pay the
  // model without limit for shrinking v.
  Tape tape{tc::Cpu()};
  const Prior prior(tape.device(), std::vector<double>(topics, 1));
  const auto kl = [&](float widening) {
    return prior.kl(tape, gaussian(tape, prior, 1, widening)).value[0];
  };
  std::printf("\nKL from the prior: narrower %.2f, the same %.2f, wider %.2f\n", kl(-1), kl(0),
              kl(1));
  claims.check(std::abs(kl(0)) < 1e-5F && kl(-1) > 1 && kl(1) > 1,
               "the KL is 0 at the prior, and positive on either side");
  return claims.exit_status();
}

// Try: make one topic's alpha five times the others', and watch its bar in both rows. Then work out
// Eq. 6 and 7 for equal alphas. Without the softmax, what is left of the Dirichlet?
