#pragma once

// From prompts to several different replies each.

#include <algorithm>
#include <vector>

#include "topiccomment/models/reply/reply_search.hpp"

namespace topiccomment::detail {

/// Whether two samples for one prompt can differ.
inline bool samples_differ(const ReplySettings& network, const ReplyOptions& options) {
  return network.has_latent() || options.decoding == Decoding::sample;
}

inline Decoding decoding_for(const ReplySettings& network, const ReplyOptions& options) {
  return options.decoding.value_or(network.has_latent() ? Decoding::greedy : Decoding::beam);
}

/// Where samples differ, each gives one reply. Otherwise a single beam gives them all.
inline SearchPlan plan_search(const ReplySettings& network, ReplyOptions options,
                              std::size_t longest) {
  options.decoding = decoding_for(network, options);
  if (options.decoding != Decoding::beam) return {options, 1, 1, longest};
  const std::size_t results = samples_differ(network, options) ? 1 : options.count;
  return {options, std::max(options.beam_width, results), results, longest};
}

/// It follows the prompt's words, not its place in a batch.
inline Random random_for(const Utterance& prompt, std::uint64_t seed) {
  Random random = stream(seed, Stream::replies);
  for (const std::uint32_t word : prompt.words) random = random.at(word);
  for (const auto& entry : prompt.bag) random = random.at(entry.column);
  return random;
}

inline void keep_reply(const ReplyVocabulary& vocabulary, const Hypothesis& found,
                       const ReplyOptions& options, std::vector<Reply>& replies) {
  Reply reply{vocabulary.write(found.words), found.score, {}};
  const bool repeats = std::ranges::count(replies, reply.text, &Reply::text) > 0;
  if (replies.size() == options.count || (repeats && !options.keep_duplicates)) return;
  for (std::size_t i = 0; i < found.words.size(); ++i)
    reply.words.push_back({vocabulary.words()[found.words[i]].spelling, found.gates[i]});
  const auto place = std::ranges::upper_bound(replies, reply.score, std::greater{}, &Reply::score);
  replies.insert(place, std::move(reply));
}

template <FloatDevice D>
std::vector<Replies> write_replies(const ReplyVocabulary& vocabulary,
                                   const ReplyNetwork<D>& network,
                                   std::span<const Utterance> prompts,
                                   const ReplyOptions& options) {
  constexpr std::size_t most_rounds = 8;
  constexpr std::size_t rows_a_batch = 256;
  check(options);
  const SearchPlan plan = plan_search(network.settings(), options, vocabulary.settings().longest);
  const bool differ = samples_differ(network.settings(), options);
  const bool copies = options.keep_duplicates && plan.results == 1;
  std::vector<Replies> results;
  for (const Utterance& prompt : prompts)
    results.push_back({{}, !prompt.has_known_word(), prompt.cut});

  for (std::size_t round = 0; round < (differ && !copies ? most_rounds : 1); ++round) {
    std::vector<ReplySample> samples;
    for (std::size_t p = 0; p < prompts.size(); ++p) {
      if (results[p].no_known_words || results[p].replies.size() == options.count) continue;
      const Random random = random_for(prompts[p], options.seed).at(round);
      for (std::size_t d = 0; d < (differ || copies ? options.count : 1); ++d)
        samples.push_back({&prompts[p], random.at(d)});
    }
    for (std::span<const ReplySample> left = samples; !left.empty();) {
      const auto batch = left.first(std::min(left.size(), ceil_div(rows_a_batch, plan.width)));
      const auto found = ReplySearch<D>(network, batch, plan).run();
      for (std::size_t d = 0; d < batch.size(); ++d) {
        Replies& result = results[static_cast<std::size_t>(batch[d].prompt - prompts.data())];
        for (const Hypothesis& reply : found[d])
          keep_reply(vocabulary, reply, options, result.replies);
      }
      left = left.subspan(batch.size());
    }
  }
  return results;
}

}  // namespace topiccomment::detail
