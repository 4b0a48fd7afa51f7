#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "topiccomment/core/device.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/search/checks.hpp"

namespace topiccomment {

/// Exact top-k inner product search over the caller's vectors, of any dimension.
///
/// The index adds about one byte a dimension and four a row; `vectors` must outlive it, unchanged.
/// `search` is safe from many threads at once.
///
///     const VectorIndex index(Cpu(1), vectors);  // g++ 12 would take `Cpu()` for a function type
template <Device D>
class VectorIndex {
 public:
  /// `vectors` is in host memory. Throws InputError, naming the row, if one is not finite.
  VectorIndex(const D& device, MatrixView<const float> vectors)
      : shape_(vectors.shape()), searcher_(device.searcher(vectors)) {}

  /// For each query, the k rows with the highest query . row + bias, best first; fewer if the
  /// pool has fewer. Ties go to the lower row. Throws ArgumentError if shapes do not fit, and
  /// InputError if a query or the bias is not finite, or a hit's score overflows.
  std::vector<std::vector<Hit>> search(MatrixView<const float> queries,
                                       const SearchOptions& options = {}) const {
    return detail::checked_search(
        shape_, queries, options,
        [&](const SearchOptions& fitted, std::span<std::vector<Hit>> results) {
          searcher_.search(queries, fitted, results);
        });
  }

  Shape shape() const { return shape_; }

 private:
  Shape shape_;
  typename D::Searcher searcher_;
};

}  // namespace topiccomment
