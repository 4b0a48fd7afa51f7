#pragma once

// One list of ways to choose words, on which a device must write the CPU's replies.

#include <array>
#include <cmath>
#include <vector>

#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/models/reply/reply_search.hpp"

namespace topiccomment::detail {

inline std::vector<SearchPlan> reply_plans() {
  constexpr std::size_t longest = 4;
  constexpr Decoding sample = Decoding::sample;
  return {{{.decoding = Decoding::greedy, .gate = Gate::threshold}, 1, 1, longest},
          {{.decoding = Decoding::beam}, 5, 3, longest},
          {{.decoding = sample}, 1, 1, longest},
          {{.decoding = sample, .temperature = 0.5, .top_k = 3}, 1, 1, longest},
          {{.decoding = sample, .top_p = 0.3}, 1, 1, longest},
          {{.decoding = sample, .temperature = 2, .top_k = 200, .top_p = 0.9}, 1, 1, longest}};
}

/// Two samples of an untrained LTCM.
template <FloatDevice D>
std::vector<Hypothesis> run_reply_search(const D& device, std::size_t words,
                                         const SearchPlan& plan) {
  const ReplyNetwork<D> network(
      device,
      {.words = words, .hidden = 8, .latent = 3, .topics = 4, .stop_words = 6, .topic_scale = 5});
  const Utterance prompt{{4, 5, Special::end}};
  const std::array samples{ReplySample{&prompt, Random(1)}, ReplySample{&prompt, Random(2)}};
  std::vector<Hypothesis> all;
  for (const auto& found : search_replies(OutputLayer<D>(network), samples, plan))
    all.insert(all.end(), found.begin(), found.end());
  return all;
}

/// Whether it has the same words, and the same scores and gates but for rounding.
template <FloatDevice D>
bool replies_as_the_cpu(const D& device, std::size_t words, const SearchPlan& plan) {
  const auto close = [](float a, float b) { return std::abs(a - b) < 1e-3F; };
  const std::vector<Hypothesis> expected = run_reply_search(Cpu<float>(), words, plan);
  return !expected.empty() &&
         std::ranges::equal(run_reply_search(device, words, plan), expected,
                            [&](const Hypothesis& a, const Hypothesis& b) {
                              return a.words == b.words && close(a.score, b.score) &&
                                     std::ranges::equal(a.gates, b.gates, close);
                            });
}

}  // namespace topiccomment::detail
