#pragma once

// The one protocol that searches a real index. The others are in eval/, which needs no files.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/eval/evaluate.hpp"
#include "topiccomment/eval/linked_protocol.hpp"

namespace topiccomment {
namespace detail {

/// For each query, the article_id of each comment that is suggested for it.
template <FloatDevice D>
std::vector<std::vector<std::string>> suggested_sources(const BasicCommenter<D>& commenter,
                                                        std::span<const Article> queries,
                                                        Scorer scorer, const Callbacks& callbacks) {
  const SuggestOptions options{
      .count = LinkedProtocol::list_length, .scorer = scorer, .filter = {.exclude_own = true}};
  std::vector<std::vector<std::string>> sources;
  in_chunks("suggesting", queries.size(), callbacks, [&](std::size_t first, std::size_t count) {
    for (const Suggestions& list : commenter.suggest_each(queries.subspan(first, count), options)) {
      sources.emplace_back();
      for (const Suggestion& hit : list) sources.back().push_back(hit.article_id);
    }
  });
  return sources;
}

}  // namespace detail

/// Whether the data allow Protocol::linked: a test article links to another that has comments.
inline bool has_linked_threads(const Corpus& test, const Corpus& training = {}) {
  const auto has_links = [](const Article& article) { return !article.linked.empty(); };
  return std::ranges::any_of(test.articles, has_links) &&
         detail::LinkedProtocol(test, training, Random(0)).is_answerable();
}

/// Measures Protocol::linked, with a first row for chance. Each model indexes the
/// articles and comments of both corpora in memory. Throws ArgumentError if no model offers a
/// scorer that is asked for, InputError unless `has_linked_threads` or as indexing does, and
/// Cancelled.
template <FloatDevice D>
std::vector<EvaluationRow> evaluate_linked(const std::vector<Model<D>>& models, const Corpus& test,
                                           const Corpus& training = {},
                                           const EvaluateOptions& options = {},
                                           const Callbacks& callbacks = {}) {
  const detail::LinkedProtocol protocol(test, training,
                                        detail::stream(options.seed, detail::Stream::evaluation));
  detail::require<InputError>(!protocol.queries().empty(),
                              R"(no test article lists the ids of others under "linked")");
  detail::require<InputError>(protocol.is_answerable(),
                              R"(no id under "linked" names another article that has comments; )",
                              "give the site's threads too (", Option{"evaluate's training"}, ")");
  std::vector<EvaluationRow> rows;
  const auto add = [&](detail::Figures figures, std::optional<std::size_t> model,
                       std::optional<Scorer> scorer) {
    rows.push_back({Protocol::linked, model, scorer, figures.items, std::move(figures.list)});
  };
  add(protocol.chance(), std::nullopt, std::nullopt);
  const auto& [articles, comments] = protocol.site();
  for (std::size_t m = 0; m < models.size(); ++m) {
    const std::vector<Scorer> scorers = detail::chosen_scorers(models[m].scorers(), options);
    if (scorers.empty()) continue;
    const BasicCommenter<D> commenter(models[m], articles, comments, callbacks);
    for (const Scorer scorer : scorers) {
      const auto sources =
          detail::suggested_sources(commenter, protocol.queries(), scorer, callbacks);
      add(protocol.judge(sources), m, scorer);
    }
  }
  detail::require(rows.size() > 1, "no model can search an index with the scorers asked for");
  return rows;
}

/// The rows of `evaluate_together` and then those of `evaluate_linked`, each where the options ask
/// for them, or else where the data allow. Throws as those do.
template <FloatDevice D>
std::vector<EvaluationRow> evaluate_all(const std::vector<Model<D>>& models,
                                        const std::vector<ReplyModel<D>>& writers,
                                        const Corpus& test, const Corpus& training = {},
                                        EvaluateOptions options = {},
                                        const Callbacks& callbacks = {}) {
  bool linked = false;
  bool others = false;
  if (options.protocols.empty()) {
    linked = !models.empty() && has_linked_threads(test, training);
    others = !linked || !test.comments.empty() || std::ranges::any_of(models, &Model<D>::topics);
  } else {
    linked = std::erase(options.protocols, Protocol::linked) > 0;
    others = !options.protocols.empty();
  }
  std::vector<EvaluationRow> rows;
  if (others) rows = evaluate_together(models, writers, test, training, options, callbacks);
  if (!linked) return rows;
  const auto more = evaluate_linked(models, test, training, options, callbacks);
  rows.insert(rows.end(), more.begin(), more.end());
  return rows;
}

}  // namespace topiccomment
