#include "data/room.hpp"
#include "problems/search.hpp"

namespace bench {
namespace {

class TopKProblem : public SearchProblem {
 public:
  TopKProblem(Inputs& in, Threads& threads) : SearchProblem(in, threads) {
    require(n_.screened_dim <= n_.dim, "--screened-dim is ", n_.screened_dim,
            ", but there are only ", n_.dim, " dimensions");
    solve(threads, n_.dim, 0, 1e-5);
  }

  std::vector<AnyTask> place(Arrays& arrays) const override { return {place_vectors(arrays)}; }

  void check(std::size_t /*turn*/, const AnyTask& task, const Arrays& arrays) const override {
    check_hits(arrays.fetch(std::get<TopK>(task).hits));
  }

  /// A GPU's screen reads a row's codes and its scale. The few rows that pass it are not counted.
  Cost cost(Codes codes) const override {
    const bool some = codes == Codes::some_bytes && n_.screened_dim > 0;
    const std::size_t dim = some ? n_.screened_dim : n_.dim;
    const std::size_t row_bytes =
        codes == Codes::none ? 4 * dim : dim + (codes == Codes::bytes ? 4 : 0);
    return steady_cost(times(n_.rows, row_bytes) + times(n_.batch, n_.dim, 4),
                       times(n_.batch, n_.k, sizeof(tc::Hit)), times(n_.rows, n_.batch, dim),
                       codes != Codes::none);
  }
};

}  // namespace

Kernel top_k_kernel() {
  return search_kernel({"top-k",
                        "Exact search of vectors by inner product",
                        kernel_id<TopK>,
                        {{"--screened-dim", &Sizes::screened_dim,
                          "Count only so many dimensions in the cost of our CPU screen"}},
                        {},
                        {.rows = 1'000'000, .batch = 16, .dim = 100, .k = 10},
                        {{.rows = 1, .batch = 1, .dim = 1, .k = 1},
                         {.rows = 5, .batch = 2, .dim = 3, .k = 8},
                         {.rows = 257, .batch = 33, .dim = 17, .k = 1},
                         {.rows = 131, .batch = 2, .dim = 1021, .k = 3},
                         {.rows = 521, .batch = 3, .dim = 31, .k = 263},
                         {.rows = 601, .batch = 5, .dim = 12, .k = 7, .edge_cases = true},
                         {.rows = 5003, .batch = 3, .dim = 100, .k = 10}},
                        make_problem<TopKProblem>});
}

}  // namespace bench
