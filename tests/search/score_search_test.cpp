#include "topiccomment/search/score_search.hpp"

#include "support/instruction_sets.hpp"
#include "support/test.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/score_cases.hpp"

using namespace tc::detail;

namespace {

ScoredRows stored_rows(const EncodedRows& rows) {
  RowsBuilder builder;
  builder.add(rows);
  return std::move(builder).finish();
}

/// From the definition, in double.
double defined_score(const EncodedRows& rows, const Query& query, std::size_t r) {
  const auto product = [&](const TermVector& terms, float levels) {
    double sum = 0;
    for (const WeightedTerm& a : query.terms) {
      for (const WeightedTerm& b : terms)
        sum += a.key == b.key ? a.weight * std::round(b.weight * levels) / levels : 0;
    }
    return sum;
  };
  double score = product(rows.terms[r], full_weight);
  const auto vector = rows.dense.view().slice(r, 1).elements();
  const bool by_vector =
      !query.dense.empty() && std::ranges::any_of(vector, [](float value) { return value != 0; });
  if (score == 0 && !by_vector) return static_cast<double>(no_match);
  for (std::size_t d = 0; d < std::min(query.dense.size(), vector.size()); ++d)
    score += query.dense[d] * vector[d];
  score += query.bias.empty() ? 0 : rows.biases.at(query.bias)[r];
  if (rows.source_shares[r] == 0) return score;
  const double source = product(*rows.threads[r].source_terms, full_source_weight);
  return query.mix.own * score + query.mix.source * rows.source_shares[r] * source;
}

void check_exact_everywhere(const ScoreInputs& in) {
  const HitLists expected = in.by_scoring_all();
  for (const tc::InstructionSet set : instruction_sets()) {
    for (const std::size_t threads : {1U, 3U}) {
      INFO("set " << static_cast<int>(set) << ", threads " << threads);
      CHECK((best_rows(tc::Cpu<float>(threads, set), in.search()) == expected));
    }
  }
}

}  // namespace

TEST_CASE("stored rows score as the sum is defined", "[search]") {
  const ScoreCase test{.segments = {}, .dimensions = 21, .thread_rows = 3};
  const EncodedRows rows = sample_rows(test, 400, tc::Random(1));
  const ScoredRows stored = stored_rows(rows);
  for (std::size_t q = 0; q < 8; ++q) {
    const Query query = sample_query(test, q);
    const std::vector<float> scores = score_all(stored, query);
    std::size_t wrong = 0;
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const double defined = defined_score(rows, query, r);
      wrong += !(scores[r] == defined || std::abs(scores[r] - defined) < 2e-4);
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a row's score has the same bits whatever is stored with it", "[search]") {
  const ScoreCase test{.segments = {}, .thread_rows = 9};
  const ScoredRows all = stored_rows(sample_rows(test, 900, tc::Random(2)));
  RowsBuilder builder;
  std::vector<std::size_t> chosen;
  for (std::size_t row = 0; row < all.size(); row += 7) chosen.push_back(row);
  builder.add(all, chosen);
  const ScoredRows some = std::move(builder).finish();
  for (std::size_t q = 0; q < 8; ++q) {
    std::vector<float> expected;
    const std::vector<float> scores = score_all(all, sample_query(test, q));
    for (const std::size_t row : chosen) expected.push_back(scores[row]);
    CHECK(score_all(some, sample_query(test, q)) == expected);
  }
}

TEST_CASE("a bias in one byte lies just above the bias", "[search]") {
  for (const float scale : {0.0F, 1e-38F, 1e-3F, 1.0F, 1e30F}) {
    for (const float shift : {-1.0F, -0.5F, 0.0F, 3.0F}) {
      std::vector<float> bias(1001);
      for (std::size_t i = 0; i < bias.size(); ++i)
        bias[i] = scale * (shift + static_cast<float>(i) / 1000);
      const BiasScreen screen(bias);
      CAPTURE(scale, shift);
      CHECK(screen.step <= scale * 4 / 127 + 1e-30F);
      for (std::size_t i = 0; i < bias.size(); ++i) {
        const float bound = screen.top - screen.step * static_cast<float>(screen.depths[i]);
        REQUIRE(bound >= bias[i]);
        REQUIRE(bound - screen.step <= bias[i]);
      }
    }
  }
}

TEST_CASE("a bias that is not finite is refused", "[search]") {
  EncodedRows rows = sample_rows({.segments = {}}, 3, tc::Random(5));
  rows.biases.at("penalty")[1] = no_match;
  CHECK_FAILS(tc::InputError, "a bias is a NaN or an infinite", stored_rows(rows));
}

TEST_CASE("search by the score finds the hits of scoring every row", "[search]") {
  for (const ScoreCase& test : score_cases()) {
    INFO(test.name());
    check_exact_everywhere(ScoreInputs(test));
  }
}

TEST_CASE("search by the score is exact for random shapes, masks and ties", "[search]") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    ScoreCase test = random_score_case(seed);
    if (seed == 0) test.queries = 140;  // more than one batch
    INFO("seed " << seed << ": " << test.name());
    check_exact_everywhere(ScoreInputs(test));
  }
}

