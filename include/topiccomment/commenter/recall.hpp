#pragma once

// How hard an approximate search must try, found on the articles that the model keeps.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/commenter/selection.hpp"
#include "topiccomment/index/snapshot.hpp"
#include "topiccomment/models/scoring/encoder.hpp"
#include "topiccomment/search/measure_recall.hpp"

namespace topiccomment::detail {

struct Calibration {
  float effort = 1;  ///< As in ScoreSearch.
  MeasuredRecall measured{};
};

inline Calibration exactly(std::string why) { return {.measured = {.why_exact = std::move(why)}}; }

template <FloatDevice D>
Calibration calibrate(const ModelParts<D>& model, const Snapshot<D>& index, std::size_t k,
                      double recall) {
  std::vector<Query> queries = sample_queries(model, 512);
  if (queries.empty()) return exactly("the model keeps no articles to measure the recall on");
  const SearchScope scope = index.scope({.distinct = true});
  const HitLists exact = index.search({scope, queries, k});
  // If n articles lose no hit, up to 3 in n others still may.
  const auto answered =
      std::ranges::count_if(exact, [](const auto& hits) { return !hits.empty(); });
  if (static_cast<double>(answered) * (1 - recall) < 3)
    return exactly(join("the ", answered,
                        " articles that it could be measured on are too few for such a recall"));
  constexpr std::array efforts{0.2F, 0.5F, 0.6F, 0.7F, 0.75F, 0.8F, 0.85F, 0.9F};
  Calibration least = exactly("no quicker search reaches the recall");
  for (std::size_t low = 0, high = efforts.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    const Recall found = measure_recall(index.search({scope, queries, k, efforts[middle]}), exact);
    // The model was trained on these articles, and the index may hold their own comments. New
    // articles can lose twice as many hits.
    if (2 * (1 - found.mean) <= 1 - recall && found.surely_reaches(recall)) {
      least = {efforts[middle], {true, found.mean, queries.size()}};
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return least;
}

/// One index's calibrations. Each lasts until a tenth of the rows have changed. Safe from many
/// threads.
class Calibrations {
 public:
  template <FloatDevice D>
  Calibration find(const ModelParts<D>& model, const Snapshot<D>& index, Scorer scorer,
                   const SuggestOptions& options) {
    if (options.recall == 1) return {};
    if (model.topics && scorer != Scorer::hybrid)
      return exactly("only the hybrid scorer is approximate");
    if (!std::same_as<typename D::Memory, HostMemory>)
      return exactly("only the CPU's search is approximate");
    if (row_filter(options).reads_labels())
      return exactly("the recall is measured with no tags or dates in the filter");
    if (scorer == Scorer::hybrid && options.source_weight > 0 && index.articles().size() > 0)
      return exactly("only a search in which no source article counts is approximate");
    if (scorer == Scorer::hybrid && options.vector_weight > 0 && index.contents().vector_length > 0)
      return exactly("only a search in which your own vectors do not count is approximate");
    if (options.by_article) return exactly("a search by article is not approximate");
    if (options.count > most_hits)
      return exactly(join("only a search for up to ", most_hits, " comments is approximate"));
    const std::lock_guard lock(mutex_);
    if (index.changes() > expiry_) known_.clear();
    if (known_.empty()) expiry_ = index.changes() + index.contents().size() / 10;
    const std::pair key(options.count, options.recall);
    if (!known_.contains(key))
      known_.emplace(key, calibrate(model, index, options.count, options.recall));
    return known_.at(key);
  }

 private:
  static constexpr std::size_t most_hits = 1000;

  std::mutex mutex_;
  std::size_t expiry_ = 0;
  std::map<std::pair<std::size_t, double>, Calibration> known_;
};

}  // namespace topiccomment::detail
