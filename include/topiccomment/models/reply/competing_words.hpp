#pragma once

// The sampled softmax of the models that reply.

#include <cmath>
#include <cstdint>
#include <vector>

#include "topiccomment/distributed/batch_split.hpp"
#include "topiccomment/models/reply/utterance_batch.hpp"
#include "topiccomment/ops/add.hpp"
#include "topiccomment/ops/gather_columns.hpp"

namespace topiccomment::detail {

/// The words that compete in a softmax: the whole vocabulary, until some are sampled.
class CompetingWords {
 public:
  /// Takes the batch's own words, and others with a chance that falls with their rank, as their use
  /// does. Each of those stands for the absent words like it, so its logit is raised by -log of
  /// that chance: the log-Q correction.
  void sample(std::size_t vocabulary, const Exchanges& batch, const BatchSplit& split,
              Random random) {
    constexpr float always_present = 300;
    own_.clear();
    for (const Utterances side : {batch.prompts, batch.responses}) {
      for (const Utterance* text : side)
        own_.insert(own_.end(), text->words.begin(), text->words.end());
    }
    std::ranges::sort(own_);
    own_.erase(std::unique(own_.begin(), own_.end()), own_.end());
    split.unite(own_);

    words_.clear();
    corrections_.clear();
    columns_.resize(vocabulary);
    auto next_own = own_.begin();
    for (std::uint32_t word = 0; word < vocabulary; ++word) {
      const bool is_own = next_own != own_.end() && *next_own == word;
      next_own += is_own;
      const float chance =
          is_own ? 1 : std::min(1.0F, always_present / static_cast<float>(word + 1));
      if (random.at(word).uniform() > chance) continue;
      columns_[word] = static_cast<std::uint32_t>(words_.size());
      words_.push_back(word);
      corrections_.push_back(-std::log(chance));
    }
  }

  /// Where a competing word stands among them.
  std::uint32_t column(std::uint32_t word) const { return words_.empty() ? word : columns_[word]; }
  std::size_t count(std::size_t vocabulary) const {
    return words_.empty() ? vocabulary : words_.size();
  }

  /// Their part of a matrix that has a column for each word.
  template <Device D, std::same_as<Scalar<D>> T>
  Variable<T> columns_of(Tape<D>& tape, Variable<T> x) const {
    return words_.empty() ? x : gather_columns(tape, x, words_);
  }

  /// The same for the softmax's bias, with the correction.
  template <Device D, std::same_as<Scalar<D>> T>
  Variable<T> corrected(Tape<D>& tape, Variable<T> bias) const {
    if (words_.empty()) return bias;
    const auto corrections = tape.template host_array<T>(words_.size());
    std::ranges::copy(corrections_, corrections.begin());
    return add(tape, columns_of(tape, bias), tape.input({corrections.data(), 1, words_.size()}));
  }

 private:
  std::vector<std::uint32_t> own_;
  std::vector<std::uint32_t> words_;
  std::vector<std::uint32_t> columns_;
  std::vector<float> corrections_;
};

}  // namespace topiccomment::detail
