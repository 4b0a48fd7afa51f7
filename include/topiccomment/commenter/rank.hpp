#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "topiccomment/commenter/explain.hpp"

namespace topiccomment {
namespace detail {

inline void require_distinct_ids(std::span<const Comment> comments) {
  std::unordered_set<std::string_view> ids;
  for (const Comment& comment : comments) {
    require_new_id(comment.id.empty() || ids.insert(comment.id).second, comment);
  }
}

}  // namespace detail

struct RankOptions {
  std::optional<Scorer> scorer{};  ///< By default hybrid, or lexical for a model with no topics.
  bool explain = false;            ///< Whether to fill each suggestion's `why`.
};

/// Every one of `comments`, best first for `article`, with the score that an index would give;
/// ties keep their order. One that an index would never suggest for it gets a finite score below
/// all that it would. Throws InputError for a repeated id, and ArgumentError for a scorer that the
/// model lacks.
template <FloatDevice D>
Suggestions rank(const Model<D>& model, const Article& article, std::span<const Comment> comments,
                 const RankOptions& options = {}) {
  const Scorer scorer = model.choose(options.scorer);
  detail::require_distinct_ids(comments);
  const detail::ModelParts<D>& parts = model.parts();
  const detail::HybridQuery query =
      detail::encode_articles(parts, std::array{detail::passage_of(article)}, scorer).front();
  std::vector<Hit> hits;
  for (const float score : detail::finite_scores(
           parts, detail::encode_comments(parts, detail::passages_of(comments)), query, scorer))
    hits.push_back({hits.size(), score});
  detail::keep_best(hits, hits.size());

  const bool matched = !hits.empty() && hits.front().score > detail::floor_score(parts, scorer);
  Suggestions result{{}, !matched && !detail::has_known_words(parts, query)};
  for (const Hit& hit : hits) {
    result.hits.push_back({comments[hit.row], hit.score});
    if (result.hits.back().id.empty()) result.hits.back().id = std::to_string(hit.row + 1);
  }
  if (options.explain) detail::explain(parts, article, query, result.hits);
  return result;
}

}  // namespace topiccomment
