#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "topiccomment/models/settings.hpp"
#include "topiccomment/models/trainer.hpp"
#include "topiccomment/nn/dirichlet_prior.hpp"
#include "topiccomment/nn/logistic_normal.hpp"
#include "topiccomment/nn/mlp_encoder.hpp"
#include "topiccomment/nn/softmax_decoder.hpp"
#include "topiccomment/ops/dropout.hpp"
#include "topiccomment/ops/mean.hpp"

namespace topiccomment {

/// The topic model of Ma, Cui, Wei and Sun (2018), on bags of words:
///
///     words -> encoder -> h -> posterior -> sample [-> softmax] -> decoder -> words
template <Device D>
class TopicNetwork {
 public:
  using T = Scalar<D>;

  /// Starts from random weights. Throws ArgumentError if a setting is out of range.
  TopicNetwork(const D& device, const NetworkSettings& settings, std::uint64_t seed = 0)
      : settings_(settings),
        prior_(device, detail::alpha_of_each_topic(settings)),
        parameters_(device, seed),
        encoder_(parameters_, "encoder", {settings.words, settings.hidden, settings.topics}),
        posterior_(parameters_, "posterior", {settings.topics, settings.topics},
                   settings.kind == ModelKind::prodlda ? Learning::none : Learning::dense),
        decoder_(make_decoder()) {}

  /// The paper's h, documents x topics.
  Variable<T> encode(Tape<D>& tape, const SparseBatchView<T>& inputs) const {
    return encoder_(tape, inputs);
  }

  Gaussian<T> posterior(Tape<D>& tape, Variable<T> hidden) const {
    return posterior_(tape, hidden);
  }

  /// The decoder's word vectors, summed with the weights in `inputs`, documents x topics. Throws
  /// ArgumentError for prodlda, which has none.
  Variable<T> sum_word_vectors(Tape<D>& tape, const SparseBatchView<T>& inputs) const {
    const auto* decoder = std::get_if<SoftmaxDecoder<D>>(&decoder_);
    detail::require(decoder != nullptr, "prodlda has no word vectors");
    return decoder->sum_word_vectors(tape, inputs);
  }

  /// h, the posterior mean or the sum of word vectors, as it is, documents x topics.
  Variable<T> vectors(Tape<D>& tape, const SparseBatchView<T>& inputs,
                      Representation representation) const {
    if (representation == Representation::word_vectors) return sum_word_vectors(tape, inputs);
    const Variable<T> hidden = encode(tape, inputs);
    return representation == Representation::hidden ? hidden : posterior_.mean(tape, hidden);
  }

  /// The two terms of minus Eq. 8, each documents x 1. `inputs` and `targets` are the same
  /// documents, each weighted in its own way.
  LossTerms<T> losses(Tape<D>& tape, const SparseBatchView<T>& inputs,
                      const SparseBatchView<T>& targets) const {
    return losses(tape, posterior(tape, encode(tape, inputs)), targets);
  }

  /// For SampledObjective.
  LossTerms<T> losses(Tape<D>& tape, const SparseBatchView<T>& inputs,
                      const detail::WordSample<T>& sample) const {
    const Gaussian<T> found = posterior(tape, encode(tape, inputs));
    const Variable<T> theta = dropout(tape, reparameterize(tape, found), settings_.dropout);
    return {std::get<SoftmaxDecoder<D>>(decoder_).loss(tape, theta, sample),
            prior_.kl(tape, found)};
  }

  LossTerms<T> losses(Tape<D>& tape, const Gaussian<T>& posterior,
                      const SparseBatchView<T>& targets) const {
    const Variable<T> sample = settings_.kind == ModelKind::prodlda
                                   ? posterior_.proportions(tape, posterior)
                                   : reparameterize(tape, posterior);
    const Variable<T> theta = dropout(tape, sample, settings_.dropout);
    const auto decode = [&](const auto& decoder) { return decoder.loss(tape, theta, targets); };
    return {std::visit(decode, decoder_), prior_.kl(tape, posterior)};
  }

  /// Starts the decoder's bias, if it has one, at the corpus's word frequencies.
  void start_from_frequencies(const SparseMatrix<T>& corpus) {
    auto* decoder = std::get_if<SoftmaxDecoder<D>>(&decoder_);
    if (decoder != nullptr && settings_.word_bias)
      decoder->start_from_frequencies(device(), corpus);
  }

  const NetworkSettings& settings() const { return settings_; }
  const D& device() const { return parameters_.device(); }
  Parameters<D>& parameters() { return parameters_; }
  const Parameters<D>& parameters() const { return parameters_; }

  /// Internal: the first for nvtm, the second for prodlda.
  using Decoder = std::variant<SoftmaxDecoder<D>, NormalizedSoftmaxDecoder<D>>;
  /// Internal.
  const Decoder& decoder() const { return decoder_; }

 private:
  Decoder make_decoder() {
    const Shape shape{settings_.topics, settings_.words};
    if (settings_.kind != ModelKind::prodlda) {
      return SoftmaxDecoder<D>(parameters_, "decoder", shape,
                               settings_.word_bias ? Learning::dense : Learning::none,
                               settings_.sampled_softmax ? Learning::row_sparse : Learning::dense);
    }
    return NormalizedSoftmaxDecoder<D>(parameters_, "decoder", shape);
  }

  NetworkSettings settings_;
  DirichletPrior<D> prior_;
  Parameters<D> parameters_;
  MlpEncoder<D> encoder_;
  LogisticNormal<D> posterior_;
  Decoder decoder_;
};

}  // namespace topiccomment
