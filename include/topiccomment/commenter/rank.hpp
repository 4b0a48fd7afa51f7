#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "topiccomment/commenter/comment_rules.hpp"
#include "topiccomment/commenter/explain.hpp"
#include "topiccomment/commenter/suggest_options.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment {

template <FloatDevice D>
class ReplyModel;  // whoever has one has included it

namespace detail {

/// `comments` by falling score; ties keep their order.
inline std::vector<Suggestion> sorted_by(std::span<const float> scores,
                                         std::span<const Comment> comments) {
  std::vector<Hit> hits;
  for (const float score : scores) hits.push_back({hits.size(), score});
  keep_best(hits, hits.size());
  std::vector<Suggestion> sorted;
  for (const Hit& hit : hits) {
    sorted.push_back({comments[hit.row], hit.score});
    if (sorted.back().id.empty()) sorted.back().id = std::to_string(hit.row + 1);
  }
  return sorted;
}

}  // namespace detail

/// Throws the ArgumentError that `rank` would for an option that is not for this kind of model.
inline void check(const RankOptions& options, ModelKind kind) {
  if (writes_replies(kind)) {
    detail::require(!options.scorer && !options.explain, "a model that replies has no ",
                    Option{"RankOptions::scorer"}, " or ", Option{"RankOptions::explain"});
  } else {
    detail::require(!options.plain_likelihood, Option{"RankOptions::plain_likelihood"},
                    " is only for a model that replies");
  }
}

/// Every one of `comments`, best first for `article`, with the score that an index with no articles
/// would give; ties keep their order. One that an index would never suggest for it gets a finite
/// score below all that it would. Throws InputError for a repeated id or a bad vector, and
/// ArgumentError for a scorer that the model lacks.
template <FloatDevice D>
Suggestions rank(const Model<D>& model, const Article& article, std::span<const Comment> comments,
                 const RankOptions& options = {}) {
  check(options, model.kind());
  const Scorer scorer = model.choose(options.scorer);
  detail::require_distinct_ids(comments);
  const detail::ModelParts<D>& parts = model.parts();
  std::size_t length = detail::require_vector(article, parts.vector_length());
  for (const Comment& comment : comments) length = detail::require_vector(comment, length);
  const detail::Query query =
      detail::encode_articles(parts, std::span(&article, 1), scorer).front();
  const std::vector<float> scores =
      detail::finite_scores(parts, detail::store_comments(parts, comments), query, scorer);
  Suggestions result{detail::sorted_by(scores, comments)};
  const bool matched =
      !scores.empty() && result.hits.front().score > detail::floor_score(parts, scorer);
  result.no_known_words = !matched && !detail::has_known_words(parts, query);
  if (options.explain) detail::explain(parts, article, query, result.hits);
  return result;
}

/// The same by how much likelier a model that replies finds each comment after the article than in
/// general. Throws InputError for a repeated id, and ArgumentError for a scorer or `explain`.
template <FloatDevice D>
Suggestions rank(const ReplyModel<D>& model, const Article& article,
                 std::span<const Comment> comments, const RankOptions& options = {}) {
  check(options, model.kind());
  detail::require_distinct_ids(comments);
  const auto prompt =
      model.reader().prompt(model.device().host_threads(), detail::passage_of(article));
  return {detail::sorted_by(response_scores(model, prompt, detail::passages_of(comments),
                                            options.plain_likelihood),
                            comments),
          !prompt.has_known_word()};
}

}  // namespace topiccomment
