#pragma once

#include <algorithm>
#include <vector>

#include "topiccomment/models/reply/decoder_steps.hpp"
#include "topiccomment/models/reply/word_choice.hpp"

namespace topiccomment::detail {

/// A reply, whole or begun.
struct Hypothesis {
  std::vector<std::uint32_t> words{};
  std::vector<float> gates{};
  float score = 0;
};

struct SearchPlan {
  ReplyOptions options;
  std::size_t width = 1;    ///< Beginnings that a sample keeps at each step.
  std::size_t results = 1;  ///< Whole replies that it returns.
  std::size_t longest = 50;
};

/// Beam search for several samples at once. Greedy decoding and sampling are beams of width 1.
template <FloatDevice D>
class ReplySearch {
 public:
  ReplySearch(const ReplyNetwork<D>& network, std::span<const ReplySample> samples,
              const SearchPlan& plan)
      : network_(network),
        samples_(samples),
        plan_(plan),
        steps_(network, samples),
        whole_(samples.size()) {
    for (std::uint32_t d = 0; d < samples.size(); ++d) rows_.push_back({d, d, Special::end});
    begun_.resize(rows_.size());
  }

  /// Each sample's replies, likeliest first.
  std::vector<std::vector<Hypothesis>> run() && {
    while (!rows_.empty()) {
      steps_.advance(rows_);
      std::vector<Offers> offers(rows_.size());
      network_.device().host_threads().for_tiles(rows_.size(), 1, [&](Tile tile) {
        for (std::size_t row = tile.begin; row < tile.end; ++row) offers[row] = offer(row);
      });
      extend(offers);
    }
    return std::move(whole_);
  }

 private:
  /// A row's next words, each with the score that the reply would then have.
  struct Offers {
    std::vector<Hit> words;
    float gate = 0;
  };

  Offers offer(std::size_t row) {
    const Hypothesis& begun = begun_[row];
    const Random random = samples_[rows_[row].sample].random.at(1 + begun.words.size());
    const std::span<float> logits = steps_.logits(row);
    add_logits(logits, steps_.word_bias());

    Offers offers;
    float score = begun.score;
    if (network_.topics()) {
      const float logit = steps_.gate_logit(row);
      offers.gate = quick_sigmoid(logit);
      const float bar = plan_.options.gate == Gate::sample ? random.at(0).uniform() : 0.5F;
      const bool open = offers.gate > bar && begun.words.size() < plan_.longest;
      if (open) add_logits(logits, steps_.topic_logits(rows_[row].sample));
      score += log_sigmoid(open ? logit : -logit);
    }
    score -= log_sum_exp(logits);
    forbid_words(logits, begun.words, plan_.longest);
    offers.words = plan_.options.decoding == Decoding::sample
                       ? sampled_word(logits, plan_.options, random.at(1))
                       : likeliest_words(logits, plan_.width);
    for (Hit& word : offers.words) word.score += score;
    return offers;
  }

  void extend(std::span<const Offers> offers) {
    const std::size_t words = network_.settings().words;
    std::vector<Continuation> rows;
    std::vector<Hypothesis> begun;
    for (std::size_t row = 0; row < rows_.size();) {
      const std::uint32_t sample = rows_[row].sample;
      std::vector<Hit> best;
      for (; row < rows_.size() && rows_[row].sample == sample; ++row) {
        for (const Hit& word : offers[row].words)
          best.push_back({row * words + word.row, word.score});
      }
      keep_best(best, plan_.width);

      for (const Hit& pick : best) {
        if (is_beaten(sample, pick.score)) break;
        const auto parent = static_cast<std::uint32_t>(pick.row / words);
        const auto word = static_cast<std::uint32_t>(pick.row % words);
        Hypothesis longer = begun_[parent];
        longer.score = pick.score;
        if (word == Special::end) {
          finish(sample, std::move(longer));
          continue;
        }
        longer.words.push_back(word);
        longer.gates.push_back(offers[parent].gate);
        rows.push_back({sample, parent, word});
        begun.push_back(std::move(longer));
      }
    }
    rows_ = std::move(rows);
    begun_ = std::move(begun);
  }

  /// Scores only fall as a reply grows, so one below enough whole replies is lost.
  bool is_beaten(std::size_t sample, float score) const {
    return whole_[sample].size() == plan_.results && score <= whole_[sample].back().score;
  }

  void finish(std::size_t sample, Hypothesis reply) {
    std::vector<Hypothesis>& whole = whole_[sample];
    const auto place =
        std::ranges::upper_bound(whole, reply.score, std::greater{}, &Hypothesis::score);
    whole.insert(place, std::move(reply));
    if (whole.size() > plan_.results) whole.pop_back();
  }

  const ReplyNetwork<D>& network_;
  std::span<const ReplySample> samples_;
  SearchPlan plan_;
  DecoderSteps<D> steps_;
  std::vector<Continuation> rows_;
  std::vector<Hypothesis> begun_;
  std::vector<std::vector<Hypothesis>> whole_;
};

}  // namespace topiccomment::detail
