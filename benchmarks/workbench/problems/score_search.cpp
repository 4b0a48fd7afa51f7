// The default search: shared terms, a bias and topic vectors in one sum.

#include "topiccomment/search/score_search.hpp"

#include <algorithm>

#include "data/room.hpp"
#include "data/synthetic.hpp"
#include "problems/expected.hpp"
#include "problems/search.hpp"

namespace bench {
namespace {

tc::detail::TermVector term_vector(const SparseRows& terms, std::size_t row) {
  tc::detail::TermVector vector;
  for (std::size_t i = terms.offsets[row]; i < terms.offsets[row + 1]; ++i)
    vector.push_back({terms.indices[i], terms.values[i]});
  return vector;
}

class ScoreProblem : public SearchProblem {
 public:
  ScoreProblem(Inputs& in, Threads& threads) : SearchProblem(in, threads) {
    const tc::Random random = tc::Random(in.seed).at(3);
    const auto counts = [&](const char* flag, std::size_t rows, std::size_t& tokens,
                            std::size_t use) {
      if (in.sparse.contains(flag)) tokens = 0;
      return in.take_sparse(flag, rows, [&] {
        return zipf_counts(threads, {rows, n_.words}, tokens, random.at(use), n_.edge_cases);
      });
    };
    terms_ = counts("--terms", n_.rows, in.sizes.tokens, 0);
    query_terms_ = counts("--query-terms", n_.batch, in.sizes.query_tokens, 1);
    if (n_.edge_cases) {
      const SparseRows all = std::exchange(terms_, {n_.words});
      for (std::size_t r = 0; r < n_.rows; ++r) terms_.add_rows(all, r % originals, 1);
    }
    frequencies_ = terms_.frequencies();
    weigh(terms_);
    weigh(query_terms_);
    // Topics weigh about a tenth of the terms, and the bias is a penalty of that order.
    for (float& value : queries_.view().elements()) value /= 8;
    for (std::size_t r = 0; r < n_.rows; ++r)
      bias_.push_back(-round_up(random.at(2).at(n_.edge_cases ? r % originals : r).uniform()) / 16);
    require_vectors(pool_, "--pool");
    require_vectors(queries_, "--queries");
    in.sizes.segments = n_.segments = std::min(n_.segments, n_.rows);
    build_index(threads);
    // The index keeps 16 bits of each weight and dimension.
    solve(threads, n_.dim + 10 * terms_.entries() / n_.rows, 1, 1e-4);
  }

  std::vector<AnyTask> place(Arrays& arrays) const override {
    return {ScoreSearch{place_vectors(arrays), terms_.place(arrays), query_terms_.place(arrays),
                        arrays.copy(bias_), &indexed_}};
  }

  void check(std::size_t /*turn*/, const AnyTask& task, const Arrays& arrays) const override {
    check_hits(arrays.fetch(std::get<ScoreSearch>(task).hits));
  }

  /// Only the postings of the queries' terms count. With codes a common term is a bitmap, and a row
  /// is a half-byte for each subspace and three bytes more.
  Cost cost(Codes codes) const override {
    const bool coded = codes != Codes::none;
    const std::size_t factors = coded ? tc::detail::subspaces_for(n_.dim) : n_.dim;
    double bytes = times(n_.rows, coded ? factors / 2 + 3 : 4 * factors + 4);
    double products = times(n_.rows, n_.batch, factors);
    const std::vector<std::uint32_t> queries_with = query_terms_.frequencies();
    for (std::size_t word = 0; word < n_.words; ++word) {
      const double postings = queries_with[word] > 0 ? frequencies_[word] : 0;
      bytes += coded ? std::min(4 * postings, times(n_.rows) / 8) : 8 * postings;
      products += postings * queries_with[word];
    }
    return steady_cost(bytes, times(n_.batch, n_.k, sizeof(tc::Hit)), products, coded);
  }

 private:
  /// From counts to tf-idf vectors of length 1.
  void weigh(SparseRows& terms) const {
    for (std::size_t i = 0; i < terms.entries(); ++i) {
      require<tc::InputError>(terms.values[i] > 0, "a term's count is ", terms.values[i],
                              ", and must be above 0");
      const double idf = std::log1p(times(n_.rows) / (1 + frequencies_[terms.indices[i]]));
      terms.values[i] = static_cast<float>(std::log1p(terms.values[i]) * idf);
    }
    for (std::size_t r = 0; r < terms.rows(); ++r) {
      const std::span row(terms.values.data() + terms.offsets[r],
                          terms.values.data() + terms.offsets[r + 1]);
      const double length = std::sqrt(dot(row.data(), row.data(), row.size()));
      for (float& weight : row) {
        weight = static_cast<float>(weight / length);
        if (n_.edge_cases) weight = round_up(weight);
      }
    }
  }

