#pragma once

#include <span>

#include "topiccomment/models/scoring/part.hpp"

namespace topiccomment::detail {

/// The factor on a topic score in the hybrid one. It is first brought within 1, as a cosine is.
template <FloatDevice D>
float topic_factor(const ModelParts<D>& model, Mix mix) {
  const float longest = model.topics ? model.topics->longest_vector() : 1;
  return mix.topic_weight / (longest * longest);
}

/// The product of two texts' topic vectors. The lexical scorer leaves it out.
struct TopicsPart {
  template <FloatDevice D>
  static void encode_comments(const ModelParts<D>& model, std::span<const TokenizedText> texts,
                              EncodedRows& rows) {
    if (model.topics) add_dense(rows, "topics", model.topics->embed(texts, model.vocabulary));
  }

  template <FloatDevice D>
  static void encode_articles(const ModelParts<D>& model, std::span<const TokenizedText> texts,
                              Scorer scorer, std::span<Query> queries) {
    if (!model.topics) return;
    float factor = scorer == Scorer::topic ? 1 : 0;
    if (scorer == Scorer::hybrid) factor = topic_factor(model, model.mix);
    add_dense(queries, factor,
              factor == 0 ? Matrix<float>(texts.size(), model.topics->settings.topics)
                          : model.topics->embed(texts, model.vocabulary));
  }
};

/// The topic vectors of rows that TopicsPart has encoded, as their first dense part.
inline std::span<const float> topic_vector(const EncodedRows& rows, std::size_t row) {
  return {rows.dense.view().row(row),
          rows.dense_parts.empty() ? 0 : rows.dense_parts.front().dimensions};
}

}  // namespace topiccomment::detail
