#pragma once

#include <span>

#include "topiccomment/models/scoring/part.hpp"

namespace topiccomment::detail {

/// The words that two texts share. The topic scorer leaves them out.
struct TermsPart {
  template <FloatDevice D>
  static void encode_comments(const ModelParts<D>& model, std::span<const TokenizedText> texts,
                              EncodedRows& rows) {
    model.device.host_threads().for_tiles(texts.size(), texts_a_tile, [&](Tile tile) {
      for (std::size_t i = tile.begin; i < tile.end; ++i)
        rows.terms[i] = model.lexicon.comment(texts[i]);
    });
  }

  template <FloatDevice D>
  static void encode_articles(const ModelParts<D>& model, std::span<const TokenizedText> texts,
                              Scorer scorer, std::span<Query> queries) {
    if (scorer == Scorer::topic) return;
    model.device.host_threads().for_tiles(texts.size(), 4, [&](Tile tile) {
      for (std::size_t i = tile.begin; i < tile.end; ++i) {
        queries[i].terms = scorer == Scorer::hybrid ? model.lexicon.article_gist(texts[i])
                                                    : model.lexicon.article(texts[i]);
      }
    });
  }
};

}  // namespace topiccomment::detail
