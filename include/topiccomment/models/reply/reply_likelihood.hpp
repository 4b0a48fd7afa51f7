#pragma once

// How likely a network finds given responses.

#include <algorithm>
#include <cmath>
#include <vector>

#include "topiccomment/models/reply/reply_network.hpp"

namespace topiccomment::detail {

/// Calls `work(tape, part, first)` for a few exchanges at a time, on a fresh inference tape.
template <Device D, std::invocable<Tape<D>&, Exchanges, std::size_t> Work>
void in_parts(const D& device, const Exchanges& all, const Work& work) {
  constexpr std::size_t most = 32;
  Tape<D> tape(device, Mode::inference);
  for (std::size_t first = 0; first < all.prompts.size(); first += most) {
    const std::size_t count = std::min(most, all.prompts.size() - first);
    tape.reset();
    tape.set_step(0, first);
    work(tape, {all.prompts.subspan(first, count), all.responses.subspan(first, count)}, first);
  }
}

/// Minus one response's lower bound is the sum of these.
struct ResponseBound {
  double words = 0;
  double kl = 0;
};

template <Device D>
std::vector<ResponseBound> response_bounds(const ReplyNetwork<D>& network, const Exchanges& all) {
  std::vector<ResponseBound> bounds(all.prompts.size());
  in_parts(network.device(), all, [&](Tape<D>& tape, Exchanges part, std::size_t first) {
    const auto bound = network.bound(tape, part);
    const auto words = to_host(tape.device(), bound.words.value);
    const auto kl = to_host(tape.device(), bound.kl.value);
    for (std::size_t row = 0; row < words.rows(); ++row)
      bounds[first + bound.responses.owners[row]].words += words(row, 0);
    for (std::size_t r = 0; r < kl.rows(); ++r) bounds[first + r].kl = kl(r, 0);
  });
  return bounds;
}

struct WordLikelihood {
  double loss = 0;  ///< Minus its log-probability.
  double gate = 0;  ///< The chance that it is open.
};

inline double total_loss(std::span<const WordLikelihood> words) {
  double total = 0;
  for (const WordLikelihood& word : words) total += word.loss;
  return total;
}

/// For each word of each response: -log p(word | the words before, the prompt), with the latent
/// vector at its prior's mean and the gate summed out.
template <Device D>
std::vector<std::vector<WordLikelihood>> word_likelihoods(const ReplyNetwork<D>& network,
                                                          const Exchanges& all) {
  std::vector<std::vector<WordLikelihood>> result(all.prompts.size());
  in_parts(network.device(), all, [&](Tape<D>& tape, Exchanges part, std::size_t first) {
    const auto host = [&](Variable<Scalar<D>> x) { return to_host(tape.device(), x.value); };
    const auto context = network.encode(tape, part.prompts);
    const auto latent = network.prior(tape, context).mean;
    const auto reading = network.read(tape, context, part.responses, latent);
    const auto gated = network.gated_logits(tape, part.prompts, latent);
    const std::vector<std::uint32_t> ones(gated.cols() > 0 ? reading.hidden.rows() : 0, 1);
    const auto open = host(network.word_losses(tape, reading, {gated, ones}));
    const auto shut = network.topics() ? host(network.word_losses(tape, reading, {})) : open;
    const auto gates = host(network.gate_logits(tape, reading.hidden));

    for (std::size_t row = 0; row < shut.rows(); ++row) {
      WordLikelihood word{shut(row, 0)};
      if (network.topics()) {
        const double logit = gates(row, 0);
        const double if_open = open(row, 0) - log_sigmoid(logit);
        const double if_shut = shut(row, 0) - log_sigmoid(-logit);
        word = {if_open + log_sigmoid(if_shut - if_open), quick_sigmoid(logit)};
      }
      result[first + reading.batch.sequences.owners[row]].push_back(word);
    }
  });
  return result;
}

}  // namespace topiccomment::detail
