#pragma once

// How likely a trained network finds given responses, quickly. reply_likelihood.hpp has the exact
// figures that `evaluate` reports.

#include <cstdint>
#include <vector>

#include "topiccomment/models/reply/output_layer.hpp"

namespace topiccomment::detail {

/// A WordJob: the log-probability of each row's word, and of the gate that goes with it.
struct WordProbabilities {
  GatedWords gated;
  const std::uint32_t* prompts;  ///< Each row's, in `gated`.
  const std::uint32_t* words;
  const std::uint32_t* open;
  const float* gate_logits;  ///< Null for a model with no gate.
  float* chances;

  TOPICCOMMENT_HOST_DEVICE WordRow ask(std::size_t row) const {
    return gated.row(prompts[row], gate_logits == nullptr || open[row] != 0);
  }

  template <std::copy_constructible Logits>
  TOPICCOMMENT_HOST_DEVICE void answer(std::size_t row, const Logits& logits,
                                       Lanes auto lanes) const {
    const float log_sum = logits.log_sum(lanes);
    if (words[row] % lanes.count != lanes.index) return;
    chances[row] = logits.exact(words[row]) - log_sum;
    if (gate_logits != nullptr)
      chances[row] += log_sigmoid(open[row] != 0 ? gate_logits[row] : -gate_logits[row]);
  }
};

/// log p(word | the words before, the prompt) for each word of each response, with the latent
/// vector at its prior's mean.
template <FloatDevice D>
std::vector<std::vector<float>> log_probabilities(const OutputLayer<D>& output,
                                                  const Exchanges& all) {
  constexpr std::size_t most = 32;
  const ReplyNetwork<D>& network = output.network();
  const ReplySettings& settings = network.settings();
  std::vector<std::vector<float>> logs(all.prompts.size());
  output.in_parts(logs.size(), most, [&](std::size_t first, std::size_t count) {
    SharedPrompts prompts;
    for (const Utterance* prompt : all.prompts.subspan(first, count)) prompts.add(prompt);
    Tape<D> tape(network.device(), Mode::inference);
    const PromptContext<float> context = network.encode(tape, prompts.distinct);
    const Variable<float> latent = network.prior(tape, context).mean;
    const auto [batch, askers, hidden] =
        network.read(tape, context, all.responses.subspan(first, count), latent, prompts.of_each);
    const MatrixView<float> chances = tape.matrix({hidden.rows(), 1});
    output.screened(tape, hidden,
                    WordProbabilities{{network.gated_logits(tape, prompts.distinct, latent).value,
                                       settings.words, settings.words_behind_shut_gate()},
                                      askers.on_device.owners,
                                      tape.upload(batch.words),
                                      tape.upload(network.open_at(tape, batch.words)),
                                      network.gate_logits(tape, hidden).value.data,
                                      chances.data});
    const Matrix<float> each = to_host(network.device(), chances);
    for (std::size_t row = 0; row < each.rows(); ++row)
      logs[first + batch.sequences.owners[row]].push_back(each(row, 0));
  });
  return logs;
}

}  // namespace topiccomment::detail
