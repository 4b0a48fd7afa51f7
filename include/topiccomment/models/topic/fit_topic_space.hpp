#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "topiccomment/cpu/skew_rotation.hpp"
#include "topiccomment/cpu/varimax.hpp"
#include "topiccomment/cpu/whitening.hpp"
#include "topiccomment/distributed/spread_corpus.hpp"
#include "topiccomment/models/topic/topic_encoder.hpp"
#include "topiccomment/models/topic/topic_words.hpp"
#include "topiccomment/models/train_options.hpp"

namespace topiccomment::detail {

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

/// Fits the rotation to raw `vectors`, once the centre is known.
inline void fit_rotation(ThreadPool& threads, TopicSpace& space, Matrix<float> vectors) {
  centre_and_normalise(vectors.view(), space.centre);
  if (space.representation != Representation::word_vectors) {
    space.rotation = cpu::varimax(threads, vectors.view());
    return;
  }
  // A few broad directions hold much of these vectors' spread, and would drown the subjects.
  const Matrix<float> whitening = cpu::whitening(vectors.view());
  Matrix<float> white = rotate(vectors, whitening);
  scale_to_unit_length(white.view());
  space.rotation = rotate(whitening, cpu::skew_rotation(threads, white.view()));
}

/// Makes topic order[i] topic i, which changes no score.
inline void renumber_topics(TopicSpace& space, std::span<const std::size_t> order) {
  const TopicSpace old = space;
  for (std::size_t t = 0; t < order.size(); ++t) {
    for (std::size_t r = 0; r < order.size(); ++r) space.rotation(r, t) = old.rotation(r, order[t]);
    std::copy_n(&old.topic_words(order[t], 0), old.topic_words.cols(), &space.topic_words(t, 0));
  }
}

/// Fits the centre, the rotation and the topics' words to a sample of the corpus.
///
/// The axes of LDA and ProdLDA are topics already. For the others any rotation of the space
/// explains the text as well, so we choose the sparsest, and name each axis by the words that vary
/// with it. The tuned preset prefers words that set a topic apart, and puts the clearest first.
template <FloatDevice D>
void fit_topic_space(TopicEncoder<D>& encoder, const Vocabulary& vocabulary,
                     const SpreadCorpus& corpus, Preset preset) {
  const std::size_t topics = encoder.settings.topics;
  ThreadPool& threads = encoder.device.host_threads();
  // A sweep of the rotation costs sample x topics^2.
  const std::size_t most = std::clamp<std::size_t>(200'000'000 / (topics * topics), 2048, 20'000);
  const std::vector<TokenizedText> sample = vocabulary.tokenize(threads, corpus.sample(most));
  Matrix<float> vectors = sample_vectors(encoder, sample, vocabulary);
  const SparseMatrix<float> bags =
      weigh(count_words(sample, vocabulary.size()), encoder.weighting, vocabulary);
  const bool tuned = preset == Preset::tuned;

  TopicSpace& space = encoder.space;
  space.centre = column_means(vectors);
  if (const auto scores = own_topics(encoder)) {
    space.rotation = Matrix<float>(topics, topics);
    for (std::size_t i = 0; i < topics; ++i) space.rotation(i, i) = 1;
    space.topic_words = best_words(*scores);
    if (encoder.settings.alpha.size() > 1) return;  // each number was given its own prior
  } else {
    fit_rotation(threads, space, vectors);
    // `project` leaves h as it is, but long documents should not name the topics alone.
    if (space.representation == Representation::hidden)
      centre_and_normalise(vectors.view(), space.centre);
    const Matrix<float> correlation = word_correlation(bags, space.project(std::move(vectors)));
    space.topic_words = best_words(tuned ? set_apart(correlation) : correlation);
  }
  if (tuned) renumber_topics(space, clearest_first(space.topic_words, bags));
}

}  // namespace topiccomment::detail
