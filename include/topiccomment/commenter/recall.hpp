#pragma once

// How hard an approximate search must try, found on the articles that the model keeps.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "topiccomment/commenter/suggestion.hpp"
#include "topiccomment/index/snapshot.hpp"
#include "topiccomment/models/scoring/encoder.hpp"
#include "topiccomment/search/measure_recall.hpp"

namespace topiccomment::detail {

/// At most `most` of the model's articles, as the hybrid scorer's queries.
template <FloatDevice D>
std::vector<Query> sample_queries(const ModelParts<D>& model, std::size_t most) {
  const ArticleSample& sample = model.articles;
  const std::size_t count = std::min(most, sample.vectors.rows());
  if (count == 0) return {};
  std::vector<TermVector> terms = sample.terms.view().rows_of(0);
  std::vector<Query> queries(count, {.bias = bias_name(Scorer::hybrid)});
  for (std::size_t q = 0; q < count; ++q)
    queries[q].terms = std::move(terms[q * terms.size() / count]);
  if (const float factor = topic_factor(model, model.mix); factor != 0)
    add_dense(queries, factor, evenly_spaced_rows(sample.vectors.view(), count));
  return queries;
}

struct Calibration {
  float effort = 1;  ///< As in ScoreSearch.
  MeasuredRecall measured{};
};

template <FloatDevice D>
Calibration calibrate(const ModelParts<D>& model, const Snapshot<D>& index, std::size_t k,
                      double recall) {
  const std::vector<Query> queries = sample_queries(model, 512);
  if (queries.empty()) return {};
  const SearchScope scope = index.scope({.distinct = true});
  const HitLists exact = index.search({scope, queries, k});
  for (const float effort : {0.2F, 0.4F, 0.5F, 0.6F, 0.7F, 0.75F, 0.8F, 0.85F, 0.9F, 0.95F}) {
    const Recall found = measure_recall(index.search({scope, queries, k, effort}), exact);
    // The model was trained on these articles, and the index may hold their own comments. New
    // articles were seen to lose up to twice as many hits.
    const bool leaves_room = 2 * (1 - found.mean) <= 1 - recall;
    if (leaves_room && found.surely_reaches(recall))
      return {effort, {true, found.mean, queries.size()}};
  }
  return {};
}

/// One index's calibrations. Each lasts until a tenth of the rows have changed. Safe from many
/// threads.
class Calibrations {
 public:
  template <FloatDevice D>
  Calibration find(const ModelParts<D>& model, const Snapshot<D>& index, std::size_t k,
                   double recall) {
    const std::lock_guard lock(mutex_);
    if (index.changes() > expiry_) known_.clear();
    if (known_.empty()) expiry_ = index.changes() + index.contents().size() / 10;
    const std::pair key(k, recall);
    if (!known_.contains(key)) known_.emplace(key, calibrate(model, index, k, recall));
    return known_.at(key);
  }

 private:
  std::mutex mutex_;
  std::size_t expiry_ = 0;
  std::map<std::pair<std::size_t, double>, Calibration> known_;
};

}  // namespace topiccomment::detail
