// Lesson 6. The topic model, equation by equation.
//
// The model squeezes a document through a few noisy numbers and must get its words back. Words that
// keep company are cheapest to send together, so the numbers come to stand for subjects. It is
// never told a subject, nor which comment goes with which article.

#include <cmath>
#include <cstdio>
#include <topiccomment/autograd.hpp>
#include <topiccomment/models/topic_network.hpp>
#include <topiccomment/text/sparse_batch.hpp>

#include "claims.hpp"
#include "picture.hpp"
#include "sample.hpp"

namespace tc = topiccomment;
using Cpu = tc::Cpu<float>;
using Tape = tc::Tape<Cpu>;
using Variable = tc::Variable<float>;
using Bags = tc::SparseBatchView<float>;

constexpr std::size_t topics = 16;
constexpr std::size_t hidden = 64;
constexpr std::size_t batch_size = 64;
constexpr std::size_t total_steps = 600;

// The weights. Where the paper adds a bias, we have a batch norm, whose shift does that job.
struct Weights {
  std::size_t words;
  tc::Parameters<Cpu> all{Cpu(), /*seed=*/1};
  tc::Parameter<Cpu>& w1 =
      all.add("W1", {words, hidden}, {.spread = 0.07}, tc::Learning::row_sparse);
  tc::BatchNorm<Cpu> norm1{all, "norm1", hidden};
  Variable w2 = all.add("W2", {hidden, topics}, {.spread = 0.3}).variable();
  tc::BatchNorm<Cpu> norm2{all, "norm2", topics};
  Variable w3 = all.add("W3", {topics, topics}, {.spread = 0.4}).variable();
  tc::BatchNorm<Cpu> norm3{all, "norm3", topics};
  Variable w4 = all.add("W4", {topics, topics}, {.spread = 0.4}).variable();
  tc::BatchNorm<Cpu> norm4{all, "norm4", topics};
  Variable m = all.add("M", {words, topics}, {.spread = 0.07}).variable();
  Variable b = all.add("b", {1, words}).variable();
};

// The encoder reads a bag of words X, with lesson 3's layer, and says where its topics may lie.
//
//     z = tanh(X W_1)        h = tanh(z W_2)        (Eq. 2, 3)
//     mu = h W_3        log v = h W_4        (Eq. 9, 10)
tc::Gaussian<float> encode(Tape& tape, const Weights& w, const Bags& x) {
  const Variable z = tc::tanh(tape, w.norm1(tape, tc::sparse_linear(tape, x, w.w1)));
  const Variable h = tc::tanh(tape, w.norm2(tape, tc::linear(tape, z, w.w2)));
  return {w.norm3(tape, tc::linear(tape, h, w.w3)), w.norm4(tape, tc::linear(tape, h, w.w4))};
}

// The decoder gets lesson 4's sample, and must guess each word of the document from that alone.
//
//     theta = mu + sqrt(v) epsilon        p = softmax(theta M^T + b)        (Eq. 5)
//     cost = -sum_i count_i log p_i        (Eq. 4)
Variable word_cost(Tape& tape, const Weights& w, const tc::Gaussian<float>& posterior,
                   const Bags& counts) {
  const Variable theta = tc::reparameterize(tape, posterior);
  const Variable logits = tc::add_bias(tape, tc::linear_transposed(tape, theta, w.m), w.b);
  return tc::mean(tape, tc::softmax_loss(tape, logits, counts));
}

// The KL is the cost of sending theta. With every alpha equal, lesson 5's prior is the same for all
// K topics, and its mean is 0.
//
//     mu_0 = 0        v_0 = (1 - 2/K) / alpha + 1 / (K alpha)        (Eq. 6, 7)
//     KL = 1/2 sum_k ((v_k + mu_k^2) / v_0 - log v_k + log v_0 - 1)        (Eq. 8)
Variable kl_cost(Tape& tape, const tc::Gaussian<float>& posterior, float alpha = 1) {
  const auto& [mu, log_v] = posterior;
  const float v0 = (1 - 2.0F / topics) / alpha + 1 / (topics * alpha);
  const float constant = std::log(v0) - 1;
  const Variable spread = tc::add(tape, tc::exp(tape, log_v), tc::multiply(tape, mu, mu));
  const Variable terms = tc::add(tape, tc::scale(tape, spread, 1 / v0), log_v, -1);
  const Variable each = tc::add(tape, tc::mean(tape, terms), tape.input({&constant, 1, 1}));
  return tc::scale(tape, each, topics / 2.0);  // the sum of K terms is K times their mean
}

