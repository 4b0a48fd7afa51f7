#pragma once

// What a part of the score is, and the steps that parts share. To add one:
//
// 1. Write it as one file in parts/, where substance.hpp and hub_penalty.hpp are short examples.
//    - A number for each comment goes to `bias_of`; the query's `bias` must be that `bias_name`.
//    - A product of two vectors takes `add_dense` on both sides.
//    - Terms are merged into `terms` with rising keys, and weights above 0: at most 1 for a row.
// 2. Add its name to ScoreEncoder, in encoder.hpp. The topics must stay the first dense part, and
//    users' own vectors are joined after the last.
// 3. If it can lower a score, lower `floor_score` there too, which `rank` gives to no match.
// 4. Index the comments again. A search notices a missing bias, but no other change of meaning.
//
// The mix is fitted, hits are explained and recall is measured by words and topics alone.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>

#include "topiccomment/core/score/query.hpp"
#include "topiccomment/models/model.hpp"

namespace topiccomment::detail {

/// A part adds to both sides of the sum in core/score/query.hpp, and may read what the parts before
/// it added. The index and the searchers need not know of it.
template <class P, class D>
concept ScorePart = requires(const ModelParts<D>& model, std::span<const TokenizedText> texts,
                             EncodedRows& rows, std::span<Query> queries) {
  P::encode_comments(model, texts, rows);
  P::encode_articles(model, texts, Scorer::hybrid, queries);
};

/// Each scorer has one bias for a comment, which an index stores under this name.
inline std::string bias_name(Scorer scorer) {
  if (scorer == Scorer::lexical) return "lexical";
  return scorer == Scorer::hybrid ? "hybrid" : "topic";
}

/// For a part to add to. It starts as zeros.
inline std::span<float> bias_of(EncodedRows& rows, Scorer scorer) {
  return rows.biases.try_emplace(bias_name(scorer), rows.size()).first->second;
}

/// Joins a vector to each row's.
inline void add_dense(EncodedRows& rows, std::string name, const Matrix<float>& vectors) {
  const Matrix<float> before = std::move(rows.dense);
  rows.dense = Matrix<float>(rows.size(), before.cols() + vectors.cols());
  for (std::size_t r = 0; r < rows.size(); ++r) {
    float* middle = std::copy_n(before.view().row(r), before.cols(), rows.dense.view().row(r));
    std::copy_n(vectors.view().row(r), vectors.cols(), middle);
  }
  rows.dense_parts.push_back({std::move(name), vectors.cols()});
}

/// Joins a vector to each query's, times `weight`. A scorer that leaves the part out joins zeros.
inline void add_dense(std::span<Query> queries, float weight, const Matrix<float>& vectors) {
  for (std::size_t q = 0; q < queries.size(); ++q) {
    for (const float value : vectors.view().slice(q, 1).elements())
      queries[q].dense.push_back(weight * value);
  }
}

}  // namespace topiccomment::detail
