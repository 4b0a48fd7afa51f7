#pragma once

#include <optional>

#include "topiccomment/models/reply/reply_settings.hpp"
#include "topiccomment/models/reply/utterance_batch.hpp"
#include "topiccomment/nn/affine.hpp"
#include "topiccomment/ops/tanh.hpp"

namespace topiccomment::detail {

/// The Gaussian vector nu of a reply: its prior, which may read the prompt, and its posterior,
/// which reads the prompt and the response as two bags of words (Eq. 9).
template <Device D>
class ReplyLatent {
 public:
  using T = Scalar<D>;

  ReplyLatent(Parameters<D>& parameters, const ReplySettings& settings)
      : settings_(settings),
        bags_(parameters, "posterior.first", {2 * settings.words, settings.hidden}),
        bags_bias_(parameters, "posterior.first", settings.hidden),
        posterior_(parameters, "posterior", {settings.hidden, settings.latent}) {
    if (settings.prior == Prior::fixed) return;
    prior_.emplace(Conditional{{parameters, "prior.first", {settings.hidden, settings.hidden}},
                               {parameters, "prior", {settings.hidden, settings.latent}}});
  }

  Gaussian<T> prior(Tape<D>& tape, Variable<T> summary) const {
    if (prior_) return prior_->output(tape, tanh(tape, prior_->first(tape, summary)));
    const Shape shape{summary.rows(), settings_.latent};
    return {tape.zeros(shape), tape.zeros(shape)};
  }

  /// LTCM's topics cannot explain a stop word, so its bags leave them out.
  Gaussian<T> posterior(Tape<D>& tape, Utterances prompts, Utterances responses) const {
    const auto fill = [&](std::size_t row, auto add) {
      const auto add_words = [&](const Utterance& text, std::size_t first_column) {
        for (const std::uint32_t word : text.words) {
          if (settings_.kind != ModelKind::ltcm || settings_.is_topic_word(word))
            add(first_column + word, 1);
        }
      };
      add_words(*prompts[row], 0);
      add_words(*responses[row], settings_.words);
    };
    const auto bags = stage_bags(tape, {prompts.size(), 2 * settings_.words}, fill);
    return posterior_(tape, tanh(tape, bags_bias_(tape, bags_(tape, bags))));
  }

 private:
  struct Conditional {
    Affine<D> first;
    AffineGaussian<D> output;
  };

  ReplySettings settings_;
  SparseLinear<D> bags_;
  Bias<D> bags_bias_;
  AffineGaussian<D> posterior_;
  std::optional<Conditional> prior_;
};

}  // namespace topiccomment::detail
