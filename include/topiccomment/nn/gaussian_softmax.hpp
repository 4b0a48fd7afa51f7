#pragma once

#include <string>

#include "topiccomment/nn/linear.hpp"
#include "topiccomment/ops/add.hpp"
#include "topiccomment/ops/add_bias.hpp"
#include "topiccomment/ops/batched_dot.hpp"
#include "topiccomment/ops/mean_over_ranks.hpp"
#include "topiccomment/ops/mixture_loss.hpp"
#include "topiccomment/ops/mutual_angular.hpp"
#include "topiccomment/ops/softmax.hpp"

namespace topiccomment {

/// The Gaussian-softmax topic model (Miao, Grefenstette and Blunsom, 2017): a Gaussian vector nu
/// gives topic proportions theta = softmax(nu W), and each row of beta is a topic's word logits.
template <Device D>
class GaussianSoftmax {
 public:
  using T = Scalar<D>;

  struct Sizes {
    std::size_t latent;
    std::size_t topics;
    std::size_t words;
  };

  /// Theta lies on the simplex, so it moves a logit little unless beta is large. `logit_scale`
  /// multiplies beta, which lets it grow that much faster.
  GaussianSoftmax(Parameters<D>& parameters, const std::string& name, Sizes sizes,
                  double logit_scale = 1)
      : logit_scale_(logit_scale),
        mixer_(parameters, name + ".proportions", {sizes.latent, sizes.topics}),
        beta_(parameters.add(name + ".beta", {sizes.topics, sizes.words}, {.spread = 0.01})
                  .variable()),
        background_(parameters.add(name + ".background", {1, sizes.words}).variable()) {}

  /// Theta, rows x topics.
  Variable<T> proportions(Tape<D>& tape, Variable<T> latent) const {
    return softmax(tape, mixer_(tape, latent));
  }

  /// theta . beta, rows x words: what LTCM adds to its decoder's logits.
  Variable<T> word_logits(Tape<D>& tape, Variable<T> latent) const {
    return linear(tape, scale(tape, proportions(tape, latent), logit_scale_), beta_);
  }

  /// The model by itself (Eq. 4 of Wen and Luong), rows x 1: minus the log-likelihood of bags whose
  /// words each draw a topic from theta, and then come from softmax(that topic's logits + a
  /// background that all share).
  Variable<T> loss(Tape<D>& tape, Variable<T> latent, const SparseBatchView<T>& words) const {
    const Variable<T> logits = add_bias(tape, scale(tape, beta_, logit_scale_), background_);
    const Variable<T> topics = softmax(tape, logits);
    return mixture_loss(tape, proportions(tape, latent), topics, words);
  }

  /// Added to a loss, it keeps the topics small and apart. 1 x 1. Every rank finds the same, and
  /// the means make it count once.
  Variable<T> penalty(Tape<D>& tape, double l2_weight, double angular_weight) const {
    return add(tape, scale(tape, mean_over_ranks(tape, batched_dot(tape, beta_, beta_)), l2_weight),
               mean_over_ranks(tape, mutual_angular(tape, beta_)), -angular_weight);
  }

  /// Internal: the model for some of its words, given their columns of beta and the background.
  template <std::invocable<Variable<T>> Columns, std::invocable<Variable<T>> Background>
  GaussianSoftmax narrowed(const Columns& columns, const Background& background) const {
    GaussianSoftmax part = *this;
    part.beta_ = columns(beta_);
    part.background_ = background(background_);
    return part;
  }

  /// topics x words, on the device.
  MatrixView<const T> beta() const { return beta_.value; }

  /// 1 x words, on the device. Start it at the words' log frequencies.
  MatrixView<T> background() const { return background_.value; }

 private:
  double logit_scale_;
  Linear<D> mixer_;
  Variable<T> beta_;
  Variable<T> background_;
};

}  // namespace topiccomment
