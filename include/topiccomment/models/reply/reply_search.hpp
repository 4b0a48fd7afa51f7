#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "topiccomment/models/reply/decoder_steps.hpp"
#include "topiccomment/models/reply/next_words.hpp"
#include "topiccomment/models/reply/reply_options.hpp"

namespace topiccomment::detail {

/// A whole reply.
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
  /// Otherwise a shut gate leaves only stop words, and greedy replies come with no score.
  bool as_paper = true;
  bool screens = true;  ///< Tests and benchmarks turn it off, to see what float chooses.
  float latent_spread = 1;
};

/// Beam search for several samples at once. Greedy decoding and sampling are beams of width 1.
template <FloatDevice D>
class ReplySearch {
 public:
  ReplySearch(const OutputLayer<D>& output, std::span<const ReplySample> samples,
              const SearchPlan& plan)
      : output_(output),
        device_(output.network().device()),
        plan_(plan),
        slots_(samples.size() * plan.width),
        steps_(output.network(), samples, plan.latent_spread),
        trail_(zeros<Link>(device_, (plan.longest + 2) * slots_)),
        endings_(zeros<Ending>(device_, samples.size() * plan.results)),
        offers_(zeros<Offer>(device_, slots_ * plan.width)),
        taken_(zeros<std::uint32_t>(device_, slots_)),
        beams_{{trail_.data(), plan.longest + 2, slots_},
               {endings_.data(), samples.size(), plan.results},
               plan.width},
        going_(samples.size()) {
    std::vector<Link> starts(slots_);
    for (std::size_t s = 0; s < samples.size(); ++s)
      starts[s * plan.width] = {.used = true, .word = Special::end, .row = steps_.first_row(s)};
    device_.upload(trail_.data(), std::span(starts));
    std::iota(going_.begin(), going_.end(), 0U);
    steps_.keep(going_, beams_);
  }

  /// Each sample's replies, likeliest first.
  std::vector<std::vector<Hypothesis>> run() && {
    // Looking makes the host wait for a GPU, which would rather carry some idle rows.
    constexpr std::size_t steps_a_look = ScreensWords<D> ? 1 : 8;
    while (!going_.empty() && beams_.length <= plan_.longest) {
      step();
      if (++beams_.length % steps_a_look == 0) drop_finished();
    }
    return whole_replies();
  }

 private:
  void step() {
    const ReplyNetwork<D>& network = output_.network();
    const ReplySettings& settings = network.settings();
    const ReplyOptions& options = plan_.options;
    const bool greedy = options.decoding == Decoding::greedy;
    const auto [tape, hidden] = steps_.advance(beams_);
    const NextWords job{beams_,
                        {.longest = plan_.longest,
                         .samples_gate = options.gate == Gate::sample,
                         .samples_words = options.decoding == Decoding::sample,
                         .sampling = {options.temperature, options.top_k, options.top_p},
                         .keeps_score = plan_.as_paper || !greedy},
                        {steps_.gated_logits(), settings.words,
                         plan_.as_paper ? settings.words : settings.words_behind_shut_gate()},
                        steps_.randoms(),
                        network.gate_logits(tape, hidden).value.data,
                        {offers_.data(), hidden.rows(), plan_.width}};
    if (greedy && plan_.screens) {
      output_.screened(tape, hidden, job);
    } else {
      output_.in_float(tape, hidden, job);
    }
    device_.for_each(going_.size(), ExtendBeams{beams_, job.offers, taken_.data()});
  }

  void drop_finished() {
    std::vector<Link> links(slots_);
    device_.download(std::span(links), beams_.trail.row(beams_.length));
    const auto finished = [&](std::uint32_t sample) { return !links[sample * plan_.width].used; };
    if (std::erase_if(going_, finished) > 0 && !going_.empty()) steps_.keep(going_, beams_);
  }

  std::vector<std::vector<Hypothesis>> whole_replies() const {
    Matrix<Link> trail(beams_.length, slots_);
    Matrix<Ending> endings(beams_.endings.rows, plan_.results);
    device_.download(trail.view().elements(), trail_.data());
    device_.download(endings.view().elements(), endings_.data());
    std::vector<std::vector<Hypothesis>> whole(endings.rows());
    for (std::size_t sample = 0; sample < whole.size(); ++sample) {
      for (const Ending& ending : endings.view().slice(sample, 1).elements()) {
        if (!ending.used) break;
        Hypothesis reply{std::vector<std::uint32_t>(ending.length),
                         std::vector<float>(ending.length), ending.score};
        for (std::size_t t = ending.length, slot = ending.slot; t > 0;
             slot = trail(t--, slot).parent) {
          reply.words[t - 1] = trail(t, slot).word;
          reply.gates[t - 1] = trail(t, slot).gate;
        }
        whole[sample].push_back(std::move(reply));
      }
    }
    return whole;
  }

  const OutputLayer<D>& output_;
  const D& device_;
  SearchPlan plan_;
  std::size_t slots_;
  DecoderSteps<D> steps_;
  DeviceBuffer<Link, D> trail_;
  DeviceBuffer<Ending, D> endings_;
  DeviceBuffer<Offer, D> offers_;
  DeviceBuffer<std::uint32_t, D> taken_;
  Beams beams_;
  std::vector<std::uint32_t> going_;  ///< The samples that had a beginning left at the last look.
};

/// The replies of each sample.
template <FloatDevice D>
std::vector<std::vector<Hypothesis>> search_replies(const OutputLayer<D>& output,
                                                    std::span<const ReplySample> samples,
                                                    const SearchPlan& plan) {
  constexpr std::size_t most_rows = ScreensWords<D> ? 48 : 1024;
  std::vector<std::vector<Hypothesis>> found(samples.size());
  output.in_parts(
      samples.size(), ceil_div(most_rows, plan.width), [&](std::size_t first, std::size_t count) {
        std::ranges::move(ReplySearch<D>(output, samples.subspan(first, count), plan).run(),
                          &found[first]);
      });
  return found;
}

}  // namespace topiccomment::detail