TEST_CASE("search is exact for huge rows, huge queries and extreme weights", "[search]") {
  // Over 2^16 terms, so that steps between ids need bridging and one query cannot be screened.
  constexpr std::size_t terms = 70'000;
  EncodedRows rows = sample_rows({.segments = {}}, 300, tc::Random(3));
  for (std::uint64_t key = 0; key < terms; ++key) rows.terms[7].push_back({20'000 + key, 1});
  rows.terms[8] = {{1, 1e-9F}, {999'999, 1}};
  ScoreInputs in({.segments = {}});
  ThreadPool caller(1);
  in.segments = {{searchable(caller, stored_rows(rows))}};
  in.queries.push_back({rows.terms[7]});
  in.queries.push_back({TermVector(rows.terms[7].begin(), rows.terms[7].begin() + 15'000)});
  in.queries.push_back({{{1, 1e-20F}, {999'999, 1e20F}}});
  in.queries.push_back({{{1, 1e-30F}}, std::vector(10, 1e-30F), "penalty"});
  in.queries.push_back({{}, std::vector(10, 0.0F)});
  in.queries.emplace_back();
  check_exact_everywhere(in);
  CHECK_FAILS(tc::InputError, "must rise", score_all(*in.segments[0].segment, {{{1, 1}, {1, 1}}}));
  CHECK(score_all(*in.segments[0].segment, {{{999'999, 2}}})[8] == 2);
}

TEST_CASE("search is exact for vectors so small that their scales are denormal", "[search]") {
  EncodedRows rows = sample_rows({.segments = {}}, 2000, tc::Random(4));
  for (float& value : rows.dense.view().elements()) value *= 1e-34F;
  ScoreInputs in({.segments = {}});
  for (Query& query : in.queries) query = {.dense = query.dense};
  ThreadPool caller(1);
  in.segments = {{searchable(caller, stored_rows(rows))}};
  check_exact_everywhere(in);
}

TEST_CASE("search is exact where a few mixed threads' sources stand far above the rest",
          "[search]") {
  const ScoreCase test{.segments = {}, .thread_rows = 1};
  ScoreInputs in(test);
  EncodedRows rows = sample_rows(test, posting_tile_rows + 9000, tc::Random(6));
  // Each query has a thread of about 75 rows, too many for the seeds to find its best.
  for (std::size_t q = 0; q < in.queries.size(); ++q) {
    in.queries[q].mix = {0.2F, 0.4F};
    const CommentThread like{
        .key = 1'000'000 + q,
        .version = 1,
        .source_terms = std::make_shared<const TermVector>(in.queries[q].terms)};
    for (std::size_t row = 100 * q; row < rows.size(); row += 1001) {
      rows.threads[row] = like;
      rows.source_shares[row] = 1;
    }
  }
  ThreadPool caller(1);
  in.segments = {{searchable(caller, stored_rows(rows))}};
  check_exact_everywhere(in);
}

TEST_CASE("an approximate search gives true scores, alike on any threads", "[search]") {
  const ScoreInputs in({.segments = {9000, 4000}, .queries = 1, .allowed = 0.9F});
  ScoreSearch search = in.search();
  search.effort = 0.5F;
  const HitLists found = best_rows(tc::Cpu<float>(), search);
  CHECK((found == best_rows(tc::Cpu<float>(3), search)));
  search = {in.segments, in.queries, 13'000};
  const std::vector<tc::Hit> all = best_rows(tc::Cpu<float>(), search).front();
  REQUIRE(found.front().size() == 10);
  for (const tc::Hit& hit : found.front()) CHECK(std::ranges::count(all, hit) == 1);
}
