#pragma once

#include <cmath>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/sparse_matrix.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T>
struct MixtureForward {
  Variable<T> theta, topics, loss;
  SparseBatchView<T> bags;

  TOPICCOMMENT_HOST_DEVICE T chance(std::size_t document, std::size_t word,
                                    Lanes auto lanes) const {
    return static_cast<T>(1e-30) + sum_columns(lanes, theta.value.cols, [&](std::size_t k) {
             return theta.value(document, k) * topics.value(k, word);
           });
  }

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t document, Lanes auto lanes) const {
    const CsrView<T> words = bags.by_document;
    T sum = 0;
    for (std::size_t i = words.offsets[document]; i < words.offsets[document + 1]; ++i)
      sum -= words.values[i] * std::log(chance(document, words.indices[i], lanes));
    if (lanes.index == 0) loss.value[document] = sum;
  }
};

/// The first rows are documents, which own theta's gradient; the rest are words, which own the
/// topics'.
template <std::floating_point T>
struct MixtureBackward {
  MixtureForward<T> f;

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const bool by_document = row < f.bags.documents;
    if (!by_document) row -= f.bags.documents;
    if (!by_document && row >= *f.bags.touched.count) return;
    const CsrView<T> list = by_document ? f.bags.by_document : f.bags.by_word;
    for (std::size_t i = list.offsets[row]; i < list.offsets[row + 1]; ++i) {
      const std::size_t d = by_document ? row : list.indices[i];
      const std::size_t w = by_document ? list.indices[i] : f.bags.touched.ids[row];
      const T factor = -f.loss.gradient[d] * list.values[i] / f.chance(d, w, lanes);
      for (std::size_t k = lanes.index; k < f.theta.value.cols; k += lanes.count) {
        if (by_document) {
          f.theta.gradient(d, k) += factor * f.topics.value(k, w);
        } else {
          f.topics.gradient(k, w) += factor * f.theta.value(d, k);
        }
      }
    }
  }
};

}  // namespace detail

/// loss[d] = -sum_w bags[d, w] log (theta[d] . topics)[w], documents x 1, for `theta` of documents
/// x topics and `topics` of topics x words. It reads only the words that occur. Throws
/// ArgumentError if the shapes do not fit.
template <Device D, std::same_as<Scalar<D>> T>
Variable<T> mixture_loss(Tape<D>& tape, Variable<T> theta, Variable<T> topics,
                         const SparseBatchView<T>& bags) {
  const Shape mixed{theta.rows(), topics.cols()};
  detail::require_fit(theta.cols() == topics.rows(), "mixture_loss", theta.shape(), topics.shape());
  detail::require_fit(bags.shape() == mixed, "mixture_loss", mixed, bags.shape());
  const detail::MixtureForward<T> forward{theta, topics, tape.variable({mixed.rows, 1}), bags};
  tape.device().for_each_row(theta.shape(), forward);
  tape.describe("mixture_loss", {theta, topics}, forward.loss);
  tape.record([=](const D& device) {
    device.for_each_row({bags.documents + bags.touched.capacity, theta.cols()},
                        detail::MixtureBackward<T>{forward});
  });
  return forward.loss;
}

}  // namespace topiccomment
