#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <variant>
#include <vector>

#include "topiccomment/core/top_k.hpp"
#include "topiccomment/cpu/varimax.hpp"
#include "topiccomment/distributed/spread_corpus.hpp"
#include "topiccomment/models/topic/topic_encoder.hpp"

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

/// topics x words, if the learner's axes are topics already.
template <FloatDevice D>
std::optional<Matrix<float>> own_topics(const TopicEncoder<D>& encoder) {
  if (const auto* lda = std::get_if<Lda>(&encoder.learner)) {
    Matrix<float> scores(lda->topics(), lda->lambda().rows());
    for (std::size_t t = 0; t < scores.rows(); ++t) {
      for (std::size_t w = 0; w < scores.cols(); ++w) scores(t, w) = lda->lambda()(w, t);
    }
    return scores;
  }
  if (encoder.settings.kind != ModelKind::prodlda) return std::nullopt;
  const auto& decoder = std::get<TopicNetwork<D>>(encoder.learner).decoder();
  return standardise_columns(
      to_host(encoder.device, std::get<NormalizedSoftmaxDecoder<D>>(decoder).topic_words()));
}

/// The learner's own vectors. Throws TrainingError unless they are finite.
template <FloatDevice D>
Matrix<float> sample_vectors(const TopicEncoder<D>& encoder, std::span<const TokenizedText> sample,
                             const Vocabulary& vocabulary) {
  Matrix<float> vectors = encoder.raw_vectors(sample, vocabulary);
  require<TrainingError>(all_finite(vectors.view().elements()),
                         "the weights stopped being finite; lower the learning rate");
  return vectors;
}

/// Fits the centre, the rotation and the topics' words to a sample of the corpus.
///
/// The axes of LDA and ProdLDA are topics already. For the others any rotation of the space
/// explains the text as well, so we choose the sparsest, and name each axis by the words that vary
/// with it.
template <FloatDevice D>
void fit_topic_space(TopicEncoder<D>& encoder, const Vocabulary& vocabulary,
                     const SpreadCorpus& corpus) {
  const std::size_t topics = encoder.settings.topics;
  ThreadPool& threads = encoder.device.host_threads();
  // A sweep of the rotation costs sample x topics^2.
  const std::size_t most = std::clamp<std::size_t>(200'000'000 / (topics * topics), 2048, 20'000);
  const std::vector<TokenizedText> sample = vocabulary.tokenize(threads, corpus.sample(most));
  Matrix<float> vectors = sample_vectors(encoder, sample, vocabulary);

  TopicSpace& space = encoder.space;
  space.centre = column_means(vectors);
  if (const auto scores = own_topics(encoder)) {
    space.rotation = Matrix<float>(topics, topics);
    for (std::size_t i = 0; i < topics; ++i) space.rotation(i, i) = 1;
    space.topic_words = best_words(*scores);
  } else {
    centre_and_normalise(vectors.view(), space.centre);
    space.rotation = cpu::varimax(threads, vectors.view());
    const SparseMatrix<float> bags =
        weigh(count_words(sample, vocabulary.size()), encoder.weighting, vocabulary);
    space.topic_words = best_words(word_correlation(bags, rotate(vectors, space.rotation)));
  }
}

}  // namespace topiccomment::detail
