#pragma once

#include <algorithm>
#include <vector>

#include "topiccomment/models/reply/decoder_steps.hpp"
#include "topiccomment/models/reply/reply_options.hpp"
#include "topiccomment/text/reply_vocabulary.hpp"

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

/// Rules out <unk> and <url>, an empty reply, and loops: no three words come twice in a row of
/// three, and no word three times running.
inline void ban_words(std::span<const std::uint32_t> so_far, std::vector<std::uint32_t>& bans) {
  const std::size_t n = so_far.size();
  bans.insert(bans.end(), {Special::unknown, Special::address});
  if (n == 0) bans.push_back(Special::end);
  if (n >= 2 && so_far[n - 1] == so_far[n - 2]) bans.push_back(so_far[n - 1]);
  for (std::size_t i = 0; i + 2 < n; ++i) {
    if (so_far[i] == so_far[n - 2] && so_far[i + 1] == so_far[n - 1]) bans.push_back(so_far[i + 2]);
  }
}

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
    while (!rows_.empty()) extend(steps_.advance(rows_, requests()));
    return std::move(whole_);
  }

 private:
  StepRequests requests() const {
    const ReplyOptions& options = plan_.options;
    StepRequests step{{}, {}, {}, plan_.width};
    if (options.decoding == Decoding::sample)
      step.sampling = {options.temperature, options.top_k, options.top_p};
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const Hypothesis& begun = begun_[row];
      const Random random = samples_[rows_[row].sample].random.at(1 + begun.words.size());
      const float bar = options.gate == Gate::sample ? random.at(0).uniform() : 0.5F;
      const bool must_end = begun.words.size() >= plan_.longest;
      const std::size_t first_ban = step.bans.size();
      ban_words(begun.words, step.bans);
      step.rows.push_back({.sample = rows_[row].sample,
                           .score = begun.score,
                           .gate_bar = must_end ? 1 : bar,
                           .random = random.at(1),
                           .words = must_end ? Special::end + 1 : network_.settings().words,
                           .first_ban = first_ban,
                           .end_of_bans = step.bans.size()});
    }
    return step;
  }

  void extend(const Matrix<Offer>& offers) {
    const std::size_t words = network_.settings().words;
    std::vector<Continuation> rows;
    std::vector<Hypothesis> begun;
    for (std::size_t row = 0; row < rows_.size();) {
      const std::uint32_t sample = rows_[row].sample;
      std::vector<Hit> best;
      for (; row < rows_.size() && rows_[row].sample == sample; ++row) {
        for (const Offer& offer : offers.view().slice(row, 1).elements()) {
          if (offer.word != Offer::none) best.push_back({row * words + offer.word, offer.score});
        }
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
        longer.gates.push_back(offers(parent, 0).gate);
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
