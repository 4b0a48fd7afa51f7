#pragma once

// Likelihood favours what everyone says. So responses are scored as in Li et al. (2016):
//
//     log p(response | prompt) - weight x log p(response)

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "topiccomment/models/reply/word_probabilities.hpp"

namespace topiccomment::detail {

/// From each word's log-probability, `given` the prompt and in `general`. A topic word gains only
/// the first time, or else the best response would say one word of the prompt over and over.
inline double information(Ids words, std::size_t stop_words, std::span<const float> given,
                          std::span<const float> general, double weight) {
  double total = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const double gain = given[i] - weight * general[i];
    const bool spent =
        gain > 0 && words[i] >= stop_words && std::ranges::count(words.first(i), words[i]) > 0;
    if (!spent) total += gain;
  }
  return total;
}

struct ResponseScore {
  float information;
  float log_probability;  ///< Given the prompt.
};

template <FloatDevice D>
std::vector<ResponseScore> mutual_information(const OutputLayer<D>& output, const Exchanges& all,
                                              double weight) {
  const std::size_t count = all.prompts.size();
  std::vector<const Utterance*> prompts(all.prompts.begin(), all.prompts.end());
  prompts.resize(2 * count, &no_prompt());
  std::vector<const Utterance*> responses(all.responses.begin(), all.responses.end());
  responses.insert(responses.end(), all.responses.begin(), all.responses.end());
  const auto logs = log_probabilities(output, {prompts, responses});
  const std::size_t stop_words = output.network().settings().stop_words;
  const auto finite = [](double x) {
    return std::isfinite(x) ? static_cast<float>(x) : std::numeric_limits<float>::lowest();
  };
  std::vector<ResponseScore> scores;
  for (std::size_t i = 0; i < count; ++i) {
    scores.push_back(
        {finite(information(responses[i]->words, stop_words, logs[i], logs[count + i], weight)),
         finite(std::accumulate(logs[i].begin(), logs[i].end(), 0.0))});
  }
  return scores;
}

inline bool same_prompt(const Utterance& a, const Utterance& b) {
  constexpr auto column = &Bag::value_type::column;
  return a.words == b.words && std::ranges::equal(a.bag, b.bag, {}, column, column);
}

/// The weight with which held-out responses most often beat those to other prompts. `otherwise` is
/// for too few prompts to tell.
template <FloatDevice D>
double choose_general_weight(const OutputLayer<D>& output, const Exchanges& held_out,
                             double otherwise) {
  constexpr std::size_t most_pairs = 1000;
  constexpr std::size_t rivals = 5;
  constexpr std::size_t fewest_contests = 500;
  const std::size_t count = std::min(most_pairs, held_out.prompts.size());
  const auto pair = [&](std::size_t i) { return i * held_out.prompts.size() / count; };

  // First every response in general, and then each prompt's own followed by its rivals.
  std::vector<const Utterance*> prompts(count, &no_prompt());
  std::vector<std::size_t> answers(count);
  std::iota(answers.begin(), answers.end(), std::size_t{0});
  struct Contest {
    std::size_t own, rival;
  };
  std::vector<Contest> contests;
  for (std::size_t i = 0; i < count; ++i) {
    const Utterance* prompt = held_out.prompts[pair(i)];
    const std::size_t own = answers.size();
    for (std::size_t k = 0; k <= rivals; ++k) {
      const std::size_t other = (i + k * count / (rivals + 1)) % count;
      const Utterance* theirs = held_out.prompts[pair(other)];
      if (k > 0 && same_prompt(*theirs, *prompt)) continue;
      if (k > 0) contests.push_back({own, answers.size()});
      prompts.push_back(prompt);
      answers.push_back(other);
    }
  }
  if (contests.size() < fewest_contests) return otherwise;
  std::vector<const Utterance*> responses;
  for (const std::size_t i : answers) responses.push_back(held_out.responses[pair(i)]);
  const auto logs = log_probabilities(output, {prompts, responses});
  const std::size_t stop_words = output.network().settings().stop_words;

  // A win counts by its margin, up to about a nat, or else noise would decide between neighbours.
  const auto wins = [&](double weight) {
    const auto score = [&](std::size_t i) {
      return information(responses[i]->words, stop_words, logs[i], logs[answers[i]], weight);
    };
    double total = 0;
    for (const auto [own, rival] : contests) total += quick_sigmoid(score(own) - score(rival));
    return total;
  };
  double best = 1;
  double most = wins(best);
  for (int hundredths = 50; hundredths <= 150; ++hundredths) {
    if (const double won = wins(hundredths / 100.0); won > most) {
      most = won;
      best = hundredths / 100.0;
    }
  }
  return best;
}

}  // namespace topiccomment::detail
