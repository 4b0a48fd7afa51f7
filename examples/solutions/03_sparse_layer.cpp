// Solution to lesson 3.
//
// The product's saving lasts: both ways grow with the number of documents, so their ratio is the
// vocabulary over the words of one document. The gradient's saving fades, since a large batch
// touches nearly every word.
//
// With 30,000 words, both dense numbers would grow in proportion. The sparse product would not grow
// at all, and the sparse gradient could never have more rows than the batch has words.

#include <cstdio>
#include <topiccomment/text/sparse_batch.hpp>

#include "../claims.hpp"
#include "../sample.hpp"

namespace tc = topiccomment;

// Dense over sparse.
struct Savings {
  double product;
  double gradient;
};

Savings savings(const course::Sample& sample, std::size_t documents) {
  const tc::Cpu cpu;
  tc::SparseBatch batch(cpu, sample.counts, documents);
  batch.load(course::run_of(documents));
  const auto words = static_cast<double>(sample.counts.cols());
  const Savings result{
      static_cast<double>(documents) * words / batch.view().by_document.offsets[documents],
      words / *batch.view().touched.count};
  std::printf("%3zu documents: the product saves %.0fx, the gradient %.1fx\n", documents,
              result.product, result.gradient);
  return result;
}

int main(int argc, char** argv) try {
  const course::Sample sample(course::sample_folder(argc, argv));
  const Savings few = savings(sample, 32);
  const Savings more = savings(sample, 128);
  const Savings most = savings(sample, 900);
  course::Claims claims;
  claims.check(most.product > 0.8 * few.product, "the product's saving lasts");
  claims.check(few.gradient > 2 * more.gradient && most.gradient < 1.5, "the gradient's fades");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
