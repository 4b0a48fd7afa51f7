#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/cpu/search/cluster_searcher.hpp"
#include "topiccomment/search/checks.hpp"
#include "topiccomment/search/measure_recall.hpp"

namespace topiccomment {

struct ApproximateOptions {
  double recall = 0.95;    ///< The share of the exact hits that is wanted.
  SearchOptions search{};  ///< Like those that searches will use.
};

/// Top-k inner product search that trades a few hits for speed, on the CPU. It groups the rows into
/// clusters, and reads only those near a query. The scores of the hits that it finds are exact.
///
/// `vectors` must outlive it, unchanged. `search` and `recall` are safe from many threads at once.
class ApproximateIndex {
 public:
  /// Chooses how far to look from `samples`: a few hundred queries like those to come. Throws
  /// ArgumentError if there are no rows or no samples, or `recall` is not in (0, 1], and whatever
  /// VectorIndex throws.
  ApproximateIndex(const Cpu<float>& device, MatrixView<const float> vectors,
                   MatrixView<const float> samples, const ApproximateOptions& options = {})
      : shape_(vectors.shape()), searcher_(device.context_, checked(vectors, samples, options)) {
    const Hits exact = search(samples, options.search, everywhere);
    const auto suffices = [&](float reach) {
      return detail::measure_recall(search(samples, options.search, reach), exact)
          .surely_reaches(options.recall);
    };
    float too_short = 0;
    for (reach_ = 0.25F; !suffices(reach_); reach_ = reach_ > 2 ? everywhere : reach_ * 1.5F)
      too_short = reach_;
    for (int step = 0; step < 6 && reach_ != everywhere; ++step) {
      const float middle = (too_short + reach_) / 2;
      (suffices(middle) ? reach_ : too_short) = middle;
    }
  }

  /// As VectorIndex::search, but a hit may be missed, and the next best stand in its place.
  std::vector<std::vector<Hit>> search(MatrixView<const float> queries,
                                       const SearchOptions& options = {}) const {
    return search(queries, options, reach_);
  }

  /// The mean share of each query's exact hits that `search` finds. It costs an exact search.
  double recall(MatrixView<const float> queries, const SearchOptions& options = {}) const {
    return detail::measure_recall(search(queries, options), search(queries, options, everywhere))
        .mean;
  }

  Shape shape() const { return shape_; }

 private:
  using Hits = std::vector<std::vector<Hit>>;
  static constexpr float everywhere = std::numeric_limits<float>::infinity();

  static MatrixView<const float> checked(MatrixView<const float> vectors,
                                         MatrixView<const float> samples,
                                         const ApproximateOptions& options) {
    detail::require(options.recall > 0 && options.recall <= 1,
                    "the recall must be above 0 and at most 1, not ", options.recall);
    detail::require(vectors.rows > 0 && vectors.rows < detail::cpu::no_row,
                    "approximate search needs from 1 to 2^32 - 2 rows");
    detail::require(samples.rows > 0, "approximate search needs sample queries");
    detail::require_dimensions(vectors.cols);
    detail::check_search(vectors.shape(), samples, options.search);
    for (std::size_t r = 0; r < vectors.rows; ++r)
      detail::require_finite_row(detail::all_finite(vectors.slice(r, 1).elements()), r);
    return vectors;
  }

  Hits search(MatrixView<const float> queries, const SearchOptions& options, float reach) const {
    return detail::checked_search(
        shape_, queries, options,
        [&](const SearchOptions& fitted, std::span<std::vector<Hit>> results) {
          searcher_.search(queries, fitted, reach, results);
        });
  }

  Shape shape_;
  detail::cpu::ClusterSearcher searcher_;
  float reach_ = everywhere;
};

}  // namespace topiccomment
