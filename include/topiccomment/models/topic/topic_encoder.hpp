#pragma once

#include <variant>

#include "topiccomment/models/topic/lda.hpp"
#include "topiccomment/models/topic/nvdm.hpp"
#include "topiccomment/models/topic/retriever.hpp"
#include "topiccomment/models/topic/topic_space.hpp"
#include "topiccomment/models/topic_network.hpp"
#include "topiccomment/text/sparse_batch.hpp"
#include "topiccomment/text/weighting.hpp"

namespace topiccomment::detail {

template <FloatDevice D>
using Learner = std::variant<TopicNetwork<D>, Nvdm<D>, Retriever<D>, Lda>;

/// With random weights. LDA is not a network.
template <FloatDevice D>
Learner<D> make_network(const D& device, const NetworkSettings& settings, std::uint64_t seed = 0) {
  if (settings.kind == ModelKind::nvdm) return Nvdm<D>(device, settings, seed);
  if (settings.kind == ModelKind::ir) return Retriever<D>(device, settings, seed);
  return TopicNetwork<D>(device, settings, seed);
}

/// What a learner reads: weighted bags, or for the CNN one row a word.
template <FloatDevice D>
SparseMatrix<float> learner_inputs(std::span<const TokenizedText> documents,
                                   const NetworkSettings& settings, Weighting weighting,
                                   const Vocabulary& vocabulary) {
  if (settings.encoder == EncoderKind::cnn)
    return one_hot_words(documents, vocabulary.size(), rows_a_document<D>(settings));
  return weigh(count_words(documents, vocabulary.size()), weighting, vocabulary);
}

template <Device D>
SparseBatch<D> whole_batch(const D& device, const SparseMatrix<Scalar<D>>& corpus) {
  SparseBatch<D> batch(device, corpus, corpus.rows());
  batch.load(all_rows(corpus));
  return batch;
}

/// From tokens to topic vectors, by any of the learners.
template <FloatDevice D>
struct TopicEncoder {
  D device;
  NetworkSettings settings;
  Weighting weighting;
  Learner<D> learner;
  TopicSpace space;

  /// The learner's own vectors, documents x topics.
  Matrix<float> raw_vectors(std::span<const TokenizedText> documents,
                            const Vocabulary& vocabulary) const {
    Matrix<float> all(documents.size(), settings.topics);
    const std::size_t chunk = 16'384 / rows_a_document<D>(settings);
    for (std::size_t first = 0; first < documents.size(); first += chunk) {
      const SparseMatrix<float> inputs =
          learner_inputs<D>(documents.subspan(first, std::min(chunk, documents.size() - first)),
                            settings, weighting, vocabulary);
      const Matrix<float> part =
          std::visit([&](const auto& chosen) { return infer(chosen, inputs); }, learner);
      std::ranges::copy(part.view().elements(), &all(first, 0));
    }
    return all;
  }

  /// documents x topics. A document with no known word gets zeros.
  Matrix<float> embed(std::span<const TokenizedText> documents,
                      const Vocabulary& vocabulary) const {
    // A CPU thread takes a few documents the whole way, in its own cache. A GPU takes them all.
    const bool on_host = std::same_as<typename D::Memory, HostMemory>;
    Matrix<float> vectors(documents.size(), settings.topics);
    device.host_threads().for_tiles(
        documents.size(), on_host ? 128 : documents.size(), [&](Tile tile) {
          const Matrix<float> part =
              space.project(raw_vectors(documents.subspan(tile.begin, tile.size()), vocabulary));
          for (std::size_t r = tile.begin; r < tile.end; ++r) {
            if (documents[r].has_known_word())
              std::copy_n(&part(r - tile.begin, 0), part.cols(), &vectors(r, 0));
          }
        });
    return vectors;
  }

  /// No row of `embed` is longer.
  float longest_vector() const {
    return space.representation == Representation::hidden
               ? std::sqrt(static_cast<float>(settings.topics))
               : 1;
  }

  /// A network's parameters, or null for LDA.
  const Parameters<D>* parameters() const {
    return std::visit(
        [](const auto& chosen) -> const Parameters<D>* {
          if constexpr (requires { chosen.parameters(); }) return &chosen.parameters();
          return nullptr;
        },
        learner);
  }

 private:
  Matrix<float> infer(const Lda& lda, const SparseMatrix<float>& inputs) const {
    return lda.vectors(device.host_threads(), inputs);
  }

  template <std::movable Network>
  Matrix<float> infer(const Network& network, const SparseMatrix<float>& inputs) const {
    const SparseBatch<D> batch = whole_batch(device, inputs);
    Tape<D> tape(device, Mode::inference);
    return to_host(device, network.vectors(tape, batch.view(), space.representation).value);
  }
};

}  // namespace topiccomment::detail
