// Lesson 13. A model that is not ours: a classifier with one head of attention.
//
// Nothing here comes from the two papers. We name a comment's subject from its words, with the
// attention of Vaswani et al. (2017). X has a row for each word:
//
//     Q = X W_Q        K = X W_K        V = X W_V
//     A = softmax(Q K^T / sqrt(d))        Y = A V
//
// Row i of A says how much word i listens to each other word. The mean of Y's rows then picks the
// subject. These are the steps for any model of your own: write it, check it, train it, save it.

#include <cmath>
#include <cstdio>
#include <topiccomment/autograd.hpp>
#include <topiccomment/io/parameters_file.hpp>

#include "claims.hpp"
#include "picture.hpp"
#include "sentences.hpp"

namespace tc = topiccomment;
using Sentences = std::vector<course::Sentence>;

constexpr std::size_t head_width = 16;  // d

// Operations know only matrices, so a batch is its comments' words end to end. A mask keeps each
// word from listening to another comment's.
struct Batch {
  explicit Batch(std::span<const course::Sentence> comments) {
    for (const course::Sentence& comment : comments) {
      words.insert(words.end(), comment.ids.begin(), comment.ids.end());
      owners.resize(words.size(), static_cast<std::uint32_t>(subjects.size()));
      subjects.push_back(comment.subject);
    }
    for (const std::uint32_t row : owners) {
      for (const std::uint32_t column : owners) apart.push_back(row != column);
    }
  }
  course::Ids words, owners, apart, subjects;
};

// The model is a template on the device, so that we can check it in double and train it in float.
template <tc::Device D>
struct Classifier {
  using Variable = tc::Variable<tc::Scalar<D>>;

  std::size_t words;
  tc::Parameters<D> parameters{D()};
  tc::Embedding<D> embedding{parameters, "embedding", {words, head_width}};
  tc::LayerNorm<D> norm{parameters, "norm", head_width};
  tc::Linear<D> query{parameters, "query", {head_width, head_width}};
  tc::Linear<D> key{parameters, "key", {head_width, head_width}};
  tc::Linear<D> value{parameters, "value", {head_width, head_width}};
  tc::Affine<D> output{parameters, "output", {head_width, course::Sentences::subjects}};

  struct Answer {
    Variable attention;  // comments x words: how much each word counts in its comment's mean
    Variable logits;     // comments x subjects
  };

  Answer operator()(tc::Tape<D>& tape, const Batch& batch) const {
    const Variable x = tc::dropout(tape, norm(tape, embedding(tape, batch.words)), 0.3);
    const Variable q = tc::scale(tape, query(tape, x), 1 / std::sqrt(head_width));
    const Variable scores = tc::linear_transposed(tape, q, key(tape, x));
    const Variable a = tc::softmax(tape, tc::masked_fill(tape, scores, batch.apart, -1e9));

    // A product with this matrix takes the mean of each comment's rows.
    tc::Matrix<tc::Scalar<D>> means(batch.subjects.size(), batch.words.size());
    for (std::size_t i = 0; i < batch.words.size(); ++i)
      means(batch.owners[i], i) =
          1 / static_cast<tc::Scalar<D>>(std::ranges::count(batch.owners, batch.owners[i]));
    const Variable attention = tc::linear(tape, tape.input(means.view()), a);
    return {attention, output(tape, tc::linear(tape, attention, value(tape, x)))};
  }

  Variable loss(tc::Tape<D>& tape, const Batch& batch) const {
    return tc::mean(tape, tc::cross_entropy(tape, (*this)(tape, batch).logits, batch.subjects));
  }
};
using Model = Classifier<tc::Cpu<float>>;

// Training is lesson 1's loop. The learning rate falls to 0, so that the last steps settle.
void train(Model& model, const Sentences& comments) {
  constexpr std::size_t steps = 600;
  tc::Adam adam(model.parameters);
  tc::Tape tape(model.parameters.device());
  for (std::size_t step = 0; step < steps; ++step) {
    Sentences chosen;
    for (std::size_t i = 0; i < 16; ++i)
      chosen.push_back(comments[tc::Random(step).at(i).below(comments.size())]);
    tape.reset();
    tape.set_step(/*seed=*/1, step);
    tape.backward(model.loss(tape, Batch(chosen)));
    adam.step(0.01 * static_cast<double>(steps - step) / steps);
  }
}

double accuracy(const Model& model, const Sentences& comments) {
  tc::Tape tape(model.parameters.device(), tc::Mode::inference);
  double right = 0;
  for (const course::Sentence& comment : comments) {
    tape.reset();
    const auto logits = model(tape, Batch({&comment, 1})).logits.value.elements();
    right += std::ranges::max_element(logits) == logits.begin() + comment.subject;
  }
  return right / static_cast<double>(comments.size());
}

// Nobody told the head which words matter. The picture shows the ones that it chose.
void draw(const Model& model, const Sentences& comments) {
  course::Picture picture("The attention that each word of an unseen comment gets", 400);
  tc::Tape tape(model.parameters.device(), tc::Mode::inference);
  for (std::size_t row = 0; row < 12; ++row) {
    const course::Sentence& comment = comments[row * comments.size() / 12];
    const auto shares = model(tape, Batch({&comment, 1})).attention.value.elements();
    picture.shaded_words(60 + 29 * static_cast<double>(row), comment.words,
                         {shares.begin(), shares.end()});
  }
  picture.save_as("13_attention.svg");
}

// Every fourth comment is kept out of training. The saved file is plain safetensors, which PyTorch
// opens too.
int main(int argc, char** argv) try {
  const course::Sentences sentences(course::Sample(course::sample_folder(argc, argv)));
  const auto [seen, unseen] = sentences.split();
  course::Claims claims;

  Classifier<tc::Cpu<double>> exact{sentences.words()};
  const Batch small({seen.data(), 2});
  const tc::GradientCheck check =
      tc::check_gradient(exact.parameters, [&](auto& tape) { return exact.loss(tape, small); });
  std::printf("the worst gradient is in %s, with an error of %.0e\n", check.parameter.c_str(),
              check.error);
  claims.check(check.passed(), "the whole model's gradient is right");
  tc::Tape tape(exact.parameters.device());
  exact.loss(tape, small);
  course::save("13_tape.dot", tc::to_dot(tape, exact.parameters));

  Model model{sentences.words()};
  train(model, seen);
  draw(model, unseen);
  const double right = accuracy(model, unseen);
  std::printf("unseen comments with the right subject: %.0f%%, where chance is 8%%\n", 100 * right);
  claims.check(right > 0.75, "it has learned the subjects");

  const std::string file = course::output_path("13_classifier.safetensors");
  tc::save_parameters(model.parameters, file);
  Model loaded{sentences.words()};
  tc::load_parameters(loaded.parameters, file);
  claims.check(accuracy(loaded, unseen) == right, "a model that loads its file does as well");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: clear a batch's mask. Does a comment's answer now depend on its neighbours? Then mask every
// pair of words, so that each listens to all alike. How much of the accuracy was the head's doing?
