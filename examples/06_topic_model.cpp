// Lesson 6. The topic model, put together from modules.
//
//     words -> encoder -> posterior -> sample -> decoder -> words
//
// The model squeezes a document through a few noisy numbers and must get its words back. Words that
// keep company are cheapest to send together, so the numbers come to stand for subjects. It is
// never told a subject, nor which comment goes with which article.

#include <cstdio>
#include <topiccomment/nn/dirichlet_prior.hpp>
#include <topiccomment/nn/logistic_normal.hpp>
#include <topiccomment/nn/mlp_encoder.hpp>
#include <topiccomment/nn/softmax_decoder.hpp>
#include <topiccomment/ops/add.hpp>
#include <topiccomment/ops/mean.hpp>
#include <topiccomment/ops/unit_rows.hpp>
#include <topiccomment/optim/adam.hpp>
#include <topiccomment/optim/schedule.hpp>
#include <topiccomment/text/sparse_batch.hpp>

#include "claims.hpp"
#include "sample.hpp"

namespace tc = topiccomment;
using Cpu = tc::Cpu<float>;

constexpr std::size_t topics = 16;
constexpr std::size_t hidden = 64;
constexpr std::size_t batch_size = 64;
constexpr std::size_t steps = 600;

// Each module adds its weights to `parameters`, where the optimiser finds them.
struct Network {
  Network(const Cpu& cpu, std::size_t words)
      : parameters(cpu, /*seed=*/1),
        encoder(parameters, "encoder", {words, hidden, topics}),
        posterior(parameters, "posterior", {topics, topics}),
        decoder(parameters, "decoder", {topics, words}),
        prior(cpu, std::vector<double>(topics, 1)) {}

  tc::Parameters<Cpu> parameters;
  tc::MlpEncoder<Cpu> encoder;        // Eq. 2 and 3; its first layer is lesson 3's
  tc::LogisticNormal<Cpu> posterior;  // Eq. 9 and 10
  tc::SoftmaxDecoder<Cpu> decoder;    // Eq. 4 and 5
  tc::DirichletPrior<Cpu> prior;      // Eq. 6 and 7, from lesson 5
};

void train(const Cpu& cpu, Network& network, const course::Sample& sample) {
  // Common words get a head start, so that no topic is spent on them.
  network.decoder.start_from_frequencies(cpu, sample.counts);
  tc::SparseBatch inputs(cpu, sample.tf_idf, batch_size, tc::Rows::may_repeat);
  tc::SparseBatch targets(cpu, sample.counts, batch_size, tc::Rows::may_repeat);
  std::vector<std::size_t> rows(batch_size);
  tc::Adam adam(network.parameters);
  tc::Tape tape(cpu);
  // At first the sample is of no use to the decoder, and a full KL would teach the encoder to say
  // nothing. So its weight starts at 0.
  const tc::Ramp kl_weight{.from = 0, .to = 1, .end = 0.5};

  float word_nats = 0;
  float kl_nats = 0;
  for (std::size_t step = 1; step <= steps; ++step) {
    for (std::size_t i = 0; i < batch_size; ++i)
      rows[i] = tc::Random(step).at(i).below(sample.seen);
    inputs.load(rows);
    targets.load(rows);
    tape.rewind();
    tape.set_step(/*seed=*/1, step);

    const auto posterior = network.posterior(tape, network.encoder(tape, inputs.view()));
    const auto theta = tc::reparameterize(tape, posterior);  // lesson 4
    // Minus Eq. 8, in nats: the cost of the words given theta, plus the cost of sending theta.
    const auto words = tc::mean(tape, network.decoder.loss(tape, theta, targets.view()));
    const auto kl = tc::mean(tape, network.prior.kl(tape, posterior));
    tape.backward(tc::add(tape, words, kl, kl_weight.at(static_cast<double>(step) / steps)));
    adam.step(0.01);

    word_nats += words.value[0];
    kl_nats += kl.value[0];
    if (step % 100 != 0) continue;
    std::printf("to step %zu  words %5.1f  KL %4.1f\n", step, word_nats / 100, kl_nats / 100);
    word_nats = kl_nats = 0;
  }
}

// A vector for every document. The paper takes the dot product of the encoder's h (Eq. 1). We take
// the posterior mean at unit length, so that a long vector cannot win every match.
tc::Matrix<float> embed(const Cpu& cpu, const Network& network, const course::Sample& sample) {
  tc::SparseBatch all(cpu, sample.tf_idf, sample.documents.size());
  all.load(course::run_of(sample.documents.size()));
  tc::Tape tape(cpu, tc::Mode::inference);  // keeps no notes; batch norm uses its running means
  const auto means = network.posterior.mean(tape, network.encoder(tape, all.view()));
  return tc::to_host(cpu, tc::unit_rows(tape, means).value);
}

int main(int argc, char** argv) try {
  const course::Sample sample(course::sample_folder(argc, argv));
  const Cpu cpu;
  Network network(cpu, sample.counts.cols());
  const double before = sample.share_matched(embed(cpu, network, sample));
  train(cpu, network, sample);
  const tc::Matrix<float> vectors = embed(cpu, network, sample);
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
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: hold the KL's weight at 10, and watch the KL fall: that is posterior collapse. Then hold it
// at 0. The words get cheaper than ever, but do the matches get better? Naming one of 12 subjects
// takes log 12 = 2.5 nats; compare that with the KL that the model chose to pay.
