#include "topiccomment/search/hybrid_search.hpp"

#include <map>

#include "support/test.hpp"
#include "topiccomment/core/random.hpp"

using namespace tc::detail;

namespace {

/// Few keys and few weights, so that ties are common.
TermVector random_terms(tc::Random random, std::size_t most) {
  std::map<std::uint64_t, float> weights;
  for (std::size_t i = random.below(most + 1); i > 0; --i)
    weights[random.at(i).below(40)] = static_cast<float>(1 + random.at(i).at(0).below(4)) / 4;
  TermVector terms;
  for (const auto& [key, weight] : weights) terms.push_back({key, weight});
  return terms;
}

struct RandomHybridPool {
  RandomHybridPool(std::size_t rows, tc::Random random) : vectors(rows, 3) {
    for (std::size_t r = 0; r < rows; ++r) {
      const tc::Random own = random.at(r);
      index.add(terms.emplace_back(random_terms(own.at(0), 4)));
      has_vector.push_back(own.at(1).below(5) != 0);
      mask.push_back(own.at(2).below(9) != 0);
      bias.push_back(-static_cast<float>(own.at(3).below(3)) / 8);
      for (std::size_t c = 0; c < 3; ++c)
        vectors(r, c) = static_cast<float>(own.at(4 + c).below(5)) / 2 - 1;
    }
    index.finish();
  }

  HybridPool pool() const {
    return {index.view(), vectors.view(), std::sqrt(3.0F), has_vector, bias, mask};
  }

  /// From the definition, in double, with no index.
  double plain_score(const HybridQuery& query, std::size_t r) const {
    double score = 0;
    for (const WeightedTerm& a : query.terms) {
      for (const WeightedTerm& b : terms[r]) score += a.key == b.key ? a.weight * b.weight : 0;
    }
    const bool by_vector = has_vector[r] != 0 && !query.vector.empty();
    if (mask[r] == 0 || (score == 0 && !by_vector)) return static_cast<double>(no_match);
    for (std::size_t c = 0; c < 3 && by_vector; ++c) score += query.vector[c] * vectors(r, c);
    return score + bias[r];
  }

  std::vector<TermVector> terms;
  TermIndex index;
  tc::Matrix<float> vectors;
  std::vector<std::uint8_t> has_vector;
  std::vector<std::uint8_t> mask;
  std::vector<float> bias;
};

}  // namespace

TEST_CASE("hybrid search returns exactly the best of scoring every row", "[search]") {
  constexpr std::size_t block = TermIndexView::block_rows;
  const std::size_t rows = GENERATE_COPY(as<std::size_t>{}, 0, 3, 500, block, block + 7);
  const RandomHybridPool made(rows, tc::Random(rows));
  REQUIRE(made.index.view().is_consistent());
  std::vector<HybridQuery> queries{{}, {{}, {1, 0, -1}}};
  for (const float weight : {0.0F, 0.05F, 0.5F, 5.0F}) {
    queries.push_back({random_terms(tc::Random(queries.size()), 12), {}});
    if (weight > 0) queries.back().vector = {weight, -weight, weight / 3};
  }

  std::vector<std::vector<tc::Hit>> expected;
  for (const HybridQuery& query : queries) {
    const std::vector<float> scores = score_all(made.pool(), query);
    auto& hits = expected.emplace_back();
    std::size_t wrong = 0;
    for (std::size_t r = 0; r < rows; ++r) {
      const double plain = made.plain_score(query, r);
      wrong += !(scores[r] == plain || std::abs(scores[r] - plain) < 1e-4);
      if (scores[r] != no_match) hits.push_back({r, scores[r]});
    }
    CHECK(wrong == 0);
  }
  ThreadPool threads(GENERATE(1U, 2U));
  for (const std::size_t k : {1000U, 10U, 1U, 0U}) {
    for (auto& hits : expected) keep_best(hits, k);
    CHECK((hybrid_search(threads, made.pool(), queries, k) == expected));
  }
}

TEST_CASE("an inverted index that would read out of bounds is noticed", "[search]") {
  const RandomHybridPool made(50, tc::Random(1));
  TermIndexView view = made.index.view();
  view.rows = 20;
  CHECK_FALSE(view.is_consistent());
  view = made.index.view();
  view.postings = view.postings.subspan(1);
  CHECK_FALSE(view.is_consistent());
  view = made.index.view();
  view.keys = view.keys.subspan(1);
  CHECK_FALSE(view.is_consistent());
}
