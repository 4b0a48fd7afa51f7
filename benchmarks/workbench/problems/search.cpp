#include "problems/search.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "data/room.hpp"
#include "data/synthetic.hpp"
#include "problems/expected.hpp"

namespace bench {

SearchProblem::SearchProblem(Inputs& in, Threads& threads) : n_(in.sizes) {
  n_.k = std::min(n_.k, n_.rows);
  require_room(12 * times(n_.rows + n_.batch, n_.dim) + 64 * times(n_.batch, n_.k) +
               32 * (times(n_.rows, n_.tokens) + times(n_.batch, n_.query_tokens)) +
               8 * times(n_.rows, threads.threads()) + 4 * times(n_.words, 4 + n_.rows / 16'384));
  const tc::Random random(in.seed);
  const tc::Matrix<float> centres =
      gaussian(threads, {in.clustered ? 1000U : 0U, n_.dim}, random.at(0));
  const auto vectors = [&](const char* flag, std::size_t rows, std::uint64_t use) {
    return in.take_dense(flag, rows, [&] {
      return unit_vectors(threads, {rows, n_.dim}, random.at(use), centres.view());
    });
  };
  pool_ = vectors("--pool", n_.rows, 1);
  queries_ = vectors("--queries", n_.batch, 2);
  if (!n_.edge_cases) return;
  const Output rows = pool_.view();
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = round_up(rows[i % (originals * n_.dim)]);
  for (float& value : queries_.view().elements()) value = round_up(value);
}

float SearchProblem::round_up(float value) {
  return std::copysign(std::ceil(256 * std::abs(value)), value) / 256;
}

double SearchProblem::score(std::size_t query, std::size_t row) const {
  return dot(&queries_(query, 0), &pool_(row, 0), n_.dim);
}

void SearchProblem::solve(Threads& threads, std::size_t work, double rest, double precision) {
  const auto length = [&](const float& first) { return std::sqrt(dot(&first, &first, n_.dim)); };
  double longest = 0;
  for (std::size_t r = 0; r < n_.rows; ++r) longest = std::max(longest, length(pool_(r, 0)));
  for (std::size_t q = 0; q < n_.batch; ++q)
    tolerances_.push_back(precision * (length(queries_(q, 0)) * longest + rest) +
                          times(n_.dim) * std::numeric_limits<float>::denorm_min());

  // Where solving all would take minutes, the others' hits are checked only against each other.
  const std::size_t affordable = threads.threads() * 4'000'000'000 / (n_.rows * work);
  const std::size_t solved = std::min(n_.batch, std::max<std::size_t>(affordable, 16));
  best_rows_.resize(n_.batch);
  threads.for_tiles(solved, 1, [&](Tile tile) {
    const std::size_t q = solved == 1 ? 0 : tile.index * (n_.batch - 1) / (solved - 1);
    std::set<std::pair<double, std::size_t>> best;  // negated scores, with their rows
    for (std::size_t r = 0; r < n_.rows; ++r) {
      const std::pair entry(-score(q, r), r);
      if (best.size() < n_.k || entry < *best.rbegin()) best.insert(entry);
      if (best.size() > n_.k) best.erase(std::prev(best.end()));
    }
    for (const auto& entry : best) best_rows_[q].push_back(entry.second);
  });
}

TopK SearchProblem::place_vectors(Arrays& arrays) const {
  return {arrays.copy(pool_.view()), arrays.copy(queries_.view()),
          arrays.output<tc::Hit>(n_.batch, n_.k)};
}

void SearchProblem::check_hits(const tc::Matrix<tc::Hit>& hits) const {
  for (std::size_t q = 0; q < n_.batch; ++q) {
    std::set<std::size_t> seen;
    for (std::size_t rank = 0; rank < n_.k; ++rank) {
      const tc::Hit hit = hits(q, rank);
      const auto expect = [&](bool holds, const auto&... cause) {
        require<WrongResult>(holds, "hits(", q, ", ", rank, ") ", cause...);
      };
      expect(hit.row < n_.rows, "was not written, or is no row of the pool");
      expect(seen.insert(hit.row).second, "repeats row ", hit.row);
      const double right = score(q, hit.row);
      expect(std::abs(hit.score - right) <= tolerances_[q], "gives row ", hit.row, " the score ",
             hit.score, ", not ", right);
      expect(rank == 0 || hit.score <= hits(q, rank - 1).score, "beats the hit before it");
      if (best_rows_[q].empty()) continue;
      const std::size_t row = best_rows_[q][rank];
      expect(
          hit.row == row || (!n_.edge_cases && std::abs(score(q, row) - right) <= tolerances_[q]),
          "is row ", hit.row, " with ", right, ", not row ", row, " with ", score(q, row));
    }
  }
}

Kernel search_kernel(Kernel own) {
  own.size_flags.insert(own.size_flags.begin(), {{"--rows", &Sizes::rows, "Rows in the pool"},
                                                 {"--dim", &Sizes::dim, "Dimensions of a vector"},
                                                 {"--batch", &Sizes::batch, "Queries in a call"},
                                                 {"--k", &Sizes::k, "Hits for each query", "-k"}});
  own.file_flags.insert(
      own.file_flags.begin(),
      {{"--pool", FileFlag::dense, &Sizes::rows, &Sizes::dim, "The rows' vectors, rows x dim"},
       {"--queries", FileFlag::dense, &Sizes::batch, &Sizes::dim, "The queries', batch x dim"}});
  own.has_pool = true;
  return own;
}

}  // namespace bench
