#pragma once

#include <vector>

#include "topiccomment/eval/evaluation.hpp"
#include "topiccomment/eval/results.hpp"

namespace topiccomment {

/// Measures models on held-out text. Rows come protocol by protocol, each starting with chance.
/// `training` may be empty. These protocols score bare comments, and never see which article one
/// came from. Throws ArgumentError if there is no model or for Protocol::linked, InputError if a
/// protocol that was asked for lacks its data, and Cancelled.
template <FloatDevice D>
std::vector<EvaluationRow> evaluate(const std::vector<Model<D>>& models, const Corpus& test,
                                    const Corpus& training = {},
                                    const EvaluateOptions& options = {},
                                    const Callbacks& callbacks = {}) {
  detail::require(!models.empty(), "evaluate needs a model");
  return detail::Evaluation<D>(models, {}, test, training, options, callbacks).run();
}

/// The same for models that reply.
template <FloatDevice D>
std::vector<EvaluationRow> evaluate(const std::vector<ReplyModel<D>>& models, const Corpus& test,
                                    const Corpus& training = {},
                                    const EvaluateOptions& options = {},
                                    const Callbacks& callbacks = {}) {
  detail::require(!models.empty(), "evaluate needs a model");
  return detail::Evaluation<D>({}, models, test, training, options, callbacks).run();
}

/// Both kinds side by side. A row's `model` counts through `models` and then through `writers`.
template <FloatDevice D>
std::vector<EvaluationRow> evaluate_together(const std::vector<Model<D>>& models,
                                             const std::vector<ReplyModel<D>>& writers,
                                             const Corpus& test, const Corpus& training = {},
                                             const EvaluateOptions& options = {},
                                             const Callbacks& callbacks = {}) {
  detail::require(!models.empty() || !writers.empty(), "evaluate needs a model");
  return detail::Evaluation<D>(models, writers, test, training, options, callbacks).run();
}

}  // namespace topiccomment