// The loss is the sum of the two costs, in nats. At first the sample is of no use to the decoder,
// and a full KL would teach the encoder to say nothing. So the KL's weight starts at 0.
std::vector<course::Curve> train(Weights& w, const course::Sample& sample,
                                 tc::Ramp kl_weight = {.from = 0, .to = 1, .end = 0.5}) {
  const Cpu& cpu = w.all.device();
  tc::SparseBatch inputs(cpu, sample.tf_idf, batch_size, tc::Rows::may_repeat);
  tc::SparseBatch counts(cpu, sample.counts, batch_size, tc::Rows::may_repeat);
  std::vector<std::size_t> rows(batch_size);
  std::vector<course::Curve> costs{{"the words' cost", {}}, {"the KL", {}}};
  tc::Adam adam(w.all);
  Tape tape(cpu);
  for (std::size_t step = 0; step < total_steps; ++step) {
    for (std::size_t i = 0; i < batch_size; ++i)
      rows[i] = tc::Random(step).at(i).below(sample.seen);
    inputs.load(rows);
    counts.load(rows);
    tape.rewind();
    tape.set_step(/*seed=*/1, step);
    const tc::Gaussian<float> posterior = encode(tape, w, inputs.view());
    const Variable words = word_cost(tape, w, posterior, counts.view());
    const Variable kl = kl_cost(tape, posterior);
    tape.backward(tc::add(tape, words, kl, kl_weight.at(static_cast<double>(step) / total_steps)));
    adam.step(0.01);
    costs[0].values.push_back(words.value[0]);
    costs[1].values.push_back(kl.value[0]);
  }
  return costs;
}

// A vector for every document. The paper takes the dot product of the encoder's h (Eq. 1). We take
// the posterior mean at unit length, so that a long vector cannot win every match.
tc::Matrix<float> embed(const Weights& w, const course::Sample& sample) {
  tc::SparseBatch all(w.all.device(), sample.tf_idf, sample.documents.size());
  all.load(course::run_of(sample.documents.size()));
  Tape tape(w.all.device(), tc::Mode::inference);  // keeps no notes; batch norm uses running means
  return tc::to_host(tape.device(), tc::unit_rows(tape, encode(tape, w, all.view()).mean).value);
}

// The library's TopicNetwork is the same model, made of the modules MlpEncoder, LogisticNormal,
// SoftmaxDecoder and DirichletPrior. Their operations are fused for speed. Given our weights and
// the same noise, it should give the same loss.
void compare_with_library(const Weights& w, const course::Sample& sample, course::Claims& claims) {
  const Cpu& cpu = w.all.device();
  tc::TopicNetwork network(cpu, {.words = w.words, .hidden = hidden, .topics = topics});
  network.parameters().copy_from(w.all);
  tc::SparseBatch inputs(cpu, sample.tf_idf, batch_size);
  tc::SparseBatch counts(cpu, sample.counts, batch_size);
  inputs.load(course::run_of(batch_size));
  counts.load(course::run_of(batch_size));

  Tape tape(cpu);
  const tc::Gaussian<float> posterior = encode(tape, w, inputs.view());
  const float ours[] = {word_cost(tape, w, posterior, counts.view()).value[0],
                        kl_cost(tape, posterior).value[0]};
  tape.rewind();  // which repeats the noise
  const auto [words, kl] = network.losses(tape, inputs.view(), counts.view());
  const float theirs[] = {tc::mean(tape, words).value[0], tc::mean(tape, kl).value[0]};
  std::printf("\nwords and KL: ours %.4f + %.4f, TopicNetwork's %.4f + %.4f\n", ours[0], ours[1],
              theirs[0], theirs[1]);
  claims.check(std::abs(ours[0] - theirs[0]) < 1e-3F && std::abs(ours[1] - theirs[1]) < 1e-4F,
               "the library's class gives the same loss");
}

// Each unseen article should now lie nearest to the comments on its subject.
int main(int argc, char** argv) try {
  const course::Sample sample(course::sample_folder(argc, argv));
  Weights weights{sample.counts.cols()};
  const double before = sample.share_matched(embed(weights, sample));
  course::plot("06_loss.svg", "The two costs of Eq. 8, in nats a document", train(weights, sample));
  const tc::Matrix<float> vectors = embed(weights, sample);
  const double after = sample.share_matched(vectors);

  std::printf("\nThe nearest comment to each unseen article:\n");
  for (const std::size_t article : course::run_of(sample.unseen, sample.seen)) {
    const std::size_t best = course::Sample::nearest(vectors, article, 0, sample.comments);
    std::printf("%10s  %s\n", sample.documents[article].subject.c_str(),
                sample.documents[best].text.c_str());
  }
  std::printf("\ncomments nearest to the right article: %.0f%% before, %.0f%% after\n",
              100 * before, 100 * after);
  course::Claims claims;
  claims.check(before < 0.35 && after > 0.7, "it has learned the subjects, with no labels");
  compare_with_library(weights, sample, claims);
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: hold the KL's weight at 10, and watch the KL fall: that is posterior collapse. Then hold it
// at 0. The words get cheaper than ever, but do the matches get better? Naming one of 12 subjects
// takes log 12 = 2.5 nats; compare that with the KL that the model chose to pay.
