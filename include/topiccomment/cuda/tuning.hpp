#pragma once

#include <cstddef>
#include <limits>

namespace topiccomment {

/// The rungs of kernels/sparse_product.cuh.
enum class SparseRung { best, plain, warp, split };

/// The rungs of kernels/search.cuh. `mma` needs sm_80, and `best` never picks it.
enum class SearchRung { best, scan, screened, tensor, mma };

/// The rungs of kernels/score_search.cuh.
enum class ScoreRung { best, scan, terms, coded };

/// Lets tests and benchmarks hold a device to one rung, or to less memory than it has.
struct CudaTuning {
  SparseRung sparse = SparseRung::best;
  SearchRung search = SearchRung::best;
  ScoreRung score = ScoreRung::best;
  std::size_t max_pool_bytes = std::numeric_limits<std::size_t>::max();
};

}  // namespace topiccomment
