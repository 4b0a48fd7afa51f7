#pragma once

// The words that name each topic, and how clear a name they make.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "topiccomment/core/matrix.hpp"
#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/text/npmi.hpp"

namespace topiccomment::detail {

/// topics x words: how each word's weight in a document correlates with each coordinate, up to a
/// factor. Plain covariance would favour common words, and plain correlation words seen once, so
/// each word's spread is padded with the average word's.
inline Matrix<float> word_correlation(const SparseMatrix<float>& documents,
                                      const Matrix<float>& vectors) {
  const Matrix<float> means = column_means(vectors);
  Matrix<float> covariance(vectors.cols(), documents.cols());
  for (std::size_t topic = 0; topic < vectors.cols(); ++topic) {
    for (std::size_t d = 0; d < documents.rows(); ++d) {
      const float excess = vectors(d, topic) - means(0, topic);
      for (const auto& entry : documents.row(d))
        covariance(topic, entry.column) += excess * entry.value;
    }
  }
  std::vector<float> squares(documents.cols());
  for (const auto& entry : documents.entries()) squares[entry.column] += entry.value * entry.value;
  const float average =
      std::accumulate(squares.begin(), squares.end(), 0.0F) / static_cast<float>(squares.size());
  for (std::size_t i = 0; i < covariance.view().size(); ++i)
    covariance.view()[i] /= std::sqrt(squares[i % squares.size()] + average);
  return covariance;
}

/// Takes from a word's score in each topic half of its best score in any other, so that a word
/// which many topics share names none of them. `scores` is topics x words.
inline Matrix<float> set_apart(Matrix<float> scores) {
  for (std::size_t w = 0; w < scores.cols(); ++w) {
    float best = 0;
    float second = 0;
    for (std::size_t t = 0; t < scores.rows(); ++t) {
      second = std::max(second, std::min(best, scores(t, w)));
      best = std::max(best, scores(t, w));
    }
    for (std::size_t t = 0; t < scores.rows(); ++t)
      scores(t, w) -= (scores(t, w) == best ? second : best) / 2;
  }
  return scores;
}

/// ProdLDA's batch norm cancels any shift or scale of a word's weights, so only their standard
/// scores across the topics mean anything.
inline Matrix<float> standardise_columns(Matrix<float> weights) {
  const Matrix<float> means = column_means(weights);
  for (std::size_t w = 0; w < weights.cols(); ++w) {
    float squares = std::numeric_limits<float>::min();
    for (std::size_t t = 0; t < weights.rows(); ++t) {
      weights(t, w) -= means(0, w);
      squares += weights(t, w) * weights(t, w);
    }
    for (std::size_t t = 0; t < weights.rows(); ++t) weights(t, w) /= std::sqrt(squares);
  }
  return weights;
}

/// The columns with the highest scores in each row.
inline Matrix<std::uint32_t> best_words(const Matrix<float>& scores) {
  Matrix<std::uint32_t> best(scores.rows(), std::min<std::size_t>(50, scores.cols()));
  std::vector<Hit> words;
  for (std::size_t topic = 0; topic < scores.rows(); ++topic) {
    words.clear();
    for (std::size_t w = 0; w < scores.cols(); ++w) words.push_back({w, scores(topic, w)});
    keep_best(words, best.cols());
    for (std::size_t i = 0; i < best.cols(); ++i)
      best(topic, i) = static_cast<std::uint32_t>(words[i].row);
  }
  return best;
}

/// The topics' numbers, clearest first. A topic is clear if its ten best words tend to meet in
/// `documents`, as the words of a subject do.
inline std::vector<std::size_t> clearest_first(const Matrix<std::uint32_t>& topic_words,
                                               const SparseMatrix<float>& documents) {
  std::vector<std::vector<std::size_t>> holding(documents.cols());
  for (std::size_t d = 0; d < documents.rows(); ++d) {
    for (const auto& entry : documents.row(d)) holding[entry.column].push_back(d);
  }
  std::vector<Hit> topics;
  for (std::size_t t = 0; t < topic_words.rows(); ++t) {
    std::vector<DocumentList> words;
    for (std::size_t i = 0; i < std::min<std::size_t>(10, topic_words.cols()); ++i)
      words.emplace_back(holding[topic_words(t, i)]);
    topics.push_back({t, static_cast<float>(mean_npmi(words, documents.rows()))});
  }
  keep_best(topics, topics.size());
  std::vector<std::size_t> order;
  for (const Hit& topic : topics) order.push_back(topic.row);
  return order;
}

}  // namespace topiccomment::detail
