#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "topiccomment/models/reply/beams.hpp"
#include "topiccomment/models/reply/reply_network.hpp"

namespace topiccomment::detail {

/// One attempt at a reply. Its latent vector, gates and sampled words all come from `random`.
struct ReplySample {
  const Utterance* prompt;
  Random random;
};

/// Runs the decoder a word at a time for several samples, with nothing from or to the host.
template <FloatDevice D>
class DecoderSteps {
 public:
  /// A step's outputs, and a tape for the work on them.
  struct Step {
    Tape<D>& tape;
    Variable<float> hidden;
  };

  /// The network must outlive this. `spread` scales the prior's standard deviation.
  DecoderSteps(const ReplyNetwork<D>& network, std::span<const ReplySample> samples, float spread)
      : network_(network),
        lasting_(network.device(), Mode::inference),
        rows_tape_(network.device(), Mode::inference),
        tapes_{Tape<D>(network.device(), Mode::inference),
               Tape<D>(network.device(), Mode::inference)} {
    std::vector<const Utterance*> each;
    std::vector<Random> randoms;
    for (const ReplySample& sample : samples) {
      prompts_.add(sample.prompt);
      each.push_back(sample.prompt);
      randoms.push_back(sample.random);
    }
    context_ = network.encode(lasting_, prompts_.distinct);
    state_ = context_.state;
    latent_ = sample_latent(samples, spread);
    gated_logits_ = network.gated_logits(lasting_, each, latent_).value;
    randoms_ = lasting_.upload(std::span(randoms));
  }

  /// The row of the state that a sample starts from.
  std::uint32_t first_row(std::size_t sample) const { return prompts_.of_each[sample]; }
  MatrixView<const float> gated_logits() const { return gated_logits_; }
  const Random* randoms() const { return randoms_; }

  /// From now on, the rows are the slots of these samples.
  void keep(Ids samples, Beams& beams) {
    rows_tape_.reset();
    std::vector<std::uint32_t> slots;
    std::vector<std::uint32_t> sample_of_row;
    std::vector<std::uint32_t> asking(prompts_.distinct.size());
    for (const std::uint32_t sample : samples) {
      for (std::size_t slot = sample * beams.width; slot < (sample + 1) * beams.width; ++slot) {
        slots.push_back(static_cast<std::uint32_t>(slot));
        sample_of_row.push_back(sample);
        ++asking[prompts_.of_each[sample]];
      }
    }
    beams.slots = rows_tape_.upload(std::span(slots));
    one_word_each_ = sequences(rows_tape_, std::vector<std::uint32_t>(slots.size(), 1));
    steady_ = network_.steady(rows_tape_, context_, sequences(rows_tape_, asking), latent_,
                              sample_of_row);
  }

  /// Reads the last word of each beginning.
  Step advance(const Beams& beams) {
    Tape<D>& tape = tapes_[beams.length % 2];  // the other holds the state that this step reads
    tape.reset();
    const auto follow = [&](MatrixView<const float> from, bool by_word) {
      const Variable<float> to = tape.variable({one_word_each_.rows(), from.cols});
      tape.device().for_each_row(to.shape(), FollowLinks{beams, by_word, from, to.value});
      return to;
    };
    for (std::size_t l = 0; l < network_.settings().layers; ++l)
      state_[l] = {follow(state_[l].hidden.value, false), follow(state_[l].cell.value, false)};
    const auto result = network_.advance(tape, follow(network_.word_vectors(), true),
                                         one_word_each_, state_, steady_, context_);
    state_ = result.last;
    return {tape, result.outputs};
  }

 private:
  /// It is drawn on the host, so that it does not depend on the batch.
  Variable<float> sample_latent(std::span<const ReplySample> samples, float spread) {
    const Gaussian<float> prior = network_.prior(lasting_, context_);
    const Matrix<float> mean = to_host(lasting_.device(), prior.mean.value);
    const Matrix<float> log_variance = to_host(lasting_.device(), prior.log_variance.value);
    Matrix<float> latent(samples.size(), mean.cols());
    for (std::size_t s = 0; s < samples.size(); ++s) {
      const std::size_t p = prompts_.of_each[s];
      for (std::size_t c = 0; c < mean.cols(); ++c)
        latent(s, c) = mean(p, c) + spread * std::exp(log_variance(p, c) / 2) *
                                        samples[s].random.at(0).at(c).normal();
    }
    return lasting_.input(latent.view());
  }

  const ReplyNetwork<D>& network_;
  Tape<D> lasting_;
  Tape<D> rows_tape_;
  std::array<Tape<D>, 2> tapes_;
  SharedPrompts prompts_;
  PromptContext<float> context_;
  Variable<float> latent_;
  MatrixView<const float> gated_logits_;
  const Random* randoms_;
  Sequences one_word_each_{};
  typename ReplyNetwork<D>::Steady steady_{};
  StackState<float> state_;
};

}  // namespace topiccomment::detail
