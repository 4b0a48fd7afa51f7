// Lesson 3. The sparse first layer.
//
// Eq. 2 starts with X W, where a row of X is a bag of words and W has a row for each word of the
// vocabulary. A comment holds a handful of those words, so nearly all of a dense product would be
// spent on zeros. Skip them, and the product is a short sum of W's rows:
//
//     y_d = sum_w X_dw W_w        (over the words w of document d)

#include <cmath>
#include <cstdio>
#include <topiccomment/ops/l2_penalty.hpp>
#include <topiccomment/ops/linear.hpp>
#include <topiccomment/ops/sparse_linear.hpp>
#include <topiccomment/optim/adam.hpp>
#include <topiccomment/text/sparse_batch.hpp>

#include "claims.hpp"
#include "sample.hpp"

namespace tc = topiccomment;

constexpr std::size_t documents = 32;
constexpr std::size_t hidden = 64;

// The sum of |a - b|.
double gap(tc::MatrixView<const float> a, tc::MatrixView<const float> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum;
}

int main(int argc, char** argv) try {
  const course::Sample sample(course::sample_folder(argc, argv));
  const std::size_t words = sample.counts.cols();
  const tc::Cpu cpu;
  tc::Tape tape(cpu);
  course::Claims claims;

  tc::Parameters parameters(cpu);
  auto& weight = parameters.add("w", {words, hidden}, {.spread = 0.1}, tc::Learning::row_sparse);
  const tc::Matrix<float> before(weight.value());

  // The sparse way. A batch stores only what is there, as compressed rows.
  tc::SparseBatch batch(cpu, sample.counts, documents);
  batch.load(course::run_of(documents));
  const auto sparse_y = tc::sparse_linear(tape, batch.view(), weight);
  tape.backward(tc::l2_penalty(tape, sparse_y));

  // The dense way, zeros and all, to check against.
  const auto dense_x = tape.zeros({documents, words});
  for (std::size_t d = 0; d < documents; ++d) {
    for (const auto& [word, count] : sample.counts.row(d)) dense_x.value(d, word) = count;
  }
  const auto dense_weight = tape.input(weight.value());
  const auto dense_y = tc::linear(tape, dense_x, dense_weight);
  tape.backward(tc::l2_penalty(tape, dense_y));

  const std::size_t entries = batch.view().by_document.offsets[documents];
  std::printf("\"%s\"\nkeeps %zu of the vocabulary's %zu words.\n\n",
              sample.documents[0].text.c_str(), sample.counts.row(0).size(), words);
  std::printf("multiplications for %zu comments: dense %zu, sparse %zu\n", documents,
              documents * words * hidden, entries * hidden);
  claims.check(gap(sparse_y.value, dense_y.value) < 1e-4, "both ways give the same result");

  // Going back, the roles swap:
  //
  //     dW_w = sum_d X_dw dy_d        (over the documents d that hold word w)
  //
  // The batch also carries its transpose, so this is the same kernel again. Each row of dW has one
  // writer, which needs no locks, and a word that is absent needs no row at all.
  const auto& [touched, values] = weight.row_gradient();
  const std::size_t rows = *touched.count;
  tc::Matrix<float> spread_out(words, hidden);
  for (std::size_t i = 0; i < rows; ++i) {
    std::copy_n(values.row(i), hidden, &spread_out(touched.ids[i], 0));
  }
  std::printf("\nrows in the gradient: dense %zu, sparse %zu\n", words, rows);
  claims.check(gap(spread_out.view(), dense_weight.gradient) < 1e-4, "and the same gradient");

  // The saving would be lost if the optimiser then walked all of W, so Adam visits those rows
  // alone. That is not quite textbook Adam, whose momentum keeps an absent word moving.
  tc::Adam(parameters).step(0.01);
  std::size_t moved = 0;
  for (std::size_t w = 0; w < words; ++w) {
    if (gap(weight.value().slice(w, 1), before.view().slice(w, 1)) > 0) ++moved;
  }
  claims.check(moved == rows, "a step of Adam moves those rows and no others");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: raise `documents` to 128, then 900. Which saving lasts, the product's or the gradient's? The
// paper has 30,000 words: which of the numbers printed would grow with that?
