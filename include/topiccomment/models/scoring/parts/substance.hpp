#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "topiccomment/models/scoring/part.hpp"

namespace topiccomment::detail {

/// Above 0 and below 1, by a comment's number of different terms: 0.45 for two, 0.89 for eight. A
/// cosine favours a text of two words that both match, and an editor does not.
inline float substance(const TokenizedText& comment, std::size_t terms) {
  const float count = comment.borrowed || terms == 0 ? 0.5F : static_cast<float>(terms);
  return count / std::hypot(count, 4.0F);
}

/// Multiplies a comment's terms and vectors so far by its substance, under every scorer.
struct SubstancePart {
  template <FloatDevice D>
  static void encode_comments(const ModelParts<D>& model, std::span<const TokenizedText> texts,
                              EncodedRows& rows) {
    if (!model.substance_first) return;
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const float factor = substance(texts[r], rows.terms[r].size());
      for (WeightedTerm& term : rows.terms[r]) term.weight *= factor;
      for (float& value : rows.dense.view().slice(r, 1).elements()) value *= factor;
    }
  }

  template <FloatDevice D>
  static void encode_articles(const ModelParts<D>& /*model*/,
                              std::span<const TokenizedText> /*texts*/, Scorer /*scorer*/,
                              std::span<Query> /*queries*/) {}
};

}  // namespace topiccomment::detail
