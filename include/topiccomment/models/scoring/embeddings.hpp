#pragma once

// Users' own vectors, as the last dense part of the hybrid score:
//
//     weight x substance x (cosine - hub penalty x hubness)
//
// The hubness is one more column and not a bias, so a query with no vector pays no penalty for it.

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "topiccomment/models/scoring/parts/substance.hpp"

namespace topiccomment::detail {

/// Rows are stored this much longer, and queries made as much shorter. A screen's bound is tightest
/// when each dense part's length follows the root of its weight.
inline constexpr float embedding_scale = 2;

/// Joins each comment's vector to its row, if any has one. They have passed `require_vector`.
template <FloatDevice D>
void add_embeddings(const ModelParts<D>& model, std::span<const Comment> comments,
                    std::span<const TokenizedText> texts, EncodedRows& rows) {
  std::size_t length = 0;
  for (const Comment& comment : comments) length = std::max(length, comment.vector.size());
  if (length == 0 || !model.topics) return;
  Matrix<float> directions(comments.size(), length);
  for (std::size_t r = 0; r < comments.size(); ++r)
    std::ranges::copy(direction_of(comments[r].vector), directions.view().row(r));
  const std::vector<float> hubness =
      mean_of_nearest(model.device, model.articles.embeddings, directions.view());
  Matrix<float> part(comments.size(), length + 1);
  for (std::size_t r = 0; r < comments.size(); ++r) {
    const float factor =
        embedding_scale * (model.substance_first ? substance(texts[r], rows.terms[r].size()) : 1);
    for (std::size_t d = 0; d < length; ++d) part(r, d) = factor * directions(r, d);
    part(r, length) = -factor * hubness[r];
  }
  add_dense(rows, "embedding", part);
}

/// The same for a query that has every other dense part.
inline void add_embedding(std::span<const float> vector, float weight, float hub_penalty,
                          Query& query) {
  for (const float value : direction_of(vector))
    query.dense.push_back(weight / embedding_scale * value);
  query.dense.push_back(weight / embedding_scale * hub_penalty);
}

/// About how many times larger a good hit's own score is with them. The hub penalty takes off much
/// of what they add.
template <FloatDevice D>
float embedding_growth(const ModelParts<D>& model, float weight) {
  const bool is_penalised = model.vector_length() > 0 && model.mix.hub_penalty > 0;
  return 1 + weight * (is_penalised ? 2.5F : 9.0F);
}

}  // namespace topiccomment::detail
