#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "topiccomment/models/reply/next_words.hpp"
#include "topiccomment/models/reply/reply_network.hpp"

namespace topiccomment::detail {

/// One attempt at a reply. Its latent vector, gates and sampled words all come from `random`.
struct ReplySample {
  const Utterance* prompt;
  Random random;
};

/// A beginning of a reply, as the decoder needs it.
struct Continuation {
  std::uint32_t sample;
  std::uint32_t parent;  ///< Its row in the step before; at the first, its sample.
  std::uint32_t word;
};

/// What the search asks of one step: a request for each row, and the bans that they point into.
struct StepRequests {
  std::vector<WordRequest> rows;
  std::vector<std::uint32_t> bans;
  std::optional<Sampling> sampling;  ///< With none, each row offers its `width` likeliest words.
  std::size_t width = 1;
};

/// Runs the decoder a word at a time for several samples. Its logits stay on the device.
template <FloatDevice D>
class DecoderSteps {
 public:
  /// Neighbouring samples for one prompt share its encoding. The network must outlive this.
  DecoderSteps(const ReplyNetwork<D>& network, std::span<const ReplySample> samples)
      : network_(network),
        lasting_(network.device(), Mode::inference),
        tapes_{Tape<D>(network.device(), Mode::inference),
               Tape<D>(network.device(), Mode::inference)} {
    std::vector<const Utterance*> prompts;
    for (const ReplySample& sample : samples) {
      if (prompts.empty() || prompts.back() != sample.prompt) prompts.push_back(sample.prompt);
      prompt_of_sample_.push_back(static_cast<std::uint32_t>(prompts.size() - 1));
    }
    context_ = network.encode(lasting_, prompts);
    state_ = choose_rows(lasting_, context_.state, prompt_of_sample_);
    const Variable<float> latent = sample_latent(samples);
    steady_ =
        network.steady_input(gather_rows(lasting_, context_.summary, prompt_of_sample_), latent);
    std::vector<const Utterance*> each;
    for (const ReplySample& sample : samples) each.push_back(sample.prompt);
    topic_logits_ = network.gated_logits(lasting_, each, latent).value;
  }

  /// `rows` must come in the order of their samples. Returns each row's offers, best first.
  Matrix<Offer> advance(std::span<const Continuation> rows, const StepRequests& requests) {
    Tape<D>& tape = tapes_[steps_++ % 2];  // the other holds the state that this step reads
    tape.reset();
    const auto column = [&](auto value) {
      const auto ids = tape.template host_array<std::uint32_t>(rows.size());
      std::ranges::transform(rows, ids.begin(), value);
      return ids;
    };
    std::vector<std::uint32_t> asking(context_.summary.rows());
    for (const Continuation& row : rows) ++asking[prompt_of_sample_[row.sample]];

    const WordBatch batch{column(&Continuation::word),
                          sequences(tape, column([](const Continuation&) { return 1U; }))};
    const auto result = network_.advance(
        tape, batch, choose_rows(tape, state_, column(&Continuation::parent)),
        steady_.cols() > 0 ? gather_rows(tape, steady_, column(&Continuation::sample)) : steady_,
        sequences(tape, asking), context_);
    state_ = result.last;
    return choose_words(tape, result.outputs, requests);
  }

 private:
  Matrix<Offer> choose_words(Tape<D>& tape, Variable<float> outputs,
                             const StepRequests& requests) const {
    const MatrixView<float> logits = network_.word_logits(tape, outputs).value;
    Matrix<Offer> offers(logits.rows, std::min(requests.width, logits.cols));
    Offer* on_device = tape.upload(offers.view().elements());
    tape.device().for_each_row(logits.shape(),
                               NextWords{logits,
                                         network_.word_bias().data,
                                         topic_logits_,
                                         network_.gate_logits(tape, outputs).value.data,
                                         tape.upload(std::span(requests.rows)),
                                         tape.upload(std::span(requests.bans)),
                                         requests.sampling.has_value(),
                                         requests.sampling.value_or(Sampling{}),
                                         {on_device, offers.rows(), offers.cols()}});
    tape.device().download(offers.view().elements(), on_device);
    return offers;
  }

  StackState<float> choose_rows(Tape<D>& tape, StackState<float> state, Ids rows) const {
    for (std::size_t l = 0; l < network_.settings().layers; ++l)
      state[l] = gather_rows(tape, state[l], rows);
    return state;
  }

  /// From the prior as it is. It is drawn on the host, so that it does not depend on the batch.
  Variable<float> sample_latent(std::span<const ReplySample> samples) {
    const Gaussian<float> prior = network_.prior(lasting_, context_);
    const Matrix<float> mean = to_host(lasting_.device(), prior.mean.value);
    const Matrix<float> log_variance = to_host(lasting_.device(), prior.log_variance.value);
    Matrix<float> latent(samples.size(), mean.cols());
    for (std::size_t s = 0; s < samples.size(); ++s) {
      const std::size_t p = prompt_of_sample_[s];
      for (std::size_t c = 0; c < mean.cols(); ++c)
        latent(s, c) =
            mean(p, c) + std::exp(log_variance(p, c) / 2) * samples[s].random.at(0).at(c).normal();
    }
    return lasting_.input(latent.view());
  }

  const ReplyNetwork<D>& network_;
  Tape<D> lasting_;
  std::array<Tape<D>, 2> tapes_;
  std::size_t steps_ = 0;
  std::vector<std::uint32_t> prompt_of_sample_;
  PromptContext<float> context_;
  StackState<float> state_;
  Variable<float> steady_;
  MatrixView<float> topic_logits_;
};

}  // namespace topiccomment::detail
