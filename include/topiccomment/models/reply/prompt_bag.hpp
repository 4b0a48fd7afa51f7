#pragma once

#include <algorithm>
#include <cmath>

#include "topiccomment/models/reply/competing_words.hpp"
#include "topiccomment/models/reply/reply_settings.hpp"
#include "topiccomment/nn/linear.hpp"
#include "topiccomment/ops/add_at.hpp"

namespace topiccomment::detail {

/// A small LSTM forgets the names in a prompt. This reads the prompt's topic words again, as a bag,
/// and gives them two short ways to the choice of each word:
///
///     context    the sum of a vector for each, which is added to the decoder's output
///     copy bias  a number for each, which is added to its own logit
template <Device D>
class PromptBag {
 public:
  using T = Scalar<D>;

  PromptBag(Parameters<D>& parameters, const ReplySettings& settings)
      : words_(settings.words),
        stop_words_(settings.stop_words),
        context_(parameters, "bag.context", {settings.words, settings.hidden}),
        copy_(&parameters.add("bag.copy.weight", {settings.words + 2, 1}, {},
                              Learning::row_sparse)) {}

  /// A row for each prompt.
  Variable<T> context(Tape<D>& tape, Utterances prompts) const {
    return context_(tape,
                    stage_bags(tape, {prompts.size(), words_}, [&](std::size_t row, auto add) {
                      const Ids words = topic_words(tape, *prompts[row]);
                      for (const std::uint32_t word : words)
                        add(word, 1 / std::sqrt(static_cast<float>(words.size())));
                    }));
  }

  /// `logits` has a row for each prompt, and a column for each competing word.
  void add_copy_bias(Tape<D>& tape, Utterances prompts, const CompetingWords& competing,
                     Variable<T> logits) const {
    std::size_t most = 0;
    for (const Utterance* prompt : prompts) most += prompt->words.size();
    const auto words = tape.template host_array<std::uint32_t>(most);
    const auto places = tape.template host_array<std::size_t>(most);
    std::size_t count = 0;
    for (std::size_t row = 0; row < prompts.size(); ++row) {
      for (const std::uint32_t word : topic_words(tape, *prompts[row])) {
        words[count] = word;
        places[count++] = row * logits.cols() + competing.column(word);
      }
    }
    // The rarer a word, the more its bias must make up for, and the less there is to learn it from.
    // So most of the bias is a line in the log of its rank, which all words share.
    const auto features = stage_bags(tape, {count, words_ + 2}, [&](std::size_t i, auto add) {
      add(words[i], 2);
      add(words_, 2);
      add(words_ + 1, std::log(static_cast<float>(words[i]) / static_cast<float>(stop_words_)));
    });
    add_at(tape, logits, places.first(count), sparse_linear(tape, features, *copy_));
  }

 private:
  /// Each once.
  Ids topic_words(Tape<D>& tape, const Utterance& prompt) const {
    const auto words = tape.template host_array<std::uint32_t>(prompt.words.size());
    const auto end = std::ranges::copy_if(prompt.words, words.begin(), [&](std::uint32_t word) {
                       return word >= stop_words_;
                     }).out;
    std::sort(words.begin(), end);
    return {words.begin(), std::unique(words.begin(), end)};
  }

  std::size_t words_;
  std::size_t stop_words_;
  SparseLinear<D> context_;
  Parameter<D>* copy_;
};

}  // namespace topiccomment::detail
