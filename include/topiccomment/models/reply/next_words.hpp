#pragma once

// The step from the decoder's logits to its next words, on the device.

#include <cstdint>

#include "topiccomment/models/reply/beams.hpp"
#include "topiccomment/models/reply/output_layer.hpp"

namespace topiccomment::detail {

/// Rules out <unk> and <url>, an empty reply, and loops: no three words come twice in a row of
/// three, and no word three times running.
template <std::invocable<std::uint32_t> Ban>
TOPICCOMMENT_HOST_DEVICE void ban_words(const Beams& beams, std::size_t row, const Ban& ban) {
  ban(Special::unknown);
  ban(Special::address);
  if (beams.length == 0) ban(Special::end);
  if (beams.length < 2) return;
  const Link& last = beams.link(row);
  const Link& before = beams.trail(beams.length - 1, last.parent);
  if (last.word == before.word) ban(last.word);
  Link third = last;
  Link second = before;
  for (std::size_t t = beams.length - 2; t > 0; --t) {
    const Link& first = beams.trail(t, second.parent);
    if (first.word == before.word && second.word == last.word) ban(third.word);
    third = second;
    second = first;
  }
}

/// A WordJob: each row offers its likeliest allowed words, or a sampled one.
struct NextWords {
  struct Rules {
    std::size_t longest;
    bool samples_gate;
    bool samples_words;
    Sampling sampling;
    bool keeps_score;  ///< Greedy decoding needs none, and is spared the softmax's sum.
  };

  Beams beams;
  Rules rules;
  GatedWords gated;          ///< A row for each sample,
  const Random* randoms;     ///< and one of these.
  const float* gate_logits;  ///< Null for a model with no gate.
  MatrixView<Offer> offers;

  TOPICCOMMENT_HOST_DEVICE WordRow ask(std::size_t row) const {
    return beams.link(row).used ? gated.row(beams.sample(row), is_open(row)) : WordRow{};
  }

  template <std::copy_constructible Logits>
  TOPICCOMMENT_HOST_DEVICE void answer(std::size_t row, const Logits& logits,
                                       Lanes auto lanes) const {
    const MatrixView<Offer> own{offers.row(row), 1, offers.cols};
    each_column(lanes, own.cols, [=](std::size_t i) { own[i] = {}; });
    float score = beams.link(row).score;
    if (gate_logits != nullptr)
      score += log_sigmoid(is_open(row) ? gate_logits[row] : -gate_logits[row]);
    if (rules.keeps_score) score -= logits.log_sum(lanes);

    const std::size_t words = ask(row).words;
    ban_words(beams, row, [&](std::uint32_t word) {
      if (word < words && word % lanes.count == lanes.index) logits.values[word] = forbidden;
    });
    lanes.wait();
    const MatrixView<const float> allowed{logits.values, 1, words};
    if (must_end()) {
      if (lanes.index == 0) own[0].word = Special::end;
    } else if constexpr (requires { logits.likeliest(); }) {
      own[0].word = logits.likeliest().value_or(Offer::none);
    } else if (rules.samples_words) {
      offer_sample(lanes, allowed, rules.sampling, random(row).at(1), own[0]);
    } else {
      offer_likeliest(lanes, allowed, own);
    }
    lanes.wait();
    each_column(lanes, own.cols, [&](std::size_t i) {
      if (own[i].word != Offer::none)
        own[i] = {own[i].word, score + logits.exact(own[i].word), gate(row)};
    });
  }

  TOPICCOMMENT_HOST_DEVICE bool must_end() const { return beams.length >= rules.longest; }

  TOPICCOMMENT_HOST_DEVICE Random random(std::size_t row) const {
    return randoms[beams.sample(row)].at(1 + beams.length);
  }

  TOPICCOMMENT_HOST_DEVICE float gate(std::size_t row) const {
    return gate_logits != nullptr ? quick_sigmoid(gate_logits[row]) : 0;
  }

  TOPICCOMMENT_HOST_DEVICE bool is_open(std::size_t row) const {
    if (gate_logits == nullptr) return true;
    return !must_end() && gate(row) > (rules.samples_gate ? random(row).at(0).uniform() : 0.5F);
  }
};

}  // namespace topiccomment::detail
