#pragma once

// One list of ways to choose words, on which a device must write the CPU's replies.

#include <array>
#include <cmath>
#include <vector>

#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/models/reply/reply_search.hpp"
#include "topiccomment/models/reply/word_probabilities.hpp"

namespace topiccomment::detail {

inline std::vector<SearchPlan> reply_plans() {
  constexpr std::size_t longest = 4;
  constexpr Decoding sample = Decoding::sample;
  return {{{.decoding = Decoding::greedy, .gate = Gate::threshold}, 1, 1, longest},
          {{.decoding = Decoding::greedy}, 1, 1, 3 * longest, false},
          {{.decoding = Decoding::beam}, 5, 3, longest},
          {{.decoding = sample}, 1, 1, longest},
          {{.decoding = sample, .temperature = 0.5, .top_k = 3}, 1, 1, longest},
          {{.decoding = sample, .top_p = 0.3}, 1, 1, longest},
          {{.decoding = sample, .temperature = 2, .top_k = 200, .top_p = 0.9}, 1, 1, longest}};
}

/// An untrained LTCM.
inline ReplySettings case_ltcm(std::size_t words) {
  return {.words = words,
          .hidden = 8,
          .latent = 3,
          .topics = 4,
          .stop_words = std::min<std::size_t>(words - 1, 24),
          .topic_scale = 5,
          .prompt_bag = true};
}

/// The log-probabilities of two responses to one prompt, for a warp, a small block and a full one.
template <FloatDevice D>
std::vector<double> run_reply_scores(const D& device) {
  std::vector<double> all;
  for (const std::uint32_t words : {7U, 256U, 1100U}) {
    const ReplyNetwork<D> network(device, case_ltcm(words));
    const std::array texts{Utterance{{words - 1, 4, Special::end}},
                           Utterance{{5, Special::unknown}}};
    const std::array prompts{texts.data(), texts.data()};
    for (const std::vector<float>& logs :
         log_probabilities(OutputLayer<D>(network), {prompts, pointers_to(texts)}))
      all.insert(all.end(), logs.begin(), logs.end());
  }
  return all;
}

/// Two samples for one prompt.
template <FloatDevice D>
std::vector<Hypothesis> run_reply_search(const D& device, std::size_t words,
                                         const SearchPlan& plan) {
  const ReplyNetwork<D> network(device, case_ltcm(words));
  const Utterance prompt{{4, static_cast<std::uint32_t>(words - 1), Special::end}};
  const std::array samples{ReplySample{&prompt, Random(1)}, ReplySample{&prompt, Random(2)}};
  std::vector<Hypothesis> all;
  for (const auto& found : search_replies(OutputLayer<D>(network), samples, plan))
    all.insert(all.end(), found.begin(), found.end());
  return all;
}

/// Whether it has the same words, and the same scores and gates but for rounding.
template <FloatDevice D>
bool replies_as_the_cpu(const D& device, std::size_t words, const SearchPlan& plan) {
  // The CPU's greedy scores come through its 8-bit screen.
  const float tolerance = plan.options.decoding == Decoding::greedy ? 2e-2F : 1e-3F;
  const auto close = [=](float a, float b) { return std::abs(a - b) < tolerance; };
  const std::vector<Hypothesis> expected = run_reply_search(Cpu<float>(), words, plan);
  return !expected.empty() &&
         std::ranges::equal(run_reply_search(device, words, plan), expected,
                            [&](const Hypothesis& a, const Hypothesis& b) {
                              return a.words == b.words && close(a.score, b.score) &&
                                     std::ranges::equal(a.gates, b.gates, close);
                            });
}

}  // namespace topiccomment::detail
