#pragma once

// The part of the hybrid score that comes from the article which a comment answers.

#include <cmath>
#include <cstddef>
#include <memory>

#include "topiccomment/models/scoring/parts/substance.hpp"
#include "topiccomment/text/quotes.hpp"
#include "topiccomment/text/thread_key.hpp"

namespace topiccomment::detail {

/// An article, as the encoding of its comments needs it.
struct SourceArticle {
  template <FloatDevice D>
  SourceArticle(const ModelParts<D>& model, const Article& article, const TokenizedText& text)
      : thread{thread_key(article.id), article_version(article),
               std::make_shared<const TermVector>(model.lexicon.source(text))},
        quotable(text) {}

  CommentThread thread;
  Quotable quotable;
};

/// How much of its source's likeness a comment gains. The square keeps "Thanks!" from riding on the
/// article that it thanks for.
inline float source_share(const TokenizedText& comment, std::size_t terms) {
  return std::pow(substance(comment, terms), 2.0F);
}

/// A comment gains `weight` times its source's likeness. Among good hits that likeness is a few
/// times the comment's own score, so this multiple stands in for a source that is not known.
/// Dividing every score by what that adds leaves such a comment with just its own score.
///
/// Own vectors make a good hit's own score `growth` times as large, and the gain keeps in step.
inline SourceMix source_mix(float weight, float growth = 1) {
  constexpr float stand_in = 2;
  const float whole = 1 + stand_in * weight;
  return {1 / whole, growth * weight / whole};
}

}  // namespace topiccomment::detail
