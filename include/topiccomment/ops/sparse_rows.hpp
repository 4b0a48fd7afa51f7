#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>

#include "topiccomment/autograd/tape.hpp"
#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/ops/ids.hpp"

namespace topiccomment::detail {

/// Fills in the batch's word-by-word layout, which only a backward pass reads.
template <Device D, std::same_as<Scalar<D>> T>
void stage_by_word(Tape<D>& tape, Ids offsets, Ids ids, std::span<const T> values,
                   SparseBatchView<T>& batch) {
  struct Use {
    std::uint32_t word, entry, document;
  };
  const auto uses = tape.template host_array<Use>(ids.size());
  for (std::uint32_t document = 0; document < batch.documents; ++document) {
    for (std::uint32_t i = offsets[document]; i < offsets[document + 1]; ++i)
      uses[i] = {ids[i], i, document};
  }
  std::sort(uses.begin(), uses.end(), [](const Use& a, const Use& b) {
    return a.word != b.word ? a.word < b.word : a.entry < b.entry;
  });

  const auto words = tape.template host_array<std::uint32_t>(ids.size());
  const auto starts = tape.template host_array<std::uint32_t>(ids.size() + 1);
  const auto documents = tape.template host_array<std::uint32_t>(ids.size());
  const auto weights = tape.template host_array<T>(ids.size());
  std::uint32_t touched = 0;
  for (std::uint32_t i = 0; i < uses.size(); ++i) {
    if (i == 0 || uses[i].word != uses[i - 1].word) {
      words[touched] = uses[i].word;
      starts[touched++] = i;
    }
    documents[i] = uses[i].document;
    weights[i] = values[uses[i].entry];
  }
  starts[touched] = static_cast<std::uint32_t>(ids.size());
  batch.by_word = {tape.upload(starts.first(touched + 1)), tape.upload(documents),
                   tape.upload(weights)};
  batch.touched = {tape.upload(words.first(touched)), tape.upload(std::span(&touched, 1)), touched};
}

/// A batch of any size, on the tape. Row r holds entries offsets[r] to offsets[r + 1], and each is
/// 1 unless `values` are given. SparseBatch is for steps that a GPU replays; this is for the rest.
template <Device D>
SparseBatchView<Scalar<D>> sparse_rows(Tape<D>& tape, std::size_t words, Ids offsets, Ids ids,
                                       std::span<const Scalar<D>> values = {}) {
  for (const std::uint32_t id : ids)
    require(id < words, "id ", id, " is not below ", words,
            ", the number of rows that it looks up");
  if (values.empty()) {
    const auto ones = tape.template host_array<Scalar<D>>(ids.size());
    std::fill(ones.begin(), ones.end(), Scalar<D>{1});
    values = ones;
  }
  SparseBatchView<Scalar<D>> batch{offsets.size() - 1,
                                   words,
                                   {tape.upload(offsets), tape.upload(ids), tape.upload(values)},
                                   {},
                                   {}};
  if (tape.training()) stage_by_word(tape, offsets, ids, values, batch);
  return batch;
}

/// Row r has a 1 in column ids[r].
template <Device D>
SparseBatchView<Scalar<D>> one_hot(Tape<D>& tape, std::size_t words, Ids ids) {
  const auto offsets = tape.template host_array<std::uint32_t>(ids.size() + 1);
  std::iota(offsets.begin(), offsets.end(), 0U);
  return sparse_rows(tape, words, offsets, ids);
}

}  // namespace topiccomment::detail
