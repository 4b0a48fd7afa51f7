#pragma once

// The inner loops of variational LDA. A table is words x topics.

#include <span>

#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/cpu/eigen_maps.hpp"

namespace topiccomment::detail::cpu {

/// To 1e-5: three steps of psi(x) = psi(x + 1) - 1 / x, then the series for exp(psi).
inline void digamma(const float* values, float* results, std::size_t count) {
  const auto x = as_array(values, count);
  const auto z = x + 2.5F;
  as_array(results, count) = (z + (1.0F / 24 - 37.0F / 5760 / z.square()) / z).log() - x.inverse() -
                             (2 * x + 3) / ((x + 1) * (x + 2));
}

/// One word's exp(E[log beta]), given psi of each topic's total. The floor keeps sums from 0.
inline void expected_word(const float* lambda, std::span<const float> total_digammas, float* row) {
  const std::size_t topics = total_digammas.size();
  digamma(lambda, row, topics);
  as_array(row, topics) =
      (as_array(row, topics) - as_array(total_digammas.data(), topics)).exp().max(1e-20F);
}

/// One document's variational Dirichlet over the topics.
class Proportions {
 public:
  using Words = std::span<const SparseMatrix<float>::Entry>;

  /// Alternates between sharing each word among the topics and adding up the shares. `gamma`
  /// gets the Dirichlet's parameters and `theta` exp(E[log proportion]), up to a factor.
  static void fit(Words words, MatrixView<const float> table, const float* alpha, float* gamma,
                  float* theta, float* scratch) {
    constexpr int most_rounds = 40;
    constexpr float settled_words = 0.1F;
    const auto array = [&](auto* values) { return as_array(values, table.cols); };
    array(gamma) = array(alpha);
    array(theta).setOnes();
    for (int round = 0; round < most_rounds; ++round) {
      array(scratch).setZero();
      for (const auto& word : words) {
        const float* row = table.row(word.column);
        array(scratch) += word.value / normaliser(row, theta, table.cols) * array(row);
      }
      array(scratch) = array(alpha) + array(theta) * array(scratch);
      const float moved = (array(scratch) - array(gamma)).abs().sum();
      array(gamma) = array(scratch);
      digamma(gamma, theta, table.cols);
      array(theta) = (array(theta) - array(theta).maxCoeff()).exp();
      if (moved < settled_words) break;
    }
  }

  /// A word goes to each topic in proportion to theta x its row of the table; this is their sum.
  static float normaliser(const float* row, const float* theta, std::size_t topics) {
    return (as_array(row, topics) * as_array(theta, topics)).sum();
  }

  /// Adds `count` uses of a word to each topic's `totals`, by its shares.
  static void assign(float count, const float* row, const float* theta, std::span<float> totals) {
    const std::size_t topics = totals.size();
    as_array(totals.data(), topics) +=
        count / normaliser(row, theta, topics) * as_array(row, topics) * as_array(theta, topics);
  }
};

}  // namespace topiccomment::detail::cpu
