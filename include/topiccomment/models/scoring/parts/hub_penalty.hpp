#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "topiccomment/models/scoring/parts/topics.hpp"

namespace topiccomment::detail {

/// How well each comment fits the model's sample of articles, which has topics.
struct Hubness {
  template <FloatDevice D>
  Hubness(const ModelParts<D>& model, const EncodedRows& rows) : by_words(rows.size()) {
    Matrix<float> vectors(rows.size(), model.topics->settings.topics);
    model.device.host_threads().for_tiles(rows.size(), texts_a_tile, [&](Tile tile) {
      for (std::size_t r = tile.begin; r < tile.end; ++r) {
        by_words[r] = model.articles.word_hubness(rows.terms[r]);
        std::ranges::copy(topic_vector(rows, r), vectors.view().row(r));
      }
    });
    by_topics = mean_of_nearest(model.device, model.articles.vectors, vectors.view());
  }

  /// Minus the hybrid scorer's penalty. `factor` is the `topic_factor` of `mix`.
  float hybrid_bias(std::size_t row, Mix mix, float factor) const {
    return -mix.hub_penalty * (by_words[row] + factor * by_topics[row]);
  }

  std::vector<float> by_words;
  std::vector<float> by_topics;
};

/// Pushes down a comment that fits many articles. The lexical scorer has no penalty.
struct HubPenaltyPart {
  template <FloatDevice D>
  static void encode_comments(const ModelParts<D>& model, std::span<const TokenizedText> /*texts*/,
                              EncodedRows& rows) {
    if (!model.topics) return;
    const Hubness hubness(model, rows);
    const float factor = topic_factor(model, model.mix);
    const std::span<float> hybrid = bias_of(rows, Scorer::hybrid);
    const std::span<float> topic = bias_of(rows, Scorer::topic);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      hybrid[r] += hubness.hybrid_bias(r, model.mix, factor);
      topic[r] -= model.topic_hub_penalty * hubness.by_topics[r];
    }
  }

  template <FloatDevice D>
  static void encode_articles(const ModelParts<D>& /*model*/,
                              std::span<const TokenizedText> /*texts*/, Scorer scorer,
                              std::span<Query> queries) {
    if (scorer == Scorer::lexical) return;
    for (Query& query : queries) query.bias = bias_name(scorer);
  }
};

}  // namespace topiccomment::detail
