#pragma once

#include "topiccomment/models/settings.hpp"
#include "topiccomment/models/trainer.hpp"
#include "topiccomment/nn/affine.hpp"
#include "topiccomment/nn/softmax_decoder.hpp"
#include "topiccomment/ops/dropout.hpp"
#include "topiccomment/ops/gaussian_kl.hpp"
#include "topiccomment/ops/relu.hpp"

namespace topiccomment::detail {

/// The neural variational document model of Miao, Yu and Blunsom (2016): two ReLU layers, a
/// Gaussian posterior with a standard normal prior, and a softmax over the words.
template <Device D>
class Nvdm {
 public:
  using T = Scalar<D>;

  Nvdm(const D& device, const NetworkSettings& settings, std::uint64_t seed = 0)
      : dropout_(settings.dropout),
        prior_(zeros<T>(device, settings.topics)),
        parameters_(device, seed),
        first_(parameters_, "encoder.first", {settings.words, settings.hidden}),
        first_bias_(parameters_, "encoder.first", settings.hidden),
        second_(parameters_, "encoder.second", {settings.hidden, settings.hidden}),
        posterior_(parameters_, "posterior", {settings.hidden, settings.topics}),
        decoder_(parameters_, "decoder", {settings.topics, settings.words}) {}

  Variable<T> vectors(Tape<D>& tape, const SparseBatchView<T>& inputs,
                      Representation /*either*/) const {
    return posterior_.mean(tape, encode(tape, inputs));
  }

  /// Each term is documents x 1.
  LossTerms<T> losses(Tape<D>& tape, const SparseBatchView<T>& inputs,
                      const SparseBatchView<T>& targets) const {
    const Gaussian<T> posterior = posterior_(tape, encode(tape, inputs));
    const Variable<T> sample = dropout(tape, reparameterize(tape, posterior), dropout_);
    const MatrixView<const T> zero{prior_.data(), 1, prior_.size()};
    return {decoder_.loss(tape, sample, targets), gaussian_kl(tape, posterior, zero, zero)};
  }

  void start_from_frequencies(const SparseMatrix<T>& corpus) {
    decoder_.start_from_frequencies(parameters_.device(), corpus);
  }

  Parameters<D>& parameters() { return parameters_; }
  const Parameters<D>& parameters() const { return parameters_; }

 private:
  Variable<T> encode(Tape<D>& tape, const SparseBatchView<T>& inputs) const {
    return relu(tape, second_(tape, relu(tape, first_bias_(tape, first_(tape, inputs)))));
  }

  double dropout_;
  DeviceBuffer<T, D> prior_;
  Parameters<D> parameters_;
  SparseLinear<D> first_;
  Bias<D> first_bias_;
  Affine<D> second_;
  AffineGaussian<D> posterior_;
  SoftmaxDecoder<D> decoder_;
};

}  // namespace topiccomment::detail
