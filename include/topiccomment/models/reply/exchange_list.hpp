#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/distributed/spread_corpus.hpp"
#include "topiccomment/models/reply/reply_network.hpp"

namespace topiccomment::detail {

/// Prompts with their responses, whichever ranks hold them. The utterances must outlive it.
class ExchangeList {
 public:
  ExchangeList() = default;

  /// For one process.
  ExchangeList(Utterances prompts, Utterances responses) : mine_(prompts.begin(), prompts.end()) {
    mine_.insert(mine_.end(), responses.begin(), responses.end());
    for (std::size_t i = 0; i < prompts.size(); ++i) pairs_.push_back({i, prompts.size() + i});
    lengths_ = my_lengths();
  }

  /// `pairs` are positions in the list of which this rank holds `mine`.
  ExchangeList(std::span<const Utterance> mine, Spread spread, std::vector<Pair> pairs)
      : spread_(std::move(spread)), pairs_(std::move(pairs)) {
    for (const Utterance& text : mine) mine_.push_back(&text);
    lengths_ = spread_.all_gather(my_lengths());
  }

  const Spread& spread() const { return spread_; }
  std::size_t size() const { return pairs_.size(); }
  std::size_t response_length(std::size_t example) const {
    return lengths_[pairs_[example].comment];
  }

  /// The result is valid until the next call.
  Exchanges pick(std::span<const std::size_t> examples) {
    positions_.clear();
    for (const std::size_t example : examples) positions_.push_back(pairs_[example].article);
    for (const std::size_t example : examples) positions_.push_back(pairs_[example].comment);
    if (!spread_.is_local()) fetch();
    picked_.clear();
    for (std::size_t i = 0; i < positions_.size(); ++i)
      picked_.push_back(spread_.is_local() ? mine_[positions_[i]] : &fetched_[i]);
    return {Utterances(picked_).first(examples.size()), Utterances(picked_).last(examples.size())};
  }

 private:
  std::vector<std::uint32_t> my_lengths() const {
    std::vector<std::uint32_t> lengths;
    for (const Utterance* text : mine_)
      lengths.push_back(static_cast<std::uint32_t>(text->words.size()));
    return lengths;
  }

  void fetch() {
    const auto write = [&](std::size_t index, MessageWriter& message) {
      message.values<std::uint32_t>(mine_[index]->words);
      message.value(mine_[index]->cut);
      message.values<Bag::value_type>(mine_[index]->bag);
    };
    fetched_.clear();
    spread_.fetch(positions_, write, [&](MessageReader& message) {
      fetched_.push_back({message.values<std::uint32_t>(), message.value<bool>(),
                          message.values<Bag::value_type>()});
    });
  }

  std::vector<const Utterance*> mine_;
  Spread spread_;
  std::vector<Pair> pairs_;
  std::vector<std::uint32_t> lengths_;
  std::vector<std::size_t> positions_;
  std::vector<Utterance> fetched_;
  std::vector<const Utterance*> picked_;
};

}  // namespace topiccomment::detail
