#pragma once

// From articles and comments to the pairs that a reply network trains on.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "topiccomment/models/reply/exchange_list.hpp"
#include "topiccomment/models/reply/reply_model.hpp"
#include "topiccomment/models/training_corpus.hpp"

namespace topiccomment::detail {

/// The articles that are prompts and the comments that are responses. Those of one prompt lie
/// together in `pairs`.
struct PairedDocuments {
  SpreadCorpus documents;
  std::vector<Pair> pairs;
};

inline PairedDocuments choose_pairs(const TrainingCorpus& corpus, const TrainOptions& options,
                                    const Callbacks& callbacks) {
  const SpreadCorpus& all = corpus.documents();
  std::vector<std::uint8_t> usable;
  for (const Passage passage : all.mine()) {
    const std::string text = joined(passage);
    usable.push_back(text.find_first_not_of(ascii_spaces) != std::string::npos &&
                     (!options.reply.roman_only || PieceSplitter::is_roman(text)));
  }
  usable = all.spread().all_gather(usable);

  std::vector<Pair> found;
  std::vector<std::uint8_t> used(all.size());
  for (const auto& [article, own] :
       share_of(corpus.discussions(callbacks), options.pair_share, options.seed)) {
    for (const std::size_t c : own) {
      const Pair pair = found.emplace_back(Pair{article, all.articles() + c});
      if (usable[article] != 0 && usable[pair.comment] != 0) used[article] = used[pair.comment] = 1;
    }
  }
  PairedDocuments chosen{all.only(used), kept_pairs(found, used)};
  if (const std::size_t skipped = found.size() - chosen.pairs.size(); skipped > 0) {
    warn(callbacks, "skipped ", skipped, " pairs with a side that is empty",
         options.reply.roman_only ? " or not in the Roman alphabet" : "");
  }
  require<InputError>(
      chosen.pairs.size() >= 2, "this model learns from pairs, and needs at least 2: ",
      options.pair_share < 1
          ? compose("raise ", Option{"TrainOptions::pair_share"})
          : R"(give {"prompt", "response"} records, or articles with their "comments")");
  return chosen;
}

/// Pairs as a network reads them, with some prompts held out for validation.
class ReplyCorpus {
 public:
  ReplyCorpus(ThreadPool& threads, const ReplyReader& reader, const PairedDocuments& paired,
              const TrainOptions& options)
      : spread_(paired.documents.spread()),
        mine_(reader.prompts(threads, paired.documents.my_articles())) {
    for (Utterance& response : reader.words.read(threads, paired.documents.my_comments()))
      mine_.push_back(std::move(response));

    constexpr double most_held_out = 2000;
    constexpr std::size_t fewest_held_out = 20;
    const std::vector<Pair>& pairs = paired.pairs;
    const double share =
        std::min(options.reply.validation_share, most_held_out / static_cast<double>(pairs.size()));
    const Random random = stream(options.seed, Stream::evaluation);
    const auto is_held = [&](Pair pair) { return random.at(pair.article).uniform() < share; };
    const auto held = static_cast<std::size_t>(std::ranges::count_if(pairs, is_held));
    const bool validates = held >= fewest_held_out && held + 2 <= pairs.size();
    for (const Pair pair : pairs)
      (validates && is_held(pair) ? validation_ : training_).push_back(pair);
  }

  /// These two refer to this object.
  ExchangeList training() const { return {mine_, spread_, training_}; }
  ExchangeList validation() const { return {mine_, spread_, validation_}; }

  /// How often the training responses use each of a vocabulary's `words`.
  std::vector<double> word_uses(std::size_t words) const {
    std::vector<bool> trains(spread_.size());
    for (const Pair pair : training_) trains[pair.comment] = true;
    std::vector<double> uses(words);
    spread_.for_each_held([&](std::size_t position, std::size_t index) {
      if (!trains[position]) return;
      for (const std::uint32_t word : mine_[index].words) ++uses[word];
    });
    spread_.sum(uses);
    return uses;
  }

 private:
  Spread spread_;
  std::vector<Utterance> mine_;
  std::vector<Pair> training_;
  std::vector<Pair> validation_;
};

}  // namespace topiccomment::detail
