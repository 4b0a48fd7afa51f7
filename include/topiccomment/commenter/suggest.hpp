#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/commenter/coverage.hpp"

namespace topiccomment {

/// Throws the ArgumentError that a search with this model and these options would.
template <FloatDevice D>
void check(const Model<D>& model, const SuggestOptions& options) {
  check(options);
  model.choose(options.scorer);
  if (!options.filter.blocked.empty())
    static_cast<void>(detail::BlockList(model.vocabulary().tokenizer(), options.filter.blocked));
}

namespace detail {

/// The steps from articles to suggestions, in one process or on ranks. `encode` turns some of the
/// articles into queries, and is called at least once. Throws InputError for a bad vector.
template <FloatDevice D, Searchable I, std::invocable<std::span<const Article>> Encode>
std::vector<Suggestions> suggest_each(const Model<D>& model, I& index, CoverageCheck& coverage,
                                      std::span<const Article> articles,
                                      const SuggestOptions& options, float effort,
                                      const Encode& encode) {
  const std::size_t length = std::max(index.vector_length(), model.parts().vector_length());
  for (const Article& article : articles) require_vector(article, length);
  Selection selection(model.parts(), index, options, effort);
  std::vector<Suggestions> results;
  do {
    const auto some = articles.first(std::min(selection.batch_size(), articles.size()));
    const std::vector<Query> queries = encode(some);
    std::vector<Answer> answers = selection.run(some, queries);
    coverage.judge(model.parts(), index, model.choose(options.scorer), options.filter.exclude_own,
                   some, queries, answers);
    for (Answer& answer : answers) results.push_back(std::move(answer.suggestions));
    articles = articles.subspan(some.size());
  } while (!articles.empty());
  return results;
}

}  // namespace detail
}  // namespace topiccomment