  /// To the library, zeros are no vector, and such a row may be no match at all.
  static void require_vectors(const tc::Matrix<float>& vectors, const char* flag) {
    for (std::size_t r = 0; r < vectors.rows(); ++r) {
      require<tc::InputError>(dot(&vectors(r, 0), &vectors(r, 0), vectors.cols()) > 0, "row ", r,
                              " of ", flag, " is all zeros");
    }
  }

  void build_index(Threads& threads) {
    for (std::size_t s = 0; s < n_.segments; ++s) {
      tc::detail::RowsBuilder builder;
      for (std::size_t r = s * n_.rows / n_.segments; r < (s + 1) * n_.rows / n_.segments; ++r) {
        builder.add({.terms = {term_vector(terms_, r)},
                     .dense = tc::Matrix<float>(pool_.view().slice(r, 1)),
                     .biases = {{"bias", {bias_[r]}}}});
      }
      segments_.push_back({tc::detail::searchable(threads, std::move(builder).finish())});
    }
    for (std::size_t q = 0; q < n_.batch; ++q) {
      const float* vector = &queries_(q, 0);
      encoded_.push_back({term_vector(query_terms_, q), {vector, vector + n_.dim}, "bias"});
    }
    indexed_ = {segments_, encoded_, n_.k};
  }

  double score(std::size_t query, std::size_t row) const override {
    const tc::detail::TermVector& wanted = encoded_[query].terms;
    double sum = SearchProblem::score(query, row) + bias_[row];
    for (std::size_t i = terms_.offsets[row]; i < terms_.offsets[row + 1]; ++i) {
      const auto term =
          std::ranges::lower_bound(wanted, terms_.indices[i], {}, &tc::detail::WeightedTerm::key);
      if (term != wanted.end() && term->key == terms_.indices[i])
        sum += double{term->weight} * terms_.values[i];
    }
    return sum;
  }

  SparseRows terms_, query_terms_;
  std::vector<std::uint32_t> frequencies_;
  std::vector<float> bias_;
  std::vector<tc::detail::MaskedRows> segments_;
  std::vector<tc::detail::Query> encoded_;
  tc::detail::ScoreSearch indexed_{};
};

}  // namespace

Kernel score_search_kernel() {
  const auto shape = [](std::size_t rows, std::size_t batch, std::size_t dim, std::size_t k,
                        std::size_t words, std::size_t segments, bool edge_cases = false) {
    return Sizes{.rows = rows,
                 .batch = batch,
                 .dim = dim,
                 .k = k,
                 .words = words,
                 .tokens = std::min<std::size_t>(words, 20),
                 .query_tokens = std::min<std::size_t>(words, 300),
                 .segments = segments,
                 .edge_cases = edge_cases};
  };
  return search_kernel(
      {"score-search",
       "The default search, by terms, bias and topics",
       kernel_id<ScoreSearch>,
       {{"--words", &Sizes::words, "Words in the vocabulary"},
        {"--tokens", &Sizes::tokens, "Mean length of a row"},
        {"--query-tokens", &Sizes::query_tokens, "Mean length of a query"},
        {"--segments", &Sizes::segments, "Segments that our index is cut into"}},
       {{"--terms", FileFlag::sparse, &Sizes::rows, &Sizes::words, "Counts of words, rows x words"},
        {"--query-terms", FileFlag::sparse, &Sizes::batch, &Sizes::words,
         "The same, batch x words"}},
       shape(200'000, 16, 100, 10, 100'000, 1),
       {shape(1, 1, 1, 1, 1, 1), shape(5, 2, 3, 8, 7, 2), shape(257, 17, 17, 1, 70'001, 3),
        shape(521, 2, 31, 263, 101, 1), shape(601, 5, 12, 7, 211, 2, true),
        shape(5003, 3, 20, 10, 3001, 1)},
       make_problem<ScoreProblem>});
}

}  // namespace bench
