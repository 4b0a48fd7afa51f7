#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "topiccomment/nn/batch_norm.hpp"
#include "topiccomment/nn/linear.hpp"
#include "topiccomment/ops/add.hpp"
#include "topiccomment/ops/decoder_loss.hpp"
#include "topiccomment/ops/embedding.hpp"
#include "topiccomment/ops/gather_rows.hpp"
#include "topiccomment/ops/softmax_loss.hpp"
#include "topiccomment/ops/sparse_product.hpp"

namespace topiccomment {
namespace detail {

/// Some words of the vocabulary, for a sampled softmax.
template <std::floating_point T>
struct WordSample {
  Ids words;
  std::span<const T> corrections;  ///< Added to their logits, but for a document's own words.
  SparseBatchView<T> targets;      ///< Its columns are places in `words`.
};

}  // namespace detail

/// Eq. 4 and 5: each word of a document is drawn from softmax(M theta + b).
template <Device D>
class SoftmaxDecoder {
 public:
  using T = Scalar<D>;

  /// `shape` is topics x words. With `bias` = Learning::none, b stays at 0. A `weight` that is
  /// Learning::row_sparse learns only from a sampled softmax.
  SoftmaxDecoder(Parameters<D>& parameters, const std::string& name, Shape shape,
                 Learning bias = Learning::dense, Learning weight = Learning::dense)
      : weight_(&parameters.add(name + ".weight", {shape.cols, shape.rows}, detail::glorot(shape),
                                weight)),
        bias_(&parameters.add(name + ".bias", {1, shape.cols}, {}, bias)) {}

  /// Starts the bias at the words' log frequencies, so that no topic is spent on learning them.
  /// Throws ArgumentError if `corpus` has another number of words.
  void start_from_frequencies(const D& device, const SparseMatrix<T>& corpus) {
    const MatrixView<T> bias = bias_->value();
    detail::require_fit(corpus.cols() == bias.cols, "start_from_frequencies",
                        {corpus.rows(), corpus.cols()}, bias.shape());
    std::vector<double> totals(bias.cols, 1);
    for (const auto& entry : corpus.entries()) totals[entry.column] += entry.value;
    std::vector<T> logs(bias.cols);
    for (std::size_t w = 0; w < bias.cols; ++w) logs[w] = static_cast<T>(std::log(totals[w]));
    device.upload(bias.data, std::span(logs));
  }

  /// Minus the log-likelihood of each document's words, documents x 1.
  Variable<T> loss(Tape<D>& tape, Variable<T> theta, const SparseBatchView<T>& words) const {
    require_dense(tape);
    return decoder_loss(tape, theta, weight_->variable(), bias_->variable(), words);
  }

  /// The same, as if the vocabulary were the sample.
  Variable<T> loss(Tape<D>& tape, Variable<T> theta, const detail::WordSample<T>& sample) const {
    const auto transposed = [](Variable<T> vector) {
      std::swap(vector.value.rows, vector.value.cols);
      std::swap(vector.gradient.rows, vector.gradient.cols);
      return vector;
    };
    const Variable<T> corrections =
        tape.input({sample.corrections.data(), sample.corrections.size(), 1});
    Variable<T> bias = corrections;
    if (bias_->learning() == Learning::dense)
      bias = add(tape, bias, gather_rows(tape, transposed(bias_->variable()), sample.words));
    const Variable<T> weight = weight_->learning() == Learning::row_sparse
                                   ? embedding(tape, sample.words, *weight_)
                                   : gather_rows(tape, weight_->variable(), sample.words);
    return detail::decoder_loss_with_drops(tape, theta, weight, transposed(bias), sample.targets,
                                           corrections.value.data);
  }

  /// X M, documents x topics: M has a vector for each word, and a document sums those of its own.
  Variable<T> sum_word_vectors(Tape<D>& tape, const SparseBatchView<T>& words) const {
    require_dense(tape);
    return sparse_product(tape, words, weight_->variable());
  }

 private:
  void require_dense(const Tape<D>& tape) const {
    detail::require(!tape.training() || weight_->learning() == Learning::dense,
                    "this decoder was made for a sampled softmax");
  }

  Parameter<D>* weight_;
  Parameter<D>* bias_;
};

/// ProdLDA's decoder: softmax(norm(theta B)). Proportions are too small to move logits alone, and
/// the batch norm gives each word's logit a variance of 1.
template <Device D>
class NormalizedSoftmaxDecoder {
 public:
  using T = Scalar<D>;

  /// `shape` is topics x words.
  NormalizedSoftmaxDecoder(Parameters<D>& parameters, const std::string& name, Shape shape)
      : topics_(parameters, name, shape),
        norm_(parameters, name + "_norm", shape.cols, Learning::none) {}

  /// Minus the log-likelihood of each document's words, documents x 1.
  Variable<T> loss(Tape<D>& tape, Variable<T> theta, const SparseBatchView<T>& words) const {
    return softmax_loss(tape, norm_(tape, topics_(tape, theta)), words);
  }

  /// B, topics x words, on the device.
  MatrixView<const T> topic_words() const { return topics_.weight(); }

 private:
  Linear<D> topics_;
  BatchNorm<D> norm_;
};

}  // namespace topiccomment
