#pragma once

// The step from the decoder's logits to its next words. It runs on the device, so that only the
// words come back.

#include <cmath>
#include <cstdint>

#include "topiccomment/models/reply/word_choice.hpp"

namespace topiccomment::detail {

/// What the search says of one beginning of a reply.
struct WordRequest {
  std::uint32_t sample;
  float score;     ///< So far.
  float gate_bar;  ///< The gate is open if its value is above this.
  Random random;
  std::size_t words;      ///< Only so many of the first words may come next,
  std::size_t first_ban;  ///< and none of those in this part of `NextWords::bans`.
  std::size_t end_of_bans;
};

/// Adds the bias and the gated topics to a row of logits, and offers the likeliest allowed words or
/// a sampled one. The logits are overwritten.
struct NextWords {
  MatrixView<float> logits;
  const float* bias;
  MatrixView<const float> topic_logits;  ///< A row for each sample.
  const float* gate_logits;              ///< Null for a model with no topics.
  const WordRequest* requests;
  const std::uint32_t* bans;
  bool samples;
  Sampling sampling;
  MatrixView<Offer> offers;  ///< They start with no word.

  TOPICCOMMENT_HOST_DEVICE void operator()(std::size_t row, Lanes auto lanes) const {
    const WordRequest& request = requests[row];
    float* x = logits.row(row);
    const auto add = [=, words = logits.cols](const float* more) {
      each_column(lanes, words, [=](std::size_t w) { x[w] += more[w]; });
    };
    add(bias);
    float score = request.score;
    float gate = 0;
    if (gate_logits != nullptr) {
      gate = quick_sigmoid(gate_logits[row]);
      const bool open = gate > request.gate_bar;
      if (open) add(topic_logits.row(request.sample));
      score += log_sigmoid(open ? gate_logits[row] : -gate_logits[row]);
    }
    const float peak = largest(lanes, x, logits.cols);
    score -= peak + std::log(sum_columns(lanes, logits.cols,
                                         [=](std::size_t w) { return quick_exp(x[w] - peak); }));

    // A lane writes only its own columns, so the lanes need not wait for each other.
    for (std::size_t i = request.first_ban; i < request.end_of_bans; ++i) {
      if (bans[i] % lanes.count == lanes.index) x[bans[i]] = forbidden;
    }
    const MatrixView<const float> allowed{x, 1, request.words};
    const MatrixView<Offer> own{offers.row(row), 1, offers.cols};
    if (samples) {
      offer_sample(lanes, allowed, sampling, request.random, own[0]);
    } else {
      offer_likeliest(lanes, allowed, own);
    }
    lanes.wait();
    each_column(lanes, own.cols, [=](std::size_t i) {
      if (own[i].word != Offer::none) own[i] = {own[i].word, x[own[i].word] + score, gate};
    });
  }
};

}  // namespace topiccomment::detail
