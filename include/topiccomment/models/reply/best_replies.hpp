#pragma once

// From a prompt's scored candidates to the few that are shown.

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "topiccomment/core/top_k.hpp"
#include "topiccomment/models/reply/mutual_information.hpp"
#include "topiccomment/models/reply/reply_search.hpp"

namespace topiccomment::detail {

/// A candidate for a reply.
struct ReplyDraft {
  std::string text;
  Hypothesis found;
};

/// Where a model is sure of its answer, the far less likely candidates are that answer with a slip,
/// and a ratio of two tiny probabilities is noise. Those get their log-probability for a score.
inline void take_scores(std::span<ReplyDraft> candidates, std::span<const ResponseScore> scores) {
  float likeliest = forbidden;
  for (const ResponseScore& score : scores) likeliest = std::max(likeliest, score.log_probability);
  const bool sure = likeliest > std::log(0.25F);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const bool slip = sure && scores[i].log_probability < likeliest - std::log(20.0F);
    candidates[i].found.score = slip ? scores[i].log_probability : scores[i].information;
  }
}

/// Whether over two thirds of the words in either are in both. Each is sorted, with no repeats.
inline bool nearly_same(Ids a, Ids b) {
  const auto shared = static_cast<std::size_t>(std::ranges::count_if(
      a, [&](std::uint32_t word) { return std::ranges::binary_search(b, word); }));
  return 3 * shared > 2 * (a.size() + b.size() - shared);
}

/// The copy bias draws a reply to say a word of the prompt again. Marks such as quotes may repeat.
inline bool stutters(Ids sorted, const ReplyVocabulary& vocabulary, std::size_t stop_words) {
  const auto repeats = [&](std::uint32_t a, std::uint32_t b) {
    const ReplyWord& word = vocabulary.words()[a];
    return a == b && a >= stop_words && word.folded.size() > 1 && word.glue == ReplyWord::none;
  };
  return std::ranges::adjacent_find(sorted, repeats) != sorted.end();
}

/// The places of at most `count`, best first. One that stutters or nearly repeats a better one is
/// taken only for want of others, and an exact repeat only after those.
inline std::vector<Hit> best_candidates(std::span<const ReplyDraft> candidates, std::size_t count,
                                        const ReplyVocabulary& vocabulary, std::size_t stop_words) {
  std::vector<Hit> ranked;
  for (const ReplyDraft& candidate : candidates)
    ranked.push_back({ranked.size(), candidate.found.score});
  keep_best(ranked, ranked.size());

  std::vector<Hit> good;
  std::vector<Hit> spare;
  std::vector<Hit> repeated;
  std::vector<std::vector<std::uint32_t>> shown;
  for (std::size_t i = 0; i < ranked.size() && good.size() < count; ++i) {
    const ReplyDraft& candidate = candidates[ranked[i].row];
    std::vector<std::uint32_t> words = candidate.found.words;
    std::ranges::sort(words);
    const bool fluent = !stutters(words, vocabulary, stop_words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    if (std::ranges::any_of(std::span(ranked).first(i), [&](Hit better) {
          return candidates[better.row].text == candidate.text;
        })) {
      repeated.push_back(ranked[i]);
    } else if (fluent &&
               std::ranges::none_of(shown, [&](Ids other) { return nearly_same(words, other); })) {
      good.push_back(ranked[i]);
      shown.push_back(std::move(words));
    } else {
      spare.push_back(ranked[i]);
    }
  }
  good.insert(good.end(), spare.begin(), spare.end());
  good.insert(good.end(), repeated.begin(), repeated.end());
  good.resize(std::min(count, good.size()));
  keep_best(good, good.size());
  return good;
}

}  // namespace topiccomment::detail
