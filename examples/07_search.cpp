// Lesson 7. Top-k search, and the error bound that keeps it exact.
//
// Eq. 1 scores a comment by a dot product, and we want the best k of millions. Such a scan waits on
// memory, so the cure is to read less: one byte a number, not four. Write a row as x = x' + r and a
// query as q = q' + e, where the primes are rounded and r and e are what rounding lost. Then
//
//     q . x - q' . x' = q . r + e . x' <= |q| |r| + |e| |x'|        (Cauchy-Schwarz)
//
// If the rounded score plus that bound is below the k-th best so far, the row cannot be a hit, and
// its floats need never be read. The answer is exact; only the time depends on the rounding.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <topiccomment/core/random.hpp>
#include <topiccomment/search/vector_index.hpp>

#include "claims.hpp"
#include "sample.hpp"

namespace tc = topiccomment;

constexpr std::size_t dimensions = 100;
constexpr std::size_t k = 10;

// Any vectors will do, so we skip training: each word gets a random direction, and a text is their
// weighted sum. Texts that share words still point the same way.
tc::Matrix<float> random_projection(const tc::SparseMatrix<float>& bags) {
  tc::Matrix<float> vectors(bags.rows(), dimensions);
  for (std::size_t row = 0; row < bags.rows(); ++row) {
    for (const auto& [word, weight] : bags.row(row)) {
      for (std::size_t d = 0; d < dimensions; ++d) {
        vectors(row, d) += weight * tc::Random(word).at(d).normal() / std::sqrt(1.0F * dimensions);
      }
    }
  }
  return vectors;
}

// x' = scale * code. Each vector has a scale of its own, so a short one keeps its detail.
struct Rounded {
  Rounded(const float* x, int bits) {
    const int largest_code = (1 << (bits - 1)) - 1;
    for (std::size_t d = 0; d < dimensions; ++d) {
      scale = std::max<double>(scale, std::abs(x[d]) / static_cast<float>(largest_code));
    }
    for (std::size_t d = 0; d < dimensions; ++d) {
      code[d] = static_cast<std::int8_t>(std::lround(x[d] / scale));
      length = std::hypot(length, x[d]);
      kept = std::hypot(kept, scale * code[d]);
      lost = std::hypot(lost, x[d] - scale * code[d]);
    }
  }

  std::int8_t code[dimensions];
  double scale = 1e-30;  // not 0, for a text with no known word
  double length = 0;     // |x|
  double kept = 0;       // |x'|
  double lost = 0;       // |r|
};

// No less than q . x. The sum is of small whole numbers, which a processor does dozens at a time.
double upper_bound(const Rounded& q, const Rounded& x) {
  const int sum = std::inner_product(q.code, q.code + dimensions, x.code, 0);
  return q.scale * x.scale * sum + q.length * x.lost + q.lost * x.kept;
}

// The search itself, for every query. It counts the rows that the bound did not rule out.
struct Outcome {
  bool bound_held = true;
  bool same_hits = true;
  double share_read = 0;
};

Outcome search(tc::MatrixView<const float> pool, tc::MatrixView<const float> queries, int bits,
               const std::vector<std::vector<tc::Hit>>& expected,
               decltype(upper_bound)* bound_of = upper_bound) {
  std::vector<Rounded> codes;
  for (std::size_t row = 0; row < pool.rows; ++row) codes.emplace_back(pool.row(row), bits);
  Outcome outcome;
  for (std::size_t q = 0; q < queries.rows; ++q) {
    const Rounded query(queries.row(q), bits);
    std::vector<tc::Hit> best;
    for (std::size_t row = 0; row < pool.rows; ++row) {
      // A real search would put off this line until the row had passed. We want to test the bound.
      const double score =
          std::inner_product(pool.row(row), pool.row(row + 1), queries.row(q), 0.0);
      const double bound = bound_of(query, codes[row]);
      outcome.bound_held = outcome.bound_held && score <= bound;
      if (best.size() == k && bound < best.back().score) continue;

      outcome.share_read += 1 / static_cast<double>(pool.rows * queries.rows);
      best.push_back({row, static_cast<float>(score)});
      std::ranges::stable_sort(best, std::greater{}, &tc::Hit::score);  // ties to the earlier row
      best.resize(std::min(best.size(), k));
    }
    outcome.same_hits &= std::ranges::equal(best, expected[q], {}, &tc::Hit::row, &tc::Hit::row);
  }
  return outcome;
}

int main(int argc, char** argv) try {
  const course::Sample sample(course::sample_folder(argc, argv));
  const tc::Matrix<float> vectors = random_projection(sample.tf_idf);
  const auto pool = vectors.view().slice(0, sample.comments);
  const auto queries = vectors.view().slice(sample.seen, sample.unseen);

  // The library's index rests on the same inequality; docs/kernels.md says how it gets fast.
  const auto expected = tc::VectorIndex(tc::Cpu(), pool).search(queries, {.k = k});
  std::printf("Best for the unseen %s article: %s\n\nbits  rows read in float\n",
              sample.documents[sample.seen].subject.c_str(),
              sample.documents[expected[0][0].row].text.c_str());

  std::vector<Outcome> outcomes;
  for (const int bits : {8, 6, 4, 2}) {
    outcomes.push_back(search(pool, queries, bits, expected));
    std::printf("%4d  %5.1f%%\n", bits, 100 * outcomes.back().share_read);
  }
  course::Claims claims;
  claims.check(std::ranges::all_of(outcomes, &Outcome::bound_held), "no score is over its bound");
  claims.check(std::ranges::all_of(outcomes, &Outcome::same_hits), "the hits are VectorIndex's");
  claims.check(outcomes.front().share_read < 0.15, "8 bits rule out most rows");
  claims.check(outcomes.back().share_read > 0.9, "2 bits are as exact, but rule out next to none");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: drop the last two terms of upper_bound, as an approximate search does. At how many bits do
// the hits go wrong? Even a perfect bound reads about k (1 + log(n / k)) of n shuffled rows: what
// share is that here, and of 4.5 million?
