// Lesson 8. Joint training: much text, and a few pairs.
//
// A pair says "this comment answers that article", but pairs are scarce. Unpaired text is
// plentiful, but says only which words keep company. Eq. 11 trains one encoder on both:
//
//     loss = loss_topics + lambda loss_pairs
//
// The sample's comments share so many words with its articles that lesson 6 needed no pairs. So we
// make it hard: here the comments are in another language. Lesson 6's network is in the library as
// TopicNetwork, and its loop as Trainer. We write the Objective: what a batch is, and what it
// costs.

#include <cstdint>
#include <cstdio>
#include <span>
#include <topiccomment/models/topic_network.hpp>
#include <topiccomment/models/trainer.hpp>
#include <topiccomment/ops/add.hpp>
#include <topiccomment/ops/in_batch_loss.hpp>
#include <topiccomment/ops/unit_rows.hpp>
#include <topiccomment/text/sparse_batch.hpp>

#include "claims.hpp"
#include "sample.hpp"

namespace tc = topiccomment;
using Cpu = tc::Cpu<float>;

// Gives the comments words of their own, in columns after the articles'.
void translate_comments(tc::SparseMatrix<float>& bags, std::size_t comments) {
  tc::SparseMatrix<float> result(2 * bags.cols());
  for (std::size_t row = 0; row < bags.rows(); ++row) {
    std::vector bag(bags.row(row).begin(), bags.row(row).end());
    for (auto& entry : bag)
      entry.column += static_cast<std::uint32_t>(row < comments ? bags.cols() : 0);
    result.add_row(bag);
  }
  bags = result;
}

// The weights of the two losses, and how many pairs there are.
struct Recipe {
  double text;
  double lambda;
  std::size_t pairs = 120;
};

class Joint {
 public:
  Joint(tc::TopicNetwork<Cpu>& network, const course::Sample& sample, Recipe recipe)
      : network_(network),
        examples_(sample.seen),
        recipe_(recipe),
        inputs_(network.device(), sample.tf_idf, 2 * recipe.pairs + batch_size(),
                tc::Rows::may_repeat),
        targets_(network.device(), sample.counts, batch_size()) {
    // The sample has no pairs, but both of its files go subject by subject. So an article and a
    // comment from equally far through them make one.
    const std::size_t pairs = recipe.pairs;
    const std::size_t articles = sample.seen - sample.comments;
    for (std::size_t p = 0; p < pairs; ++p) rows_.push_back(sample.comments + p * articles / pairs);
    for (std::size_t p = 0; p < pairs; ++p) rows_.push_back(p * sample.comments / pairs);
    // Pairs on the same subject form a group, and are not each other's wrong answers.
    for (std::size_t p = 0; p < pairs; ++p)
      groups_.push_back(static_cast<std::uint32_t>(p * 12 / pairs));
  }

  tc::Parameters<Cpu>& parameters() { return network_.parameters(); }
  std::size_t examples() const { return examples_; }
  static std::size_t batch_size() { return 64; }

  // One batch holds the pairs' articles, their comments, and the step's documents. The encoder
  // runs once, so batch norm sees them all alike and the sparse layer gets one gradient.
  void load(std::span<const std::size_t> documents, tc::Random /*unused*/) {
    rows_.resize(2 * recipe_.pairs);
    rows_.insert(rows_.end(), documents.begin(), documents.end());
    inputs_.load(rows_);
    targets_.load(documents);
  }

  tc::LossTerms<float> loss(tc::Tape<Cpu>& tape) const {
    const std::size_t pairs = recipe_.pairs;
    const auto [means, log_variances] =
        network_.posterior(tape, network_.encode(tape, inputs_.view()));
    const tc::Gaussian<float> of_documents{means.slice(2 * pairs, batch_size()),
                                           log_variances.slice(2 * pairs, batch_size())};
    const auto [words, kl] = network_.losses(tape, of_documents, targets_.view());

    // Each article must pick its own comment from the batch's, by a softmax over Eq. 1's scores.
    // The wrong answers come free. Cosines lie too close together for a softmax, hence the 14.
    const auto unit = tc::unit_rows(tape, means);
    const auto picking = tc::in_batch_loss(tape, unit.slice(0, pairs), unit.slice(pairs, pairs),
                                           {groups_.data(), pairs, 1}, 14);

    const auto weigh = [&](tc::Variable<float> each, double weight) {
      return tc::scale(tape, tc::mean(tape, each), weight);
    };
    // The KL goes back by itself, since the Trainer raises its weight as training goes on.
    return {tc::add(tape, weigh(words, recipe_.text), weigh(picking, recipe_.lambda)),
            weigh(kl, recipe_.text)};
  }

 private:
  tc::TopicNetwork<Cpu>& network_;
  std::size_t examples_;
  Recipe recipe_;
  std::vector<std::size_t> rows_;
  std::vector<std::uint32_t> groups_;
  tc::SparseBatch<Cpu> inputs_;
  tc::SparseBatch<Cpu> targets_;
};

// Returns the share of comments that end up nearest to the unseen article on their subject.
double train(const char* name, const course::Sample& sample, Recipe recipe) {
  const Cpu cpu;
  tc::TopicNetwork network(cpu, {.words = sample.counts.cols(), .hidden = 64, .topics = 8});
  network.start_from_frequencies(sample.counts);
  Joint objective(network, sample, recipe);
  const tc::TrainerOptions options{
      .epochs = 15, .learning_rate = tc::Ramp::constant(0.01), .kl_weight = {.to = 1, .end = 0.5}};
  tc::Trainer(cpu, objective, options).run();

  tc::SparseBatch all(cpu, sample.tf_idf, sample.documents.size());
  all.load(course::run_of(sample.documents.size()));
  tc::Tape tape(cpu, tc::Mode::inference);
  const auto means = network.vectors(tape, all.view(), tc::Representation::posterior_mean);
  const double share = sample.share_matched(tc::to_host(cpu, tc::unit_rows(tape, means).value));
  std::printf("%-12s %3.0f%%\n", name, 100 * share);
  return share;
}

int main(int argc, char** argv) try {
  course::Sample sample(course::sample_folder(argc, argv));
  translate_comments(sample.counts, sample.comments);
  translate_comments(sample.tf_idf, sample.comments);
  std::printf("Comments nearest to the right article, with %zu pairs:\n", Recipe{}.pairs);
  const double pairs_alone = train("pairs alone", sample, {.text = 0, .lambda = 1});
  const double text_alone = train("text alone", sample, {.text = 1, .lambda = 0});
  const double both = train("both", sample, {.text = 1, .lambda = 10});

  course::Claims claims;
  claims.check(text_alone < 0.3, "text alone cannot tie one language to the other");
  claims.check(both > pairs_alone + 0.15, "text carries what the pairs teach to words they lack");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: take out translate_comments. What are the pairs worth now? Real sites lie between the two;
// docs/quality.md measures `--model nvtm+ir` on real text. Then see how few pairs will do.
