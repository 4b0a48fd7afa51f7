#pragma once

// From utterances on the host to what the operations read, all of it on the tape.

#include <span>
#include <vector>

#include "topiccomment/ops/sequences.hpp"
#include "topiccomment/ops/sparse_rows.hpp"
#include "topiccomment/text/reply_vocabulary.hpp"

namespace topiccomment::detail {

using Utterances = std::span<const Utterance* const>;

inline std::vector<const Utterance*> pointers_to(std::span<const Utterance> utterances) {
  std::vector<const Utterance*> pointers;
  for (const Utterance& utterance : utterances) pointers.push_back(&utterance);
  return pointers;
}

/// Prompts, each with its response.
struct Exchanges {
  Utterances prompts;
  Utterances responses;
};

/// Under it, a network gives a response's probability in general.
inline const Utterance& no_prompt() {
  static const Utterance empty{{Special::end}};
  return empty;
}

/// Neighbours that have one prompt share its encoding.
struct SharedPrompts {
  void add(const Utterance* prompt) {
    if (distinct.empty() || distinct.back() != prompt) distinct.push_back(prompt);
    of_each.push_back(static_cast<std::uint32_t>(distinct.size() - 1));
  }

  std::vector<const Utterance*> distinct;
  std::vector<std::uint32_t> of_each;
};

struct WordBatch {
  Ids words;
  Sequences sequences;
};

template <Device D>
WordBatch stage_words(Tape<D>& tape, Utterances utterances) {
  const auto lengths = tape.template host_array<std::uint32_t>(utterances.size());
  for (std::size_t s = 0; s < utterances.size(); ++s)
    lengths[s] = static_cast<std::uint32_t>(utterances[s]->words.size());
  const Sequences layout = sequences(tape, lengths);
  const auto words = tape.template host_array<std::uint32_t>(layout.rows());
  for (std::size_t s = 0; s < utterances.size(); ++s)
    std::ranges::copy(utterances[s]->words, &words[layout.starts[s]]);
  return {words, layout};
}

/// What the decoder reads at each row: the word before it.
template <Device D>
Ids previous_words(Tape<D>& tape, const WordBatch& batch) {
  const auto previous = tape.template host_array<std::uint32_t>(batch.words.size());
  for (std::size_t row = 0; row < previous.size(); ++row) {
    const bool first = row == batch.sequences.starts[batch.sequences.owners[row]];
    previous[row] = first ? Special::end : batch.words[row - 1];
  }
  return previous;
}

/// `fill(row, add)` calls `add(column, value)` with each entry of a row. It is asked twice.
template <Device D, std::copy_constructible Fill>
SparseBatchView<Scalar<D>> stage_bags(Tape<D>& tape, Shape shape, const Fill& fill) {
  std::uint32_t count = 0;
  for (std::size_t row = 0; row < shape.rows; ++row)
    fill(row, [&](std::size_t, float) { ++count; });
  const auto offsets = tape.template host_array<std::uint32_t>(shape.rows + 1);
  const auto ids = tape.template host_array<std::uint32_t>(count);
  const auto values = tape.template host_array<Scalar<D>>(count);
  offsets[0] = count = 0;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    fill(row, [&](std::size_t column, float value) {
      ids[count] = static_cast<std::uint32_t>(column);
      values[count++] = value;
    });
    offsets[row + 1] = count;
  }
  return sparse_rows(tape, shape.cols, offsets, ids, values);
}

}  // namespace topiccomment::detail
