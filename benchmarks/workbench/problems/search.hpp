#pragma once

// What the two searches share: vectors, and the check of hits.

#include <vector>

#include "problem.hpp"

namespace bench {

class SearchProblem : public Problem {
 protected:
  SearchProblem(Inputs& in, Threads& threads);

  /// In double.
  virtual double score(std::size_t query, std::size_t row) const;
  /// Finds the right hits by scoring every row, at `work` products each. `rest` bounds the parts of
  /// the score beside the vectors', and `precision` is the share of a score that may be lost.
  void solve(Threads& threads, std::size_t work, double rest, double precision);

  TopK place_vectors(Arrays& arrays) const;
  void check_hits(const tc::Matrix<tc::Hit>& hits) const;

  /// With `edge_cases` the rows are copies of so many, and values are so round that no sum is
  /// rounded. Ties are then exact, and must go to the lower row.
  static constexpr std::size_t originals = 3;
  static float round_up(float value);

  Sizes n_;
  tc::Matrix<float> pool_, queries_;

 private:
  std::vector<std::vector<std::size_t>> best_rows_;  ///< Empty for a query that was not solved.
  std::vector<double> tolerances_;
};

/// A search with the flags that both have, and then its own.
Kernel search_kernel(Kernel own);

}  // namespace bench
