#pragma once

#include <variant>

#include "topiccomment/models/settings.hpp"
#include "topiccomment/nn/cnn_encoder.hpp"
#include "topiccomment/nn/mlp_encoder.hpp"

namespace topiccomment::detail {

/// How many rows of a network's input one document takes.
template <Device D>
std::size_t rows_a_document(const NetworkSettings& settings) {
  return settings.encoder == EncoderKind::cnn ? CnnEncoder<D>::length : 1;
}

/// The size of the CNN's embeddings, and its number of filters of each width.
inline std::size_t cnn_width(const NetworkSettings& settings) {
  return ceil_div(settings.hidden, 4);
}

/// The supervised retriever: one encoder for articles and comments alike, and nothing else.
template <Device D>
class Retriever {
 public:
  using T = Scalar<D>;

  Retriever(const D& device, const NetworkSettings& settings, std::uint64_t seed = 0)
      : parameters_(device, seed), encoder_(make_encoder(settings)) {}

  Variable<T> vectors(Tape<D>& tape, const SparseBatchView<T>& inputs,
                      Representation /*either*/) const {
    return std::visit([&](const auto& encoder) { return encoder(tape, inputs); }, encoder_);
  }

  Parameters<D>& parameters() { return parameters_; }
  const Parameters<D>& parameters() const { return parameters_; }

 private:
  using Encoder = std::variant<MlpEncoder<D>, CnnEncoder<D>>;

  Encoder make_encoder(const NetworkSettings& settings) {
    if (settings.encoder == EncoderKind::mlp)
      return MlpEncoder<D>(parameters_, "encoder",
                           {settings.words, settings.hidden, settings.topics});
    const std::size_t width = cnn_width(settings);
    return CnnEncoder<D>(parameters_, "encoder", {settings.words, width, width, settings.topics});
  }

  Parameters<D> parameters_;
  Encoder encoder_;
};

}  // namespace topiccomment::detail
