#pragma once

// From prompts to several different replies each.

#include <algorithm>
#include <vector>

#include "topiccomment/models/reply/best_replies.hpp"
#include "topiccomment/models/reply/mutual_information.hpp"
#include "topiccomment/models/reply/reply_search.hpp"

namespace topiccomment::detail {

/// Whether two samples for one prompt can differ.
inline bool samples_differ(const ReplySettings& network, const ReplyOptions& options) {
  return network.has_latent() || options.decoding == Decoding::sample;
}

inline Decoding decoding_for(const ReplySettings& network, const ReplyOptions& options) {
  return options.decoding.value_or(network.has_latent() ? Decoding::greedy : Decoding::beam);
}

/// 0 stands for the paper's way, which shows all that it writes.
inline std::size_t candidates_for(const ReplyChoice& choice, const ReplyOptions& options) {
  constexpr std::size_t usual = 20;
  return options.candidates.value_or(choice.as_paper ? 0 : std::max(usual, 2 * options.count));
}

/// A sampled gate makes ltcm's candidates differ by itself, so their topics can stay near the
/// prompt's.
inline constexpr float narrow_spread = 1.0F / 3;

/// It follows the prompt's words, not its place in a batch.
inline Random random_for(const Utterance& prompt, std::uint64_t seed) {
  Random random = stream(seed, Stream::replies);
  for (const std::uint32_t word : prompt.words) random = random.at(word);
  for (const auto& entry : prompt.bag) random = random.at(entry.column);
  return random;
}

/// Answers prompts with one set of options. All that it is given must outlive it.
template <FloatDevice D>
class ReplyWriter {
 public:
  ReplyWriter(const ReplyVocabulary& vocabulary, const OutputLayer<D>& output,
              const ReplyChoice& choice, const ReplyOptions& options)
      : vocabulary_(vocabulary),
        output_(output),
        weight_(choice.general_weight),
        plan_{.options = options,
              .longest = vocabulary.settings().longest,
              .as_paper = candidates_for(choice, options) == 0},
        wanted_(std::max(options.count, candidates_for(choice, options))),
        differ_(samples_differ(output.network().settings(), options)) {
    check(options);
    plan_.options.decoding = decoding_for(output.network().settings(), options);
    if (!plan_.as_paper && output.network().topics() && options.gate == Gate::sample)
      plan_.latent_spread = narrow_spread;
    if (plan_.options.decoding != Decoding::beam) return;
    // Where samples differ, each gives one reply. Otherwise a single beam gives them all.
    plan_.results = differ_ ? 1 : wanted_;
    plan_.width = std::max(options.beam_width, plan_.results);
  }

  std::vector<Replies> operator()(std::span<const Utterance> prompts) const {
    constexpr std::size_t candidates_at_once = 4096;
    std::vector<Replies> results;
    while (!prompts.empty()) {
      const auto some =
          prompts.first(std::min(prompts.size(), ceil_div(candidates_at_once, wanted_)));
      Pools pools = write_candidates(some);
      if (!plan_.as_paper) score(some, pools);
      for (std::size_t p = 0; p < some.size(); ++p)
        results.push_back({best_of(pools[p]), !some[p].has_known_word(), some[p].cut});
      prompts = prompts.subspan(some.size());
    }
    return results;
  }

 private:
  using Pools = std::vector<std::vector<ReplyDraft>>;

  /// A prompt that is short of different ones gets another round.
  Pools write_candidates(std::span<const Utterance> prompts) const {
    constexpr std::size_t most_rounds = 8;
    const ReplyOptions& options = plan_.options;
    const bool copies = options.keep_duplicates && plan_.results == 1;
    Pools pools(prompts.size());
    for (std::size_t round = 0; round < (differ_ && !copies ? most_rounds : 1); ++round) {
      std::vector<ReplySample> samples;
      for (std::size_t p = 0; p < prompts.size(); ++p) {
        if (!prompts[p].has_known_word() || pools[p].size() >= options.count) continue;
        const Random random = random_for(prompts[p], options.seed).at(round);
        for (std::size_t d = 0; d < (differ_ || copies ? wanted_ : 1); ++d)
          samples.push_back({&prompts[p], random.at(d)});
      }
      auto found = search_replies(output_, samples, plan_);
      for (std::size_t d = 0; d < samples.size(); ++d) {
        auto& pool = pools[static_cast<std::size_t>(samples[d].prompt - prompts.data())];
        for (Hypothesis& reply : found[d]) {
          std::string text = vocabulary_.write(reply.words);
          const bool repeats = std::ranges::find(pool, text, &ReplyDraft::text) != pool.end();
          if (pool.size() < wanted_ && (options.keep_duplicates || !repeats))
            pool.push_back({std::move(text), std::move(reply)});
        }
      }
    }
    return pools;
  }

  void score(std::span<const Utterance> prompts, Pools& pools) const {
    std::vector<const Utterance*> asked;
    std::vector<Utterance> written;
    for (std::size_t p = 0; p < prompts.size(); ++p) {
      for (const ReplyDraft& candidate : pools[p]) {
        asked.push_back(&prompts[p]);
        written.push_back({candidate.found.words});
        written.back().words.push_back(Special::end);
      }
    }
    const auto scores = mutual_information(output_, {asked, pointers_to(written)}, weight_);
    for (std::size_t first = 0; std::vector<ReplyDraft> & pool : pools) {
      take_scores(pool, std::span(scores).subspan(first, pool.size()));
      first += pool.size();
    }
  }

  std::vector<Reply> best_of(std::span<const ReplyDraft> pool) const {
    std::vector<Reply> replies;
    for (const Hit& best : best_candidates(pool, plan_.options.count, vocabulary_,
                                           output_.network().settings().stop_words)) {
      const auto& [text, found] = pool[best.row];
      replies.push_back({text, found.score, {}});
      for (std::size_t i = 0; i < found.words.size(); ++i)
        replies.back().words.push_back(
            {vocabulary_.words()[found.words[i]].spelling, found.gates[i]});
    }
    return replies;
  }

  const ReplyVocabulary& vocabulary_;
  const OutputLayer<D>& output_;
  double weight_;
  SearchPlan plan_;
  std::size_t wanted_;  ///< Candidates for each prompt.
  bool differ_;
};

}  // namespace topiccomment::detail
